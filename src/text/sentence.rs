//! Training data, ready to be counted.

use crate::text::{Segment, compose, covers, fold};

/// A gold unit. Tokens that belong together are one, however their file wrote that.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub source: String,
    pub target: String,
    /// The folded source.
    pub key: String,
    /// The folded target.
    pub form: String,
}

impl Pair {
    pub fn new(source: &str, target: &str) -> Self {
        Self {
            source: compose(source),
            target: compose(target),
            key: fold(source),
            form: fold(target),
        }
    }
}

/// A segment of gold units, or a window of a long one.
#[derive(Clone, Debug)]
pub struct Sentence {
    pub pairs: Vec<Pair>,
    /// How much it counts.
    pub weight: f32,
    /// Whether its file wrote a merge as several units.
    pub merged_units: bool,
}

impl Sentence {
    /// A longer segment is cut into windows, so that it spreads over folds and samples.
    pub const WINDOW: usize = 100;

    pub fn of(segment: &Segment) -> Vec<Self> {
        let (mut pairs, mut merged_units) = (Vec::<Pair>::new(), false);
        for (source, target) in segment.pairs().filter(|pair| !pair.0.trim().is_empty()) {
            match pairs.last_mut() {
                Some(last)
                    if target.is_empty()
                        && !last.target.is_empty()
                        && covers(&last.source.replace(' ', ""), &last.target, source) =>
                {
                    *last = Pair::new(&format!("{} {source}", last.source), &last.target);
                    merged_units = true;
                }
                _ => pairs.push(Pair::new(source, target)),
            }
        }
        pairs
            .chunks(Self::WINDOW)
            .map(|pairs| Self { pairs: pairs.to_vec(), weight: 1.0, merged_units })
            .collect()
    }
}
