//! How the writer treats the words around a token: with capitals or without, in the standard or not.

use super::registry::{FeatureGroup, FeatureSet};
use super::stages::ToRecase;
use crate::text::case::Shape;
use crate::text::mix;
use crate::words::knowledge::Sources;
use crate::words::languages::STANDARD;
use crate::words::lattice::Lattice;

/// The tokens on each side that count.
const REACH: usize = 6;

/// Whether a token has a capital that no start of a sentence explains.
fn is_raised(lattice: &Lattice, at: usize) -> bool {
    lattice.tokens.get(at).is_some_and(|token| Shape::of(&token.source) == Shape::Title)
        && ToRecase::opening(lattice.tokens, at) == 0
}

fn others(lattice: &Lattice, reach: usize) -> impl Iterator<Item = usize> {
    let near = lattice.at.saturating_sub(reach)..lattice.tokens.len().min(lattice.at + reach + 1);
    near.filter(|&at| at != lattice.at && !lattice.tokens[at].copied)
}

pub struct Writer;

impl FeatureGroup for Writer {
    fn register(&self, _: &Sources, set: &mut FeatureSet) {
        let context = &mut set.context;
        // Apostrophes and doubled letters are a writer's habit, so all such spellings learn together.
        context.traits("writer.spelling", |it, traits| {
            traits.push(mix(it.first.skeleton, it.candidate.traits[0]));
        });
        context.unit("writer.capital", |lattice| f32::from(is_raised(lattice, lattice.at)));
        context.unit("writer.capital_beside", |lattice| {
            f32::from(others(lattice, 1).any(|at| is_raised(lattice, at)))
        });
        context.unit("writer.capitals", |lattice| {
            f32::from(others(lattice, REACH).any(|at| is_raised(lattice, at)))
        });
        context.unit("writer.standard", |lattice| {
            let odds = |at: usize| lattice.proposals[at].likelihoods.0[STANDARD].max(-4.0);
            others(lattice, REACH).map(odds).sum::<f32>()
                / (1 + others(lattice, REACH).count()) as f32
        });
        context.unit("writer.foreign", |lattice| {
            let odds = |language: usize, at: usize| {
                lattice.proposals[at].likelihoods.0[language].max(-6.0)
            };
            let near =
                |language| others(lattice, 1).map(|at| odds(language, at).max(0.0)).sum::<f32>();
            let all = (STANDARD + 1..crate::words::languages::LANGUAGES)
                .map(|language| odds(language, lattice.at) + near(language));
            all.fold(f32::MIN, f32::max)
        });
    }
}
