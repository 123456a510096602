//! Choosing again, with a pretrained masked language model of the standard language.
//!
//! A [`Checkpoint`] is not part of the model file, which only names it. It reads the rival forms of
//! the units that are still in doubt. One ranker weighs its scores against the choice so far, and a
//! second, the head, learns from its states what this corpus prefers.

mod checkpoint;
#[cfg(feature = "hub")]
mod hub;
mod reading;

pub use checkpoint::{Checkpoint, Identity};
pub use reading::{Reading, probability};

use super::features::{self, Choice, Doubt, Features, Rescoring, Rival};
use super::rank::context::{Decided, Scored};
use super::rank::{Calibration, Misfit, Ranker, StoredRanker, normalize};
use normwerk_nets::Device;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub struct Rescorer {
    pub checkpoint: Arc<Checkpoint>,
    /// Whether the corpus has no capitals, so that the checkpoint must guess them.
    pub any_case: bool,
    /// Of the ranker, and of the head.
    pub features: [Features<Rescoring>; 2],
    pub ranker: Ranker,
    /// None if it gained nothing on the dev set.
    pub head: Option<Ranker>,
    pub calibration: Calibration,
}

/// See [`Rescorer`] for the fields.
#[derive(Serialize, Deserialize)]
pub struct StoredRescorer {
    pub checkpoint: Identity,
    any_case: bool,
    ranker: StoredRanker,
    head: Option<StoredRanker>,
    calibration: Calibration,
}

impl Rescorer {
    pub fn untrained(checkpoint: Arc<Checkpoint>, any_case: bool) -> Self {
        let features = features::pretrained::all(checkpoint.bert.width());
        let (ranker, head, calibration) = Default::default();
        Self { checkpoint, any_case, features, ranker, head, calibration }
    }

    /// Shows `take` each unit in doubt: its place, its choice as the ranker and as the head see it,
    /// and the readings. The options are its first forms, and then "none of these".
    pub fn choices<T: Send>(
        &self,
        segments: &[&Decided],
        device: Device,
        take: impl Fn([usize; 2], [Choice; 2], &[Reading]) -> T + Sync,
    ) -> Vec<T> {
        let units = Vec::from_iter(segments.iter().map(|segment| &segment.units[..]));
        self.checkpoint.read_rivals(&units, self.any_case, device, |[segment, unit], readings| {
            let forms = &units[segment][unit][..readings.len()];
            let none =
                (1.0 - forms.iter().map(|form| form.probability).sum::<f32>()).max(1e-4).ln();
            let seen = segments[segment].seen[unit];
            let doubt =
                Doubt { forms, readings: &readings, none, seen, units: units[segment].len() };
            let describe = |features: &Features<Rescoring>| {
                let mut choice = Choice::default();
                features.begin(&doubt, &mut choice);
                for (rank, (form, reading)) in forms.iter().zip(&readings).enumerate() {
                    let rival = Rival { doubt: &doubt, rank, form, reading };
                    features.add(form.probability.ln(), &rival, &mut choice);
                }
                features.add_none(none, &mut choice);
                choice
            };
            take([segment, unit], self.features.each_ref().map(describe), &readings)
        })
    }

    /// The log-probabilities of those options, before calibration.
    pub fn scores(&self, [choice, mut states]: [Choice; 2]) -> Vec<f32> {
        let scores = self.ranker.rank(&choice);
        let Some(head) = &self.head else { return scores };
        states.start_from(&scores);
        head.rank(&states)
    }

    /// Gives the units in doubt their new probabilities, and keeps only the forms that were read.
    /// `caution` favours the forms that change nothing.
    pub fn rescore(&self, segments: &mut [&mut Decided], caution: f32, device: Device) {
        let shown = Vec::from_iter(segments.iter().map(|segment| &**segment));
        let judge = |at, choices, readings: &[Reading]| {
            (at, self.scores(choices), Vec::from_iter(readings.iter().map(Reading::probability)))
        };
        for ([segment, unit], mut scores, read) in self.choices(&shown, device, judge) {
            let forms: &mut Vec<Scored> = &mut segments[segment].units[unit];
            forms.truncate(scores.len() - 1);
            self.calibration.apply(&mut scores);
            for (score, form) in scores.iter_mut().zip(&*forms) {
                *score += f32::from(form.copies) * caution.ln();
            }
            normalize(&mut scores);
            for ((form, score), read) in forms.iter_mut().zip(scores).zip(read) {
                (form.probability, form.pretrained) = (score.exp(), Some(read));
            }
            forms.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        }
    }

    pub fn stored(&self) -> StoredRescorer {
        StoredRescorer {
            checkpoint: self.checkpoint.identity.clone(),
            any_case: self.any_case,
            ranker: StoredRanker::of(&self.ranker, &self.features[0]),
            head: self.head.as_ref().map(|head| StoredRanker::of(head, &self.features[1])),
            calibration: self.calibration,
        }
    }
}

impl StoredRescorer {
    pub fn load(self, checkpoint: Checkpoint) -> Result<Rescorer, Misfit> {
        let mut all = Rescorer::untrained(checkpoint.into(), self.any_case);
        all.ranker = self.ranker.load(&mut all.features[0])?;
        all.head = self.head.map(|head| head.load(&mut all.features[1])).transpose()?;
        Ok(Rescorer { calibration: self.calibration, ..all })
    }
}
