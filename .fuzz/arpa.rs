//! Any bytes, as an ARPA file.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Ok(model) = normwerk_lm::Model::read_arpa(file) {
        assert!(!model.sentence(["ich", "habe", "x", "ich"]).is_nan());
        model.write_arpa(std::io::sink()).unwrap();
    }
});
