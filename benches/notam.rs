//! How many item Es the built-in model rewrites in a second, on one thread, guard included.
//!
//! `cargo bench --bench notam` reads `../shared/data/notam/train.jsonl`, or the jsonl file that the
//! environment variable `NOTAMS` names.

use normwerk::{Normalizer, Options};
use std::error::Error;
use std::time::Instant;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::var("NOTAMS").unwrap_or("../shared/data/notam/train.jsonl".into());
    let Ok(file) = std::fs::read_to_string(&path) else {
        println!("skipped: {path} can't be read; name a jsonl file of messages in NOTAMS");
        return Ok(());
    };
    let mut texts = Vec::new();
    for line in file.lines() {
        let record: serde_json::Value = serde_json::from_str(line)?;
        texts.push(record["text"].as_str().ok_or("a record has no `text`")?.to_string());
    }
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let model = Normalizer::open("notam")?;
    let mut rates = Vec::new();
    for _ in 0..5 {
        let start = Instant::now();
        let results = model.normalize(&texts, &Options::default())?;
        rates.push(results.len() as f64 / start.elapsed().as_secs_f64());
    }
    rates.sort_by(f64::total_cmp);
    println!("{} messages: {:.0} a second (median of five runs)", texts.len(), rates[2]);
    Ok(())
}
