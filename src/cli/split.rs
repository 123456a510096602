//! `normwerk split`

use super::shared::{Reading, keep_inputs};
use crate::files::write_file;
use crate::formats::write_pairs;
use crate::lexicon::Sentence;
use crate::text::Segment;
use crate::{Error, Result};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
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
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let corpus = self.reading.corpus(&self.corpus)?;
        let mut parts: Vec<Segment> = Vec::new();
        for segment in &corpus.segments {
            let pairs: Vec<_> = segment.pairs().collect();
            // A unit without a target stays with the one before.
            let units: Vec<_> = pairs.chunk_by(|_, next| next.1.is_empty()).collect();
            for part in units.chunks(if self.by == By::Unit { 1 } else { Sentence::WINDOW }) {
                parts.push(Segment::from_units(
                    part.concat().into_iter().map(|(source, target)| (source, Some(target.into()))),
                    segment.line,
                ));
            }
        }
        if parts.len() < 3 {
            return Err(Error::input(
                &corpus.name,
                None,
                "it has too few segments for three splits; try --by unit",
            ));
        }
        let held = (parts.len() / 10).max(1);
        let mut splits: Vec<usize> =
            (0..parts.len()).map(|at| 2usize.saturating_sub(at / held)).collect();
        splits.shuffle(&mut ChaCha8Rng::seed_from_u64(self.seed));

        let paths = ["train.tsv", "dev.tsv", "test.tsv"].map(|name| self.output.join(name));
        for path in &paths {
            keep_inputs(path, [&self.corpus])?;
            if path.exists() && !self.overwrite {
                return Err(Error::input(
                    path.display(),
                    None,
                    "it exists already; replace it with --overwrite",
                ));
            }
        }
        std::fs::create_dir_all(&self.output).map_err(Error::io(self.output.display()))?;
        for (number, path) in paths.iter().enumerate() {
            let own = || {
                parts
                    .iter()
                    .zip(&splits)
                    .filter(|(_, split)| **split == number)
                    .map(|(part, _)| part)
            };
            write_file(path, |file| own().try_for_each(|part| write_pairs(part, file)))?;
            super::tell(format_args!(
                "wrote {}: {} units",
                path.display(),
                own().flat_map(Segment::pairs).count()
            ));
        }
        Ok(())
    }
}
