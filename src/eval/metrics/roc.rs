//! Scores of a binary classifier. An example is its score and whether it is truly positive.

use serde::Serialize;

/// How a classifier does at one threshold. A ratio without cases is 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct BinaryScores {
    /// The share of right answers.
    pub accuracy: f64,
    /// The share of positive answers that are right.
    pub precision: f64,
    /// The share of positive examples that are found.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
}

/// Takes every score of at least `threshold` as a positive answer.
pub fn binary_scores(examples: &[(f64, bool)], threshold: f64) -> BinaryScores {
    let count = |answer, truth| {
        examples.iter().filter(|&&(score, t)| (score >= threshold, t) == (answer, truth)).count()
    };
    let (hits, false_alarms, misses) = (count(true, true), count(true, false), count(false, true));
    let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
    BinaryScores {
        accuracy: share(hits + count(false, false), examples.len()),
        precision: share(hits, hits + false_alarms),
        recall: share(hits, hits + misses),
        f1: share(2 * hits, 2 * hits + false_alarms + misses),
    }
}

/// The rates when every score of at least `threshold` is a positive answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RocPoint {
    /// One of the scores.
    pub threshold: f64,
    /// The share of negative examples that are taken for positive.
    pub false_positive_rate: f64,
    /// The share of positive examples that are found.
    pub true_positive_rate: f64,
}

/// A receiver operating characteristic.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Roc {
    /// One for each distinct score, from the highest down. The origin is implied.
    pub points: Vec<RocPoint>,
    /// The area under the curve.
    pub auc: f64,
}

/// The curve, or `None` unless there are examples of both classes. A score that is not a number
/// ranks last.
pub fn roc(examples: &[(f64, bool)]) -> Option<Roc> {
    let positives = examples.iter().filter(|(_, truth)| *truth).count();
    let negatives = examples.len() - positives;
    if positives == 0 || negatives == 0 {
        return None;
    }
    let mut ranked: Vec<_> = examples.iter().map(|&(s, t)| (s.max(f64::NEG_INFINITY), t)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut curve = Roc { points: Vec::new(), auc: 0.0 };
    let (mut hits, mut seen, mut last) = (0, 0, (0.0, 0.0));
    for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
        hits += tied.iter().filter(|(_, truth)| *truth).count();
        seen += tied.len();
        let (x, y) = ((seen - hits) as f64 / negatives as f64, hits as f64 / positives as f64);
        curve.auc += (x - last.0) * (y + last.1) / 2.0;
        curve.points.push(RocPoint {
            threshold: tied[0].0,
            false_positive_rate: x,
            true_positive_rate: y,
        });
        last = (x, y);
    }
    Some(curve)
}

#[cfg(test)]
mod tests {
    use super::*;

    const EXAMPLES: [(f64, bool); 4] = [(0.1, false), (0.6, true), (0.9, true), (0.6, false)];

    #[test]
    fn a_tie_is_one_point_and_counts_half() {
        let curve = roc(&EXAMPLES).unwrap();
        let rates: Vec<_> =
            curve.points.iter().map(|p| (p.false_positive_rate, p.true_positive_rate)).collect();
        assert_eq!(rates, [(0.0, 0.5), (0.5, 1.0), (1.0, 1.0)]);
        assert_eq!(curve.auc, 3.5 / 4.0);
    }

    #[test]
    fn one_class_has_no_curve_and_nan_ranks_last() {
        assert_eq!(roc(&[(0.5, true)]), None);
        assert_eq!(roc(&[(f64::NAN, false), (-5.0, true)]).unwrap().auc, 1.0);
    }

    #[test]
    fn the_threshold_itself_is_positive() {
        let expected = BinaryScores { accuracy: 0.75, precision: 2.0 / 3.0, recall: 1.0, f1: 0.8 };
        assert_eq!(binary_scores(&EXAMPLES, 0.6), expected);
        assert_eq!(binary_scores(&[], 0.5).f1, 0.0);
    }
}
