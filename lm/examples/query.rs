//! Times the queries of an ARPA model on a text whose words are separated by spaces. Prints JSON:
//! the seconds, the number of queries, the sum of their scores, and on Linux the model's memory.
//! Ids are looked up before the clock starts.
//!
//! `cargo run --release -p normwerk-lm --example query -- ARPA TEXT PASSES`

use normwerk_lm::{END, Model};
use std::error::Error;
use std::hint::black_box;
use std::time::Instant;
use std::{env, fs};

fn resident_megabytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split_once("RssAnon:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, arpa, text, passes] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("expected ARPA TEXT PASSES".into());
    };
    let before = resident_megabytes();
    let model = Model::open_arpa(arpa.as_ref())?;
    let growth = resident_megabytes().zip(before).map(|(after, before)| after - before);
    let megabytes = growth.map_or("null".into(), |growth| growth.to_string());

    let mut ids = Vec::new();
    for line in fs::read_to_string(text)?.lines() {
        ids.extend(line.split_whitespace().map(|word| model.id(word)).chain([END]));
    }

    let (passes, start, mut total) = (passes.parse::<usize>()?, Instant::now(), 0.0);
    for _ in 0..passes {
        let mut state = model.start();
        for &id in black_box(&ids) {
            let (score, next) = model.score(state, id);
            total += f64::from(score);
            state = if id == END { model.start() } else { next };
        }
    }
    let (seconds, queries) = (start.elapsed().as_secs_f64(), ids.len() * passes);
    println!(
        r#"{{"seconds": {seconds}, "queries": {queries}, "total": {total}, "megabytes": {megabytes}}}"#
    );
    Ok(())
}
