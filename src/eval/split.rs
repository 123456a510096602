//! Splitting a corpus for training, tuning and testing.

use super::folds::{Windows, cut};
use crate::files::{Replace, keep_inputs};
use crate::text::Sentence;
use crate::{Corpus, Error, Result};
use normwerk_formats::Problem;
use std::io::Write;
use std::path::{Path, PathBuf};

/// A corpus in three parts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Split {
    /// Eight tenths.
    pub train: Corpus,
    /// A tenth.
    pub dev: Corpus,
    /// A tenth.
    pub test: Corpus,
}

impl Corpus {
    /// Splits it at random. Segments stay whole, or in windows if they are long, unless `by_unit`.
    pub fn split(&self, by_unit: bool, seed: u64) -> Result<Split> {
        let length = if by_unit { 1 } else { Sentence::WINDOW };
        let all = self.segments.iter().flat_map(|segment| cut(segment, length)).collect();
        let windows = Windows { name: self.name.clone(), all };
        if windows.all.len() < 3 {
            let problem = Problem::new("it has too few segments for three splits");
            return Err(Error::input(&self.name, None, problem.remedy_with("try", "by", "unit")));
        }
        let (ranks, held) = (windows.ranks(seed), (windows.all.len() / 10).max(1));
        let part = |number| windows.take(|at| (ranks[at] / held).min(2) == number);
        Ok(Split { train: part(2)?, dev: part(1)?, test: part(0)? })
    }
}

impl Split {
    /// Writes `train.tsv`, `dev.tsv` and `test.tsv`, and returns each path with its units. Without
    /// `force`, nothing is written if one of them holds something else.
    pub fn save(&self, folder: impl AsRef<Path>, force: bool) -> Result<[(PathBuf, usize); 3]> {
        let parts = [("train.tsv", &self.train), ("dev.tsv", &self.dev), ("test.tsv", &self.test)];
        let parts = parts.map(|(name, corpus)| (folder.as_ref().join(name), corpus));
        keep_inputs(parts.iter().map(|part| &part.0), [&self.train.name])?;
        let files = parts
            .iter()
            .map(|(path, corpus)| (path.clone(), |file: &mut dyn Write| corpus.write(file)));
        Replace::Nothing.or_force(force).write_all(folder.as_ref(), files.collect())?;
        Ok(parts.map(|(path, corpus)| (path, corpus.units())))
    }
}
