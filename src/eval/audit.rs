//! The gold forms that a model doubts when it has not seen them.

use super::folds::{Window, Windows};
use crate::text::{Normalized, NormalizedUnit, fold};
use crate::{Corpus, Options, Result, Trainer};
use serde::Serialize;

/// The units of context on each side.
const CONTEXT: usize = 4;
/// More than a unit has candidates.
const FORMS: usize = 100;

/// A unit for which the model prefers another form to the gold one.
#[derive(Serialize)]
pub struct Doubt {
    /// Where its segment starts.
    pub line: usize,
    /// Its number in that segment, from 1.
    pub unit: usize,
    pub before: String,
    pub source: String,
    pub after: String,
    pub gold: String,
    /// Zero if the model did not think of the gold form.
    pub gold_probability: f32,
    pub normalized: String,
    pub confidence: f32,
}

impl Doubt {
    /// The gold form's probability alone would put every hard new word first.
    fn margin(&self) -> f32 {
        self.confidence - self.gold_probability
    }
}

fn doubts(window: &Window, result: &Normalized) -> Vec<Doubt> {
    let (sources, golds): (Vec<&str>, Vec<&str>) = window.segment.pairs().unzip();
    let doubt = |(at, unit): (usize, &NormalizedUnit)| {
        let gold = fold(golds[at]);
        let own = unit.alternatives.iter().find(|other| fold(&other.normalized) == gold);
        (fold(&unit.normalized) != gold).then(|| Doubt {
            line: window.segment.line,
            unit: window.offset + at + 1,
            before: sources[at.saturating_sub(CONTEXT)..at].join(" "),
            source: sources[at].into(),
            after: sources[at + 1..sources.len().min(at + 1 + CONTEXT)].join(" "),
            gold: golds[at].into(),
            gold_probability: own.map_or(0.0, |own| own.confidence),
            normalized: unit.normalized.clone(),
            confidence: unit.confidence,
        })
    };
    result.units.iter().enumerate().filter_map(doubt).collect()
}

/// All doubts, the strongest first. Each fold is judged by a model of the others, and `begun` is
/// told its number.
pub fn audit(
    corpus: &Corpus,
    trainer: &Trainer,
    count: usize,
    seed: u64,
    begun: impl Fn(usize),
) -> Result<Vec<Doubt>> {
    let (windows, mut all) = (Windows::new(corpus), Vec::new());
    let folds = windows.folds(count, seed)?;
    for fold in 0..count {
        begun(fold + 1);
        let model = trainer.train(&[windows.take(|at| folds[at] != fold)?])?;
        let held = || windows.all.iter().zip(&folds).filter(|held| *held.1 == fold);
        let segments: Vec<_> = held().map(|(window, _)| window.segment.clone()).collect();
        let results = model.run(&segments, &Options { nbest: FORMS, ..Options::default() })?;
        // A flagged message, such as a foreign one, was passed through unjudged.
        let judged = held().zip(&results).filter(|(_, result)| result.flags.is_empty());
        all.extend(judged.flat_map(|((window, _), result)| doubts(window, result)));
    }
    all.sort_by(|a, b| {
        b.margin().total_cmp(&a.margin()).then((a.line, a.unit).cmp(&(b.line, b.unit)))
    });
    Ok(all)
}
