//! Making probabilities agree with how often they come true on the dev set.

use super::ranker::normalize;
use serde::{Deserialize, Serialize};

/// A factor for all log-probabilities and a shift for that of "none of these". Neither changes
/// which candidate is best.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Calibration {
    pub factor: f32,
    pub shift: f32,
}

impl Default for Calibration {
    fn default() -> Self {
        Self { factor: 1.0, shift: 0.0 }
    }
}

impl Calibration {
    pub fn apply(self, scores: &mut [f32]) {
        scores.iter_mut().for_each(|score| *score *= self.factor);
        scores[scores.len() - 1] += self.shift;
        normalize(scores);
    }

    /// Each case has the scores of a unit's options and the number of the right one.
    pub fn fit(cases: &[(Vec<f32>, usize)]) -> Self {
        let loss = |calibration: &Self| {
            let mut scores = Vec::new();
            let surprise = cases.iter().map(|(raw, right)| {
                scores.clone_from(raw);
                calibration.apply(&mut scores);
                -scores[*right]
            });
            // The penalty keeps a small dev set from moving it far.
            surprise.sum::<f32>()
                + 20.0 * (calibration.factor - 1.0).powi(2)
                + 2.0 * calibration.shift.powi(2)
        };
        let mut best = Self::default();
        for step in [0.4, 0.2, 0.2, 0.1, 0.1, 0.05, 0.025] {
            let moves = (0..9).map(|at| Self {
                factor: (best.factor + 0.5 * step * (at / 3 - 1) as f32).max(0.2),
                shift: best.shift + 2.0 * step * (at % 3 - 1) as f32,
            });
            best = moves
                .map(|moved| (loss(&moved), moved))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(best, |least| least.1);
        }
        best
    }
}
