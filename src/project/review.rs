//! What a review needs a model or a writer for: its suggestions, the guard, and its downloads.

use crate::documents::Document;
use crate::engine::Options;
use crate::normalizer::Normalizer;
use crate::review::{ByText, FORMS, Review, ReviewSegment};
use crate::text::{Normalized, Segment};
use crate::{Error, Result};
use serde::Deserialize;

/// The flag of a NOTAM in which a reviewer typed what no table allows.
const OWN_WORDING: &str = "own_wording";

pub(super) fn options() -> Options {
    Options { nbest: FORMS, ..Options::default() }
}

/// What can be made of a review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Download {
    /// The file in its own format, with the forms that the reviewer sees.
    Result,
    /// The corrected sources, as [`Overrides`](crate::Overrides).
    Corrections,
    /// The finished messages, as a [`Corpus`](crate::Corpus).
    Pairs,
}

impl ReviewSegment {
    /// Fails if the forms that were typed into a NOTAM change its facts. A wording that keeps them but is in no
    /// table gets the flag `own_wording`. Any other segment passes.
    pub fn guard(&mut self, model: &Normalizer) -> Result<()> {
        if !self.is_notam() {
            return Ok(());
        }
        self.check()?;
        let mut is_own = false;
        for (input, wording) in self.typed() {
            let refusal = |fact| Error::Unsupported(format!("the guard refuses this: {fact}"));
            let guard = model.for_notams().notam()?;
            is_own |= !guard.allows(&input, &wording).map_err(refusal)?;
        }
        self.flags.retain(|flag| flag != OWN_WORDING);
        self.flags.extend(is_own.then(|| OWN_WORDING.into()));
        Ok(())
    }
}

impl Review {
    /// Gives its pending segments a model's forms.
    pub fn suggest(&mut self, model: &Normalizer) -> Result<()> {
        let model = model.for_format(self.format);
        self.notam = model.is_for_notams();
        let pending = Vec::from_iter(self.segments.iter_mut().filter(|segment| segment.pending));
        let inputs = Vec::from_iter(pending.iter().map(|segment| segment.input()));
        let results = model.normalize_segments(&inputs, &options())?;
        pending.into_iter().zip(results).for_each(|(segment, result)| segment.suggest(result));
        Ok(())
    }

    /// The bytes of a download, and what it leaves out. No model is asked. A unit is doubtful below
    /// `threshold` percent.
    pub fn download(&self, kind: Download, threshold: f32) -> Result<(Vec<u8>, Option<String>)> {
        self.segments.iter().try_for_each(ReviewSegment::check)?;
        match kind {
            Download::Result => self.result(),
            Download::Pairs => Ok(self.training_pairs(threshold)),
            Download::Corrections if self.notam => Err(Error::unsupported(
                "a NOTAM model takes no overrides, so it has no corrections",
            )),
            Download::Corrections => Ok(self.corrections()),
        }
    }

    fn result(&self) -> Result<(Vec<u8>, Option<String>)> {
        let (mut reviewed, mut unseen, mut file) = (ByText::new(&self.segments), 0, Vec::new());
        let mut reading = self.upload.reading()?;
        reading.format = Some(self.format);
        let document = Document::new(&self.upload.name, &self.upload.content[..], &reading)?;
        let result = |segment: &Segment| {
            reviewed.take(segment).map(ReviewSegment::result).unwrap_or_else(|| {
                unseen += usize::from(!segment.text.trim().is_empty());
                Normalized::skipped(segment)
            })
        };
        document.write_with(result, &mut file)?;
        let note =
            format!("Messages that are not in this review, and stay as they were: {unseen}.");
        Ok((file, (unseen > 0).then_some(note)))
    }
}
