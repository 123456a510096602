//! `normwerk audit`

use super::arguments::ReadArguments;
use super::output::{print, print_json, tell};
use normwerk::{Config, Corpus, Device, Doubt, MOST_FOLDS, Result, Trainer};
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
    reading: ReadArguments,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let reading = self.reading.options();
        let trainer = Trainer::new(Config::open(&self.config)?)
            .seed(self.seed)
            .device(super::arguments::announced(self.device))
            .reading(reading.clone());
        let trainer = self
            .wordlist
            .iter()
            .fold(trainer, Trainer::wordlist)
            .on_progress(super::progress::reporter());
        let mut doubts =
            trainer.audit(&Corpus::read(&self.corpus, &reading)?, self.folds.into())?;
        tell(format_args!("units where the model prefers another form: {}", doubts.len()));
        doubts.truncate(self.top);
        if self.json { print_json(&doubts) } else { print(Doubt::table(&doubts)) }
    }
}
