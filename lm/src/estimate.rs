//! Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998).

use crate::model::{Entry, Model};
use crate::vocabulary::{END, START, Vocabulary, WordId};

/// For counts of one, two and more, where the counts of counts give no usable estimate.
const FALLBACK_DISCOUNTS: [f64; 3] = [0.5, 1.0, 1.5];
/// What ARPA files give the start mark, which is never predicted.
pub(crate) const NEVER: f32 = -99.0;

/// Collects sentences and estimates a [`Model`] from them.
#[derive(Clone, Debug, Default)]
pub struct Estimator {
    vocabulary: Vocabulary,
    /// All sentences with their marks, each token with its sentence's count.
    tokens: Vec<(WordId, u32)>,
}

#[derive(Clone, Copy, Default)]
struct Gram {
    word: WordId,
    /// The n-grams without its last and without its first word, in the level below.
    prefix: u32,
    suffix: u32,
    /// The raw count at the highest order and at a sentence's start, else the number of
    /// distinct words before it.
    count: u64,
}

impl Estimator {
    /// Adds a sentence `count` times.
    pub fn add(&mut self, words: impl IntoIterator<Item = impl AsRef<str>>, count: u32) {
        if count == 0 {
            return;
        }
        self.tokens.push((START, count));
        for word in words {
            self.tokens.push((self.vocabulary.insert(word.as_ref()), count));
        }
        self.tokens.push((END, count));
    }

    /// Estimates a model of `order` (at least 1). Any amount of text gives a proper distribution.
    pub fn estimate(self, order: usize) -> Model {
        let order = order.max(1);
        let levels = self.count(order);
        let mut entries: Vec<Entry> = Vec::with_capacity(levels.iter().map(Vec::len).sum());
        // Unigrams are interpolated with the uniform distribution over all but the start mark.
        let mut lower = vec![1.0 / (self.vocabulary.len() - 1) as f64];
        for (level, grams) in levels.iter().enumerate() {
            let discount = discounts(grams);
            let level_below = entries.len().saturating_sub(lower.len());
            let mut probabilities = Vec::with_capacity(grams.len());
            for siblings in grams.chunk_by(|a, b| a.prefix == b.prefix) {
                let total = siblings.iter().map(|gram| gram.count as f64).sum::<f64>();
                let freed = siblings.iter().map(|gram| discount(gram.count)).sum::<f64>();
                let backoff = if total > 0.0 { freed / total } else { 1.0 };
                if level > 0 {
                    entries[level_below + siblings[0].prefix as usize].context =
                        Some((siblings.len() as u32, backoff.log10() as f32));
                }
                for gram in siblings {
                    let own = (gram.count as f64 - discount(gram.count)) / total.max(1.0);
                    let probability = own + backoff * lower[gram.suffix as usize];
                    probabilities.push(probability);
                    let score = if gram.word == START { NEVER } else { probability.log10() as f32 };
                    entries.push(Entry { word: gram.word, score, context: None });
                }
            }
            lower = probabilities;
        }
        Model::link(order, self.vocabulary, &entries).expect("levels are sorted by prefix")
    }

    /// The n-grams of each order, sorted by prefix and word.
    fn count(&self, order: usize) -> Vec<Vec<Gram>> {
        let tokens = &self.tokens;
        let unigram = |word| Gram { word: word as WordId, ..Gram::default() };
        let mut levels = vec![(0..self.vocabulary.len()).map(unigram).collect::<Vec<_>>()];
        if order == 1 {
            for &(word, count) in tokens.iter().filter(|token| token.0 != START) {
                levels[0][word as usize].count += u64::from(count);
            }
        }
        // For each position, the n-gram of the current length that starts there.
        let mut gram_at: Vec<u32> = tokens.iter().map(|token| token.0).collect();
        let mut places: Vec<(u32, WordId, usize)> =
            (0..tokens.len()).map(|at| (0, 0, at)).collect();
        for length in 2..=order {
            places.retain(|&(_, _, at)| tokens[at + length - 2].0 != END);
            if places.is_empty() {
                break;
            }
            for (prefix, word, at) in &mut places {
                (*prefix, *word) = (gram_at[*at], tokens[*at + length - 1].0);
            }
            places.sort_unstable();
            let same_gram =
                |a: &(u32, WordId, usize), b: &(u32, WordId, usize)| (a.0, a.1) == (b.0, b.1);
            let mut grams = Vec::new();
            for same in places.chunk_by(same_gram) {
                let (prefix, word, at) = same[0];
                let suffix = gram_at[at + 1];
                levels[length - 2][suffix as usize].count += 1;
                let mut count = 0;
                if length == order || tokens[at].0 == START {
                    count = same.iter().map(|place| u64::from(tokens[place.2].1)).sum();
                }
                grams.push(Gram { word, prefix, suffix, count });
            }
            for (index, same) in places.chunk_by(same_gram).enumerate() {
                same.iter().for_each(|place| gram_at[place.2] = index as u32);
            }
            levels.push(grams);
        }
        levels
    }
}

/// What is taken from each count in one level.
fn discounts(grams: &[Gram]) -> impl Fn(u64) -> f64 {
    let mut seen = [0.0; 5];
    for gram in grams.iter().filter(|gram| gram.count < 5) {
        seen[gram.count as usize] += 1.0;
    }
    let y = seen[1] / (seen[1] + 2.0 * seen[2]);
    let estimate = [1, 2, 3].map(|k| k as f64 - (k + 1) as f64 * y * seen[k + 1] / seen[k]);
    let usable = estimate.iter().zip(1..).all(|(&d, k)| d > 0.0 && d < f64::from(k));
    let discounts = if usable { estimate } else { FALLBACK_DISCOUNTS };
    move |count| if count == 0 { 0.0 } else { discounts[count.min(3) as usize - 1] }
}
