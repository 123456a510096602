//! `normwerk inspect`

use super::arguments::ReadArguments;
use super::output::{print, print_json};
use normwerk::{Corpus, Document, Error, Format, Message, Normalizer, Result};
use std::path::PathBuf;

/// Describe a model or a corpus
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  normwerk inspect gsw\n  normwerk inspect train.tsv --json\n  normwerk inspect notams.jsonl --messages\n  normwerk inspect my.model --config > my.toml"
)]
pub struct Arguments {
    /// A model file, a built-in model's name, or a file with gold forms
    #[arg(value_name = "MODEL|CORPUS")]
    file: PathBuf,
    /// Print the model's configuration as TOML
    #[arg(long, conflicts_with = "json")]
    config: bool,
    /// Describe a corpus as whole messages, such as NOTAMs; it needs no gold forms then
    #[arg(long, conflicts_with = "config")]
    messages: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: ReadArguments,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let (file, reading) = (&self.file, self.reading.options());
        if self.config {
            let none = || {
                Error::Unsupported(format!("{}: the model has no configuration", file.display()))
            };
            return print(Normalizer::open(file)?.configuration().ok_or_else(none)?);
        }
        // Only a file can be looked at first and then read again.
        let shown = || {
            Some(file)
                .filter(|file| file.is_file())
                .and_then(|file| Document::open(file, &reading).ok())
        };
        let is_briefing =
            || reading.format.or_else(|| Some(shown()?.format())) == Some(Format::NOTAM);
        let facts = if Normalizer::is_model(file) {
            Normalizer::open(file)?.describe()
        } else if self.messages || is_briefing() {
            Message::describe(&Message::read(file, &reading)?)
        } else {
            Corpus::read(file, &reading)?.describe()
        };
        if self.json { print_json(&facts) } else { print(facts) }
    }
}
