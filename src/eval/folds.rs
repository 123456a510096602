//! Dividing a corpus without tearing its units from their context.

use crate::text::Segment;
use crate::text::Sentence;
use crate::{Corpus, Error, Result};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// The most folds of a cross-validation.
pub const MOST_FOLDS: usize = 100;

/// A segment, or a stretch of a long one that has no gold form as a whole.
pub struct Window {
    /// Its line is that of the whole segment.
    pub segment: Segment,
    /// The units before it in the whole segment.
    pub offset: usize,
}

/// A corpus as windows, in order.
pub struct Windows {
    pub name: String,
    pub all: Vec<Window>,
}

/// A segment in runs of `length` units. A unit without a target stays with the one before.
pub fn cut(whole: &Segment, length: usize) -> Vec<Window> {
    let (pairs, mut end): (Vec<_>, _) = (whole.pairs().collect(), 0);
    let units: Vec<_> = pairs.chunk_by(|_, next| next.1.is_empty()).collect();
    let window = |part: Vec<(&str, &str)>| {
        let units = part.iter().map(|&(source, target)| (source, Some(target.into())));
        end += part.len();
        Window { segment: Segment::from_units(units, whole.line), offset: end - part.len() }
    };
    units.chunks(length).map(<[_]>::concat).map(window).collect()
}

impl Windows {
    pub fn new(corpus: &Corpus) -> Self {
        let mut all = Vec::new();
        for whole in &corpus.segments {
            match whole.gold.is_some() || whole.pairs().nth(Sentence::WINDOW).is_none() {
                true => all.push(Window { segment: whole.clone(), offset: 0 }),
                false => all.extend(cut(whole, Sentence::WINDOW)),
            }
        }
        Self { name: corpus.name.clone(), all }
    }

    /// For each window, its place in a random order.
    pub fn ranks(&self, seed: u64) -> Vec<usize> {
        let mut ranks: Vec<usize> = (0..self.all.len()).collect();
        ranks.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        ranks
    }

    /// For each window, its fold.
    pub fn folds(&self, count: usize, seed: u64) -> Result<Vec<usize>> {
        if self.all.len() < count {
            let problem = format!("{count} folds need more than its {} segments", self.all.len());
            return Err(Error::input(&self.name, None, problem));
        }
        Ok(self.ranks(seed).into_iter().map(|rank| rank % count).collect())
    }

    /// The corpus of the windows whose numbers are wanted.
    pub fn take(&self, wanted: impl Fn(usize) -> bool) -> Result<Corpus> {
        let taken = (0..self.all.len()).filter(|&at| wanted(at));
        Corpus::new(&self.name, taken.map(|at| self.all[at].segment.clone()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 24,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn each_unit_is_in_one_fold_and_merges_stay_whole(
            lengths in prop::collection::vec(1..400usize, 5..9),
            count in 2..6usize,
            seed: u64,
        ) {
            let unit = |number: usize, at: usize| {
                (format!("{number}-{at}"), if at % 3 == 1 { "" } else { "form" }.to_string())
            };
            let segments = lengths.iter().enumerate();
            let corpus = Corpus::from_pairs(
                segments.map(|(number, &length)| (0..length).map(move |at| unit(number, at))),
            )?;
            let windows = Windows::new(&corpus);
            let (folds, mut seen) = (windows.folds(count, seed)?, Vec::new());
            for fold in 0..count {
                for segment in windows.take(|at| folds[at] == fold)?.segments {
                    prop_assert_eq!(segment.pairs().next().unwrap().1, "form");
                    seen.extend(segment.pairs().map(|pair| pair.0.to_string()));
                }
            }
            let pairs = corpus.segments.iter().flat_map(Segment::pairs);
            let mut all: Vec<&str> = pairs.map(|pair| pair.0).collect();
            all.sort();
            seen.sort();
            prop_assert_eq!(seen, all);
        }
    }
}
