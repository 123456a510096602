//! Predicts the subject and the condition of a Q-code from item E.
//!
//! Linear support vector machines over TF-IDF features score each subject and each condition.
//! Among the codes seen in training, the one with the highest sum wins, so the halves fit together.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::code::{Half, QCode, QCodeError};
use crate::notam::tokens::{Kind, tokenize};

/// Tokens after this many say little about the code.
const MAX_TOKENS: usize = 200;
/// Among so many first tokens, pairs of words up to [`PAIR_DISTANCE`] apart are features.
const PAIRED_TOKENS: usize = 40;
const PAIR_DISTANCE: usize = 4;
/// The score of a class without evidence. Fixing it keeps the weights sparse.
const BIAS: f32 = -1.0;
/// The regularization: 1 / 2C in the usual notation.
const RIDGE: f32 = 0.5;
const MAX_EPOCHS: usize = 30;
/// Training stops when no example's gradient exceeds this.
const TOLERANCE: f32 = 0.1;
/// An example must be this far inside the margin to become a support vector.
const SLACK: f32 = 0.02;
/// Smaller weights are not stored.
const MIN_WEIGHT: f32 = 0.01;
/// By how much the prediction must outscore a message's own code to contradict it.
const DISAGREEMENT_MARGIN: f32 = 1.2;

/// The half that stands for "none of the listed ones".
const UNSPECIFIED: Half = ['X', 'X'];

/// A prediction, set against the code that a message came with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct QCodeCheck {
    /// The code that fits the text best.
    pub predicted: QCode,
    /// The text clearly speaks of another subject.
    pub subject_disagrees: bool,
    /// The text clearly states another condition.
    pub condition_disagrees: bool,
}

impl QCodeCheck {
    /// Whether someone should look at the message's code.
    pub fn disagrees(&self) -> bool {
        self.subject_disagrees || self.condition_disagrees
    }
}

/// What one machine recognizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Class {
    Subject(Half),
    Condition(Half),
}

impl Class {
    fn all_of(code: QCode) -> [Self; 2] {
        [Self::Subject(code.subject), Self::Condition(code.condition)]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Feature {
    hash: u64,
    idf: f32,
    /// Indices into the classes, each with its weight.
    weights: Vec<(u32, f32)>,
}

/// Indices into the features, each with its value. The Euclidean length is 1.
type Vector = Vec<(u32, f32)>;

/// A trained predictor of Q-codes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QCodeClassifier {
    /// The most frequent code in training, which wins ties.
    commonest: QCode,
    /// The codes seen in training.
    codes: Vec<QCode>,
    /// Sorted.
    classes: Vec<Class>,
    /// Sorted by hash.
    features: Vec<Feature>,
}

impl QCodeClassifier {
    /// Learns from item Es and their codes. The same examples and seed give the same model.
    pub fn train<S: AsRef<str>>(examples: &[(S, QCode)], seed: u64) -> Result<Self, QCodeError> {
        let mut code_counts = BTreeMap::new();
        for (_, code) in examples {
            *code_counts.entry(*code).or_insert(0) += 1;
        }
        let commonest = code_counts.iter().max_by_key(|(_, count)| **count);
        let commonest = *commonest.ok_or(QCodeError::NoExamples)?.0;
        let mut classes: Vec<_> = code_counts.keys().copied().flat_map(Class::all_of).collect();
        classes.sort_unstable();
        classes.dedup();

        let documents: Vec<_> = examples.iter().map(|(text, _)| extract(text.as_ref())).collect();
        let mut model = Self {
            commonest,
            codes: code_counts.into_keys().collect(),
            classes,
            features: vocabulary(&documents),
        };
        let vectors: Vec<_> = documents.into_iter().map(|found| model.vector(&found)).collect();
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        for (index, class) in (0..).zip(&model.classes) {
            let signs: Vec<_> = (examples.iter())
                .map(|(_, code)| if Class::all_of(*code).contains(class) { 1.0 } else { -1.0 })
                .collect();
            let weights = fit(&vectors, &signs, model.features.len(), &mut rng);
            for (feature, weight) in model.features.iter_mut().zip(weights) {
                if weight.abs() >= MIN_WEIGHT {
                    feature.weights.push((index, weight));
                }
            }
        }
        Ok(model)
    }

    /// The number of codes that it can predict.
    pub fn codes(&self) -> usize {
        self.codes.len()
    }

    /// The code that fits `text` best, among those seen in training.
    pub fn predict(&self, text: &str) -> QCode {
        self.best(&self.scores(text))
    }

    /// Compares the code that a message came with to its text. A half that is `XX` on either
    /// side, or that training never showed, contradicts nothing.
    pub fn check(&self, text: &str, given: QCode) -> QCodeCheck {
        let scores = self.scores(text);
        let predicted = self.best(&scores);
        let contradicts = |class: fn(Half) -> Class, ours: Half, theirs: Half| {
            let lead = (self.score(&scores, class(ours)).zip(self.score(&scores, class(theirs))))
                .map(|(ours, theirs)| ours - theirs);
            ![ours, theirs].contains(&UNSPECIFIED) && lead > Some(DISAGREEMENT_MARGIN)
        };
        QCodeCheck {
            predicted,
            subject_disagrees: contradicts(Class::Subject, predicted.subject, given.subject),
            condition_disagrees: contradicts(
                Class::Condition,
                predicted.condition,
                given.condition,
            ),
        }
    }

    fn vector(&self, found: &[(u64, f32)]) -> Vector {
        let mut vector: Vector = (found.iter())
            .filter_map(|(hash, weight)| {
                let index = self.features.binary_search_by_key(hash, |f| f.hash).ok()?;
                Some((index as u32, weight * self.features[index].idf))
            })
            .collect();
        let length = vector.iter().map(|(_, x)| x * x).sum::<f32>().sqrt();
        for (_, x) in &mut vector {
            *x /= length;
        }
        vector
    }

    /// One score for each class: about 1 where it applies and -1 where it does not.
    fn scores(&self, text: &str) -> Vec<f32> {
        let mut scores = vec![BIAS; self.classes.len()];
        for (feature, x) in self.vector(&extract(text)) {
            for &(class, weight) in &self.features[feature as usize].weights {
                if let Some(score) = scores.get_mut(class as usize) {
                    *score += x * weight;
                }
            }
        }
        scores
    }

    fn score(&self, scores: &[f32], class: Class) -> Option<f32> {
        Some(scores[self.classes.binary_search(&class).ok()?])
    }

    fn best(&self, scores: &[f32]) -> QCode {
        let total = |code| -> f32 {
            Class::all_of(code).iter().filter_map(|&class| self.score(scores, class)).sum()
        };
        let mut best = (total(self.commonest), self.commonest);
        for &code in &self.codes {
            let score = total(code);
            if score > best.0 {
                best = (score, code);
            }
        }
        best.1
    }
}

/// The sorts of features. Their numbers are part of the hashes.
#[derive(Clone, Copy)]
enum Family {
    Word = 0,
    Bigram = 1,
    Letters = 2,
    Pair = 3,
    FirstWords = 4,
    LastWords = 5,
}

/// FNV-1a. The hashes are stored in models, so they must not depend on platform or version.
fn hash(family: Family, parts: &[&[u8]]) -> u64 {
    let bytes = parts.iter().flat_map(|part| part.iter().chain(b" "));
    [family as u8].iter().chain(bytes).fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

/// The features of a text, sorted by hash. Early words weigh more: they name the subject.
fn extract(text: &str) -> Vec<(u64, f32)> {
    let words: Vec<Vec<u8>> = (tokenize(text).iter())
        .filter(|token| token.kind != Kind::Mark)
        .take(MAX_TOKENS)
        .map(|token| shape(token.text))
        .collect();
    let mut found = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let weight = 0.8 + 1.0 / (1.0 + at as f32 / 10.0);
        let mut add =
            |family, parts: &[&[u8]], share: f32| found.push((hash(family, parts), share * weight));
        add(Family::Word, &[word], 1.0);
        add(Family::Bigram, &[words[..at].last().map_or(&[], |before| before), word], 0.7);
        for gram in [b"<", &word[..word.len().min(20)], b">"].concat().windows(4) {
            add(Family::Letters, &[gram], 0.4);
        }
        if at < PAIRED_TOKENS {
            for earlier in &words[at.saturating_sub(PAIR_DISTANCE)..at] {
                add(Family::Pair, &[earlier.min(word), earlier.max(word)], 0.4);
            }
        }
        if at < 4 {
            add(Family::FirstWords, &[word], 0.7);
        }
        if at + 2 >= words.len() {
            add(Family::LastWords, &[word], 0.5);
        }
    }
    found.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    found.dedup_by_key(|(hash, _)| *hash);
    found
}

/// A word in capitals with every digit as `0`.
fn shape(word: &str) -> Vec<u8> {
    let plain = |byte: u8| if byte.is_ascii_digit() { b'0' } else { byte.to_ascii_uppercase() };
    word.bytes().map(plain).collect()
}

/// The features that at least two documents have, still without weights.
fn vocabulary(documents: &[Vec<(u64, f32)>]) -> Vec<Feature> {
    let mut counts = FxHashMap::default();
    for (hash, _) in documents.iter().flatten() {
        *counts.entry(*hash).or_insert(0_u32) += 1;
    }
    let mut features: Vec<_> = (counts.into_iter())
        .filter(|(_, count)| *count >= 2)
        .map(|(hash, count)| Feature {
            hash,
            idf: 1.0 + (documents.len() as f32 / count as f32).ln(),
            weights: Vec::new(),
        })
        .collect();
    features.sort_unstable_by_key(|feature| feature.hash);
    features
}

/// Fits one machine with squared hinge loss by coordinate descent on the dual problem. Examples
/// far on the right side of the margin are set aside, and looked at again every few epochs.
fn fit(vectors: &[Vector], signs: &[f32], features: usize, rng: &mut ChaCha8Rng) -> Vec<f32> {
    let mut weights = vec![0.0; features];
    let mut duals = vec![0.0_f32; vectors.len()];
    let mut active = Vec::new();
    for epoch in 0..MAX_EPOCHS {
        let complete = epoch % 5 == 0 || epoch == 1;
        if complete {
            active = (0..vectors.len()).collect();
        }
        active.shuffle(rng);
        let mut steepest = 0.0_f32;
        active.retain(|&example| {
            let (vector, sign, dual) = (&vectors[example], signs[example], &mut duals[example]);
            let score: f32 = vector.iter().map(|&(f, x)| weights[f as usize] * x).sum();
            let gradient = sign * (score + BIAS) - 1.0 + RIDGE * *dual;
            if *dual == 0.0 && gradient > -SLACK {
                return false;
            }
            steepest = steepest.max(gradient.abs());
            let step = (-gradient / (1.0 + RIDGE)).max(-*dual);
            *dual += step;
            for &(f, x) in vector {
                weights[f as usize] += step * sign * x;
            }
            true
        });
        if complete && steepest < TOLERANCE {
            break;
        }
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(text: &str) -> QCode {
        text.parse().unwrap()
    }

    fn examples() -> Vec<(String, QCode)> {
        let kinds = [
            ("RWY # CLSD", "QMRLC"),
            ("TWY B# CLSD", "QMXLC"),
            ("VOR CH # U/S", "QNVAS"),
            ("CRANE ERECTED HGT #FT", "QOBCE"),
            ("SEE NOTE #", "QXXXX"),
        ];
        let numbered = |n: u32| kinds.map(|(text, q)| (text.replace('#', &n.to_string()), code(q)));
        (5..15).flat_map(numbered).collect()
    }

    #[test]
    fn learns_codes_and_flags_the_half_that_contradicts_the_text() {
        let model = QCodeClassifier::train(&examples(), 1).unwrap();
        assert_eq!(model.predict("twy b77 clsd"), code("QMXLC"));
        let check = model.check("RWY 33 CLSD", code("QMXLC"));
        assert!(check.subject_disagrees && !check.condition_disagrees && check.disagrees());
        assert!(model.check("RWY 33 CLSD", code("QMRAS")).condition_disagrees);
        for harmless in ["QMRLC", "QXXXX", "QZZZZ"] {
            assert!(!model.check("RWY 33 CLSD", code(harmless)).disagrees(), "{harmless}");
        }
        assert!(!model.check("", code("QMRLC")).disagrees());
    }

    #[test]
    fn a_seed_gives_one_model_which_survives_serialization() {
        let model = QCodeClassifier::train(&examples(), 7).unwrap();
        assert_eq!(model, QCodeClassifier::train(&examples(), 7).unwrap());
        let json = serde_json::to_string(&model).unwrap();
        assert_eq!(model, serde_json::from_str(&json).unwrap());
    }

    #[test]
    fn bad_codes_and_empty_training_data_are_errors() {
        for text in ["", "QMRL", "XMRLC", "Qmrlc", "QMRÉ"] {
            assert_eq!(text.parse::<QCode>(), Err(QCodeError::Malformed(text.into())));
        }
        assert_eq!(QCodeClassifier::train::<&str>(&[], 1), Err(QCodeError::NoExamples));
    }

    #[test]
    #[ignore = "needs ../shared, and takes minutes without --release"]
    fn qcodes_of_real_messages_are_predicted() {
        let [train, test] = ["train.jsonl", "test.jsonl"].map(|name| {
            let example = |record: serde_json::Value| {
                let code: QCode = record["qcode"].as_str()?.parse().ok()?;
                Some((record["text"].as_str()?.to_owned(), code))
            };
            crate::notam::rules::tests::records(name)
                .into_iter()
                .filter_map(example)
                .collect::<Vec<_>>()
        });
        let model = QCodeClassifier::train(&train, 1).unwrap();
        let [subjects, conditions] = [QCode::subject, QCode::condition].map(|half| {
            let right = test.iter().filter(|(text, code)| half(&model.predict(text)) == half(code));
            100.0 * right.count() as f64 / test.len() as f64
        });
        println!("subjects {subjects:.2}%, conditions {conditions:.2}%");
        assert!(subjects >= 86.0 && conditions >= 88.0);
    }
}
