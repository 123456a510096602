//! Text with gold forms.

use crate::formats::{Purpose, ReadOptions, parallel, read_segments};
use crate::lexicon::Sentence;
use crate::text::Segment;
use crate::text::align::align;
use crate::{Error, Result};
use rayon::prelude::*;
use std::fmt::Display;
use std::path::Path;

/// Segments with their gold forms, to train or evaluate on.
#[derive(Clone, Debug)]
pub struct Corpus {
    pub(crate) name: String,
    /// Each has units, and each unit a gold form.
    pub(crate) segments: Vec<Segment>,
}

impl Corpus {
    /// Reads a file in the format that its extension says, or else as `pairs`. `x.src` is read
    /// together with `x.tgt`, each with a segment a line.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref(), &ReadOptions::default())
    }

    /// Takes each segment as pairs of a source and its target.
    pub fn from_pairs<S: AsRef<str>>(
        segments: impl IntoIterator<Item = impl IntoIterator<Item = (S, S)>>,
    ) -> Result<Self> {
        let unit = |(source, target): (S, S)| (source, Some(target.as_ref().to_string()));
        let segments = segments
            .into_iter()
            .zip(1..)
            .map(|(pairs, line)| Segment::from_units(pairs.into_iter().map(unit), line));
        Self::new("corpus", segments.collect())
    }

    pub(crate) fn read(path: &Path, options: &ReadOptions) -> Result<Self> {
        if let Some(targets) = parallel::partner(path).filter(|_| options.format.is_none()) {
            return Self::parallel(path, &targets, options);
        }
        Self::new(
            path.display(),
            read_segments(path, &ReadOptions { purpose: Purpose::Gold, ..options.clone() })?,
        )
    }

    /// Reads two files with a segment a line.
    pub(crate) fn parallel(sources: &Path, targets: &Path, options: &ReadOptions) -> Result<Self> {
        Self::new(sources.display(), parallel::read(sources, targets, options)?)
    }

    /// Aligns the words of the segments that have only a gold text.
    pub(crate) fn new(name: impl Display, mut segments: Vec<Segment>) -> Result<Self> {
        segments.par_iter_mut().filter(|segment| segment.units.is_none()).for_each(|segment| {
            segment.units = Some(align(&segment.text, segment.gold.as_deref().unwrap_or_default()));
        });
        segments.retain(|segment| segment.pairs().any(|pair| !pair.0.trim().is_empty()));
        if segments.is_empty() {
            return Err(Error::input(name, None, "the corpus is empty"));
        }
        Ok(Self { name: name.to_string(), segments })
    }

    pub(crate) fn sentences(&self) -> Vec<Sentence> {
        self.segments.par_iter().flat_map_iter(Sentence::of).collect()
    }
}
