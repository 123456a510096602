//! `normwerk audit`

use super::shared::{Reading, print, print_json};
use crate::eval::audit::{Doubt, audit};
use crate::eval::{MOST_FOLDS, grid};
use crate::formats::{Format, Purpose, ReadOptions};
use crate::text::compose;
use crate::{Config, Device, Result, Trainer};
use std::path::PathBuf;

/// List the gold forms of a corpus that a cross-validated model most doubts
#[derive(clap::Args)]
#[command(after_help = "Examples:
  normwerk audit corpus.tsv
  normwerk audit corpus.tsv --wordlist words.txt --folds 10 --top 200 --json")]
pub struct Arguments {
    /// A file with gold forms
    corpus: PathBuf,
    /// The most forms to list
    #[arg(long, value_name = "N", default_value_t = 50)]
    top: usize,
    /// The parts of the corpus; each is judged by a model of the others
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(2..=MOST_FOLDS as i64))]
    folds: u8,
    /// A preset (default, fast, lusetti2018) or a TOML file
    #[arg(long, value_name = "PRESET|FILE", default_value = "fast")]
    config: PathBuf,
    /// Standard words, one a line; may be repeated
    #[arg(long, value_name = "FILE")]
    wordlist: Vec<PathBuf>,
    /// The seed of all that is random
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
    /// Where the networks run
    #[arg(long, default_value = "auto", ignore_case = true)]
    device: Device,
    #[command(flatten)]
    reading: Reading,
}

fn table(doubts: &[Doubt]) -> String {
    let form = |form: &str| if form.is_empty() { "(empty)".into() } else { compose(form) };
    let row = |doubt: &Doubt| {
        vec![
            doubt.line.to_string(),
            form(&doubt.gold),
            format!("{:.3}", doubt.gold_probability),
            form(&doubt.normalized),
            format!("{:.3}", doubt.confidence),
            compose(&format!("{} [{}] {}", doubt.before, doubt.source, doubt.after)),
        ]
    };
    let header = ["line", "gold", "p", "model", "p", "source in context"].map(String::from);
    let rows: Vec<_> = [header.to_vec()].into_iter().chain(doubts.iter().map(row)).collect();
    grid(&rows, header.len())
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let options = ReadOptions { purpose: Purpose::Gold, ..self.reading.options() };
        let trainer = Trainer::new(Config::open(&self.config)?).seed(self.seed).device(self.device);
        let mut trainer = self.wordlist.iter().fold(trainer, Trainer::wordlist);
        trainer.resources.encoding = options.encoding;
        let (corpus, folds) = (self.reading.corpus(&self.corpus)?, self.folds.into());
        let mut doubts = audit(&corpus, &trainer, folds, self.seed, |fold| {
            super::tell(format_args!("fold {fold} of {folds}"))
        })?;
        super::tell(format_args!("units where the model prefers another form: {}", doubts.len()));
        doubts.truncate(self.top);
        // Here each unit has a line of its own.
        if options.format_of(&self.corpus) == Format::Pairs {
            doubts.iter_mut().for_each(|doubt| doubt.line += doubt.unit - 1);
        }
        if self.json { print_json(&doubts) } else { print(table(&doubts)) }
    }
}
