//! Any bytes, as a file of each format.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| normwerk_formats::round_trip::fuzz_formats(file));
