//! ROUGE-1, -2 and -L as the `rouge-score` package computes them without stemming.
//!
//! Tokens are the lower-cased runs of letters and digits. Unlike that package, which drops them,
//! letters outside ASCII count as letters.

use serde::Serialize;

use super::bleu::shared_ngrams;

/// One ROUGE measure, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct RougeScore {
    /// The share of the hypothesis that the reference has.
    pub precision: f64,
    /// The share of the reference that the hypothesis has.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
}

/// The three ROUGE measures of one pair. A corpus' score is the mean over its pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Rouge {
    /// Over tokens.
    pub rouge_1: RougeScore,
    /// Over bigrams.
    pub rouge_2: RougeScore,
    /// Over the longest common subsequence.
    pub rouge_l: RougeScore,
}

/// Scores a hypothesis against its reference.
pub fn rouge(hypothesis: &str, reference: &str) -> Rouge {
    let texts = [hypothesis, reference].map(str::to_lowercase);
    let [ours, theirs]: [Vec<_>; 2] = texts.each_ref().map(|text| {
        text.split(|c: char| !c.is_alphanumeric()).filter(|token| !token.is_empty()).collect()
    });
    let score = |shared: usize, n: usize| {
        let share = |total: usize| shared as f64 / total.max(1) as f64;
        let (ours, theirs) = (ours.windows(n).len(), theirs.windows(n).len());
        RougeScore { precision: share(ours), recall: share(theirs), f1: 2.0 * share(ours + theirs) }
    };
    Rouge {
        rouge_1: score(shared_ngrams(&ours, &theirs, 1), 1),
        rouge_2: score(shared_ngrams(&ours, &theirs, 2), 2),
        rouge_l: score(longest_common_subsequence(&ours, &theirs), 1),
    }
}

/// Takes time in the product of the lengths, and memory for one row.
fn longest_common_subsequence(a: &[&str], b: &[&str]) -> usize {
    let mut row = vec![0; b.len() + 1];
    for x in a {
        let mut diagonal = 0;
        for (j, y) in b.iter().enumerate() {
            let length = if x == y { diagonal + 1 } else { row[j].max(row[j + 1]) };
            diagonal = std::mem::replace(&mut row[j + 1], length);
        }
    }
    row[b.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values are those of rouge-score 0.1.2.
    #[test]
    fn agrees_with_rouge_score() {
        for (hypothesis, reference, expected) in [
            (
                "RWY 09/27 CLSD DUE TO WIP, EXC FOR HEL.",
                "RWY 09/27 CLSD EXC FOR HEL.",
                [[0.7, 1.0, 0.823529], [0.555556, 0.833333, 0.666667], [0.7, 1.0, 0.823529]],
            ),
            (
                "TWY A TWY A TWY B",
                "TWY B AND TWY A &amp; APN",
                [
                    [0.666667, 0.571429, 0.615385],
                    [0.4, 0.333333, 0.363636],
                    [0.5, 0.428571, 0.461538],
                ],
            ),
            ("AP CLSD", "AP CLSD.", [[1.0; 3]; 3]),
            ("NIL", "EXP DLA.", [[0.0; 3]; 3]),
        ] {
            let Rouge { rouge_1, rouge_2, rouge_l } = rouge(hypothesis, reference);
            let found = [rouge_1, rouge_2, rouge_l].map(|s| [s.precision, s.recall, s.f1]);
            for (found, expected) in found.as_flattened().iter().zip(expected.as_flattened()) {
                assert!((found - expected).abs() < 1e-6, "{hypothesis}: {found} for {expected}");
            }
        }
    }

    #[test]
    fn empty_texts_score_zero_and_umlauts_are_letters() {
        assert_eq!(rouge("", ""), Rouge::default());
        assert_eq!(rouge("Zürich", "Zärich").rouge_1.f1, 0.0);
    }
}
