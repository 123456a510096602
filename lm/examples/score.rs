//! Estimates a model from a text, writes it as an ARPA file, and prints the log10 probability of
//! each word and of the end for each line of standard input. Words are separated by spaces.
//!
//! `cargo run -p normwerk-lm --example score -- TEXT ORDER ARPA < sentences.txt`

use normwerk_lm::{END, Estimator};
use std::error::Error;
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, text, order, arpa] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("expected TEXT ORDER ARPA".into());
    };
    let mut estimator = Estimator::default();
    fs::read_to_string(text)?.lines().for_each(|line| estimator.add(line.split_whitespace(), 1));
    let (model, mut file) = (estimator.estimate(order.parse()?), Vec::new());
    model.write_arpa(&mut file)?;
    fs::write(arpa, file)?;
    for line in io::stdin().lines() {
        let mut state = model.start();
        for id in line?.split_whitespace().map(|word| model.id(word)).chain([END]) {
            let score;
            (score, state) = model.score(state, id);
            print!("{score} ");
        }
        println!();
    }
    Ok(())
}
