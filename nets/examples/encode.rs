//! Times a BERT checkpoint on one thread. Prints JSON: the seconds, and the last subword's state.
//!
//! `cargo run --release -p normwerk-nets --example encode -- FOLDER BATCHES`
//!
//! `BATCHES` is a JSON file with a list of batches, each a list of sentences of subword numbers.

use normwerk_nets::{Architecture, Bert, Device, Row, Symbol};
use serde_json::{Value, json};
use std::error::Error;
use std::time::Instant;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, folder, batches] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("expected FOLDER BATCHES".into());
    };
    let config: Value = serde_json::from_slice(&fs::read(format!("{folder}/config.json"))?)?;
    let architecture = Architecture::named(config["model_type"].as_str().unwrap_or_default())?;
    let config = serde_json::from_value(config)?;
    let bert =
        Bert::read(architecture, &config, &fs::read(format!("{folder}/model.safetensors"))?)?;
    let batches: Vec<Vec<Vec<Symbol>>> = serde_json::from_slice(&fs::read(batches)?)?;

    let (start, mut state) = (Instant::now(), Vec::new());
    for batch in batches {
        let mut rows = Vec::new();
        for sentence in batch {
            let sees = [rows.len()..rows.len() + sentence.len(), 0..0, 0..0];
            let row = |(place, symbol)| Row { symbol, place, sees: sees.clone() };
            rows.extend(sentence.into_iter().enumerate().map(row));
        }
        state = bert
            .encode(&rows, &Vec::from_iter(0..rows.len()), Device::Cpu)
            .row(rows.len() - 1)
            .to_vec();
    }
    println!("{}", json!({"seconds": start.elapsed().as_secs_f64(), "state": state}));
    Ok(())
}
