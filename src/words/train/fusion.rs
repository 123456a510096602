//! Learning how much the networks count, and which candidates are worth their time. They have seen
//! every fold, so only the dev set can say.

use super::fold::Fold;
use crate::search::dot;
use crate::words::knowledge::Token;
use crate::words::neural;
use crate::words::propose::{Networks, Proposals};
use crate::words::rank::prior::{self, Ranked};
use crate::words::rank::{Hyperparameters, Ranker, Rankers};
use rayon::prelude::*;

/// With fewer words in doubt, the networks are left out.
const LEAST_EXAMPLES: usize = 30;
/// The values that [`Rankers::rival`] may get. Each costs about twice the time of the one before.
const RIVALS: [f32; 3] = [0.2, 0.1, 0.05];
/// The first is taken that loses no more log-likelihood than this for each unit of the dev set.
const LOSS: f32 = 0.005;

/// Sets the fusion ranker and the least rival. Returns the proposals for the dev set's words.
pub fn train(
    dev: &Fold,
    rankers: &mut Rankers,
    prior: &Ranker,
    nets: Option<neural::Decoder>,
    parameters: Hyperparameters,
) -> Vec<Proposals> {
    let tokens: Vec<&Token> = dev.words.values().map(|word| &word.token).collect();
    let all: Vec<Ranked> = tokens
        .par_chunks(neural::Decoder::BATCH)
        .flat_map_iter(|tokens| prior::rank(&dev.sources, (rankers, prior), nets, tokens))
        .collect();
    let examples = Vec::from_iter(dev.words.values().zip(&all).filter_map(|(word, ranked)| {
        Some(word.example(&ranked.forms, ranked.fusion(&rankers.features)?))
    }));
    rankers.fusion = (examples.len() >= LEAST_EXAMPLES)
        .then(|| Ranker::train(&Vec::from_iter(&examples), parameters));

    let fused = |ranked: &Ranked, rival: f32, rankers: &Rankers| {
        let mut ranked = ranked.only_rivals(rival);
        ranked.fuse(rankers);
        ranked
    };
    let gain = |rival: f32| -> f32 {
        let gains = dev.words.values().zip(&all).map(|(word, before)| {
            let (right, after) = (word.right(&before.forms), fused(before, rival, rankers));
            dot(&right, &after.scores) - dot(&right, &before.scores)
        });
        gains.sum()
    };
    // Networks that propose must be asked before any rival is known.
    if !rankers.proposers.iter().any(Networks::is) {
        let wanted = gain(0.0) - LOSS * dev.units() as f32;
        rankers.rival = RIVALS.into_iter().find(|&rival| gain(rival) >= wanted).unwrap_or(0.0);
    }
    let pruned = |(ranked, token)| fused(ranked, rankers.rival, rankers).prune(token, &dev.sources);
    all.iter().zip(tokens).map(pruned).collect()
}
