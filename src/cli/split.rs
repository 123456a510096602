//! `normwerk split`

use super::arguments::ReadArguments;
use super::output::tell;
use normwerk::{Corpus, Result};
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum By {
    /// Whole segments, and windows of long ones: keeps the context
    Segment,
    /// Single units, as in Lusetti (2018): loses the context
    Unit,
}

/// Split a corpus at random into train.tsv (80%), dev.tsv and test.tsv (10% each)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  normwerk split corpus.tsv -o splits")]
pub struct Arguments {
    /// A file with gold forms
    corpus: PathBuf,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// What stays together
    #[arg(long, default_value = "segment", ignore_case = true)]
    by: By,
    /// The seed of the shuffle
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Replace the folder's splits
    #[arg(long, visible_alias = "overwrite")]
    force: bool,
    #[command(flatten)]
    reading: ReadArguments,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let corpus = Corpus::read(&self.corpus, &self.reading.options())?;
        let written =
            corpus.split(self.by == By::Unit, self.seed)?.save(&self.output, self.force)?;
        written.iter().for_each(|(path, units)| {
            tell(format_args!("wrote {}: {units} units", path.display()))
        });
        Ok(())
    }
}
