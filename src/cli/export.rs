//! `normwerk export`

use super::output::tell;
use normwerk::{Normalizer, Result};
use std::path::PathBuf;

/// Write a model's phrase table, lexicon, language models and networks for other tools
#[derive(clap::Args)]
#[command(after_help = "Example:
  normwerk export my.model -o parts

Files:
  phrase-table.txt                 in Moses' text format
  lexicon.tsv                      source, form and count, in lower case
  lm-N-SOURCE-LEVEL-ORDER.arpa     each language model
  network-N.safetensors            each network, which numbers the characters of alphabet.json from 1
  transformer.safetensors, classifier.safetensors, subwords.json    of a NOTAM model")]
pub struct Arguments {
    /// A model file, or the built-in gsw
    #[arg(value_name = "MODEL")]
    file: Option<PathBuf>,
    /// The same as MODEL
    #[arg(short, long, conflicts_with = "file")]
    model: Option<PathBuf>,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Compress the ARPA files
    #[arg(long)]
    gzip: bool,
    /// Replace a file that holds something else
    #[arg(long)]
    force: bool,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let model = Normalizer::open(self.file.or(self.model).unwrap_or("gsw".into()))?;
        model.export(&self.output, self.gzip, self.force, tell)
    }
}
