//! How well outputs reproduce numbers, as in Table 4.7 of Bravin (2020).

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::bleu::BleuCounts;

/// Scores from 0 to 1 over only the tokens that have a digit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct NumberScores {
    /// Corpus BLEU-4, with each number as one token. It is 0 if no output has four numbers.
    pub bleu: f64,
    /// The share of positions with the right number, out of the longer side of each pair. It is 1
    /// if there are no numbers at all.
    pub accuracy: f64,
    /// The mean Jaccard similarity of a pair's sets of numbers. Two empty sets count as 1.
    pub jaccard: f64,
}

/// Scores pairs of hypothesis and reference.
pub fn number_scores<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> NumberScores {
    let share = |part: f64, whole: usize| if whole == 0 { 1.0 } else { part / whole as f64 };
    let mut bleu = BleuCounts::default();
    let (mut right, mut positions, mut similarity, mut count) = (0, 0, 0.0, 0);
    for (hypothesis, reference) in pairs {
        let (ours, theirs) = (numbers(hypothesis), numbers(reference));
        bleu.add(&ours, &theirs);
        right += ours.iter().zip(&theirs).filter(|(a, b)| a == b).count();
        positions += ours.len().max(theirs.len());
        let (ours, theirs) = (FxHashSet::from_iter(ours), FxHashSet::from_iter(theirs));
        similarity += share(ours.intersection(&theirs).count() as f64, ours.union(&theirs).count());
        count += 1;
    }
    NumberScores {
        bleu: bleu.score(),
        accuracy: share(right as f64, positions),
        jaccard: share(similarity, count),
    }
}

/// The words that have a digit, without the sentence's punctuation around them.
fn numbers(text: &str) -> Vec<&str> {
    (text.split_whitespace())
        .filter(|word| word.contains(|c: char| c.is_ascii_digit()))
        .map(|word| word.trim_start_matches(['(', '\'', '"']))
        .map(|word| word.trim_end_matches([')', '\'', '"', '.', ',', ':', ';']))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_and_punctuation_do_not_count() {
        let scores = number_scores([("RWY09 (75MHZ) 1 AND 2.", "USE RWY09, 75MHZ 1 2")]);
        assert_eq!(scores, NumberScores { bleu: 1.0, accuracy: 1.0, jaccard: 1.0 });
    }

    #[test]
    fn accuracy_minds_position_and_jaccard_does_not() {
        let scores = number_scores([("1 2", "2 1"), ("3 4", "3"), ("AP CLSD", "AD CLSD")]);
        assert_eq!(scores.accuracy, 1.0 / 4.0);
        assert_eq!(scores.jaccard, (1.0 + 0.5 + 1.0) / 3.0);
    }
}
