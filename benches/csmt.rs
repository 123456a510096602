//! The speed of CSMT on ArchiMob: `cargo bench --bench csmt`. The corpus is not part of the
//! project; `NORMWERK_CORPUS` may name another folder with the same files.

use normwerk::{Config, Corpus, Normalizer, Options, System, Trainer};
use std::collections::HashSet;
use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let folder =
        PathBuf::from(env::var_os("NORMWERK_CORPUS").unwrap_or("../shared/data/archimob".into()));
    if !folder.is_dir() {
        println!("skipped: {} is absent", folder.display());
        return Ok(());
    }

    let start = Instant::now();
    let trainer = Trainer::new(Config::open("fast")?).dev(Corpus::open(folder.join("dev.tsv"))?);
    let bytes = trainer.train(&[Corpus::open(folder.join("train.tsv"))?])?.to_bytes();
    let threads = rayon::current_num_threads();
    println!("train --config fast, on {threads} threads: {:.1?}", start.elapsed());

    let train = fs::read_to_string(folder.join("train.tsv"))?.to_lowercase();
    let text = fs::read_to_string(folder.join("raw-text.txt"))?.to_lowercase();
    let mut seen: HashSet<&str> =
        train.lines().filter_map(|line| line.split('\t').next()).collect();
    let is_word = |word: &&str| word.chars().all(char::is_alphabetic);
    let words: Vec<&str> =
        text.split_whitespace().filter(is_word).filter(|&word| seen.insert(word)).collect();

    let mut options = Options::default();
    options.system = System::Csmt;
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    for _ in 0..3 {
        // A model that was just read has nothing in its cache.
        let (model, start) = (Normalizer::from_bytes(&bytes)?, Instant::now());
        one_thread.install(|| model.normalize(&words, &options))?;
        let speed = words.len() as f64 / start.elapsed().as_secs_f64();
        println!(
            "--system csmt, on one thread: {speed:.0} of {} distinct new words a second",
            words.len()
        );
    }
    let report = Normalizer::from_bytes(&bytes)?
        .evaluate(&Corpus::open(folder.join("test.tsv"))?, &options)?;
    println!("--system csmt, on test.tsv: {:.2}% right", 100.0 * report.accuracy());
    Ok(())
}
