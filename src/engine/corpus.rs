//! Text with gold forms.

use crate::text::align::align;
use crate::text::tokenize::units;
use crate::text::{Segment, Sentence, Unit};
use crate::{Error, Result};
use normwerk_formats::{Format, Input, Purpose, ReadOptions, parallel, segments, write_pairs};
use rayon::prelude::*;
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Segments with their gold forms, to train or evaluate on.
#[derive(Clone, Debug)]
pub struct Corpus {
    pub(crate) name: String,
    /// Each has units, of which at least one has a gold form.
    pub(crate) segments: Vec<Segment>,
    /// The format of its file, if it has one.
    pub(crate) format: Option<Format>,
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

    /// As [`Self::open`], with the options to read it by.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        if let Some(targets) = Self::partner(path).filter(|_| options.format.is_none()) {
            return Self::parallel(path, &targets, options);
        }
        let (mut input, options) = (Input::open(path)?, options.for_purpose(Purpose::Gold));
        let format = input.recognize(&options)?;
        let all = segments(format.read(input, &options)?).collect::<Result<_, _>>()?;
        Ok(Self { format: Some(format), ..Self::new(path.display(), all)? })
    }

    /// The file that is read together with this one: `x.tgt` for `x.src`.
    pub fn partner(path: &Path) -> Option<PathBuf> {
        parallel::partner(path)
    }

    /// Reads two files with a segment a line, and aligns their words.
    pub fn parallel(sources: &Path, targets: &Path, options: &ReadOptions) -> Result<Self> {
        Self::new(sources.display(), parallel::read(sources, targets, options)?)
    }

    /// Gives units to the segments that have none.
    pub(crate) fn new(name: impl Display, mut segments: Vec<Segment>) -> Result<Self> {
        segments.par_iter_mut().filter(|segment| segment.units.is_none()).for_each(|segment| {
            let right = |unit: Unit| {
                let source = || (!unit.kept).then(|| segment.text[unit.span.clone()].into());
                Unit { gold: unit.gold.clone().or_else(source), ..unit }
            };
            segment.units = Some(match &segment.gold {
                Some(gold) => align(&segment.text, gold),
                None => units(segment, |_| false).into_iter().map(right).collect(),
            });
        });
        segments.retain(|segment| segment.pairs().any(|pair| !pair.0.trim().is_empty()));
        if segments.is_empty() {
            return Err(Error::input(name, None, "the corpus is empty"));
        }
        Ok(Self { name: name.to_string(), segments, format: None })
    }

    /// The number of its units.
    pub fn units(&self) -> usize {
        self.segments.iter().flat_map(Segment::pairs).count()
    }

    /// Writes it as `pairs`.
    pub(crate) fn write(&self, file: &mut dyn std::io::Write) -> std::io::Result<()> {
        self.segments.iter().try_for_each(|segment| write_pairs(segment, file))
    }

    pub(crate) fn sentences(&self) -> Vec<Sentence> {
        self.segments.par_iter().flat_map_iter(Sentence::of).collect()
    }
}
