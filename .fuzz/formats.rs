//! Any bytes, as a file of each format.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| normwerk::fuzz_formats(file));
