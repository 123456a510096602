//! Any bytes, as a model file, and again with a header that makes them pass the checksum.

#![no_main]

use normwerk::Normalizer;

const HEADER: usize = 24;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let _ = Normalizer::from_bytes(file);
    if let Some(parts) = file.get(HEADER..) {
        let (checksum, length) = (crc32fast::hash(parts), parts.len() as u64);
        let mended = [&file[..12], &checksum.to_le_bytes(), &length.to_le_bytes(), parts].concat();
        let _ = Normalizer::from_bytes(&mended);
    }
});
