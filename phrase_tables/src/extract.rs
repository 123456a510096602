//! Phrase extraction and scoring (Koehn et al. 2003).

use crate::align::{Id, NULL, Pair, align};
use crate::table::{Table, TableBuilder};
use crate::{Symbol, symbols};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// How a table is trained.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The most symbols on either side of a phrase; a word's edges count.
    pub length: usize,
    /// The most targets that a source phrase keeps.
    pub options: usize,
    /// Weights above 1 are raised to this power, so that frequent words don't decide how others are
    /// spelled. A phrase that is a whole word keeps the word's weight.
    pub damping: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { length: 7, options: 20, damping: 1.0 }
    }
}

/// The share of one occurrence that each phrase pair gives up to the lexical estimate.
const DISCOUNT: f32 = 0.7;
/// Targets that are less probable than this are pruned.
const LEAST_PROBABILITY: f32 = 2e-4;

type Link = (usize, usize);

/// For each side, the probability of each of its symbols given those that it is linked to.
fn lexical_weights(pairs: &[Pair], alignments: &[Vec<Link>]) -> Vec<[Vec<f32>; 2]> {
    let partners = |pair: &Pair, links: &[Link], side: usize, at: usize| {
        let linked = links.iter().map(|&(i, j)| [i, j]).filter(|link| link[side] == at);
        let partners: Vec<Id> = linked.map(|link| pair.sides[1 - side][link[1 - side]]).collect();
        if partners.is_empty() { vec![NULL] } else { partners }
    };
    let mut joint = FxHashMap::<(usize, Id, Id), f32>::default();
    let mut totals = FxHashMap::<(usize, Id), f32>::default();
    for (pair, links) in pairs.iter().zip(alignments) {
        for (side, symbols) in pair.sides.iter().enumerate() {
            for (at, &symbol) in symbols.iter().enumerate() {
                for partner in partners(pair, links, side, at) {
                    *joint.entry((side, symbol, partner)).or_default() += pair.weight;
                    *totals.entry((side, partner)).or_default() += pair.weight;
                }
            }
        }
    }
    let weights = |pair: &Pair, links: &[Link], side: usize| {
        let weight = |(at, &symbol)| {
            let partners = partners(pair, links, side, at);
            let each = partners
                .iter()
                .map(|&partner| joint[&(side, symbol, partner)] / totals[&(side, partner)]);
            each.sum::<f32>() / partners.len() as f32
        };
        pair.sides[side].iter().enumerate().map(weight).collect()
    };
    pairs
        .iter()
        .zip(alignments)
        .map(|(pair, links)| [0, 1].map(|side| weights(pair, links, side)))
        .collect()
}

/// All pairs of spans that hold a link and that no link leaves.
fn spans(lengths: [usize; 2], links: &[Link], limit: usize) -> Vec<[Range<usize>; 2]> {
    let free = |j: &usize| links.iter().all(|link| link.1 != *j);
    let mut spans = Vec::new();
    for start in 0..lengths[0] {
        for end in start + 1..=lengths[0].min(start + limit) {
            let inside =
                || links.iter().filter(|link| (start..end).contains(&link.0)).map(|link| link.1);
            let (Some(first), Some(last)) = (inside().min(), inside().max()) else { continue };
            if links
                .iter()
                .any(|link| (first..=last).contains(&link.1) && !(start..end).contains(&link.0))
            {
                continue;
            }
            for from in [first].into_iter().chain((0..first).rev().take_while(free)) {
                for to in [last].into_iter().chain((last + 1..lengths[1]).take_while(free)) {
                    if to - from < limit {
                        spans.push([start..end, from..to + 1]);
                    }
                }
            }
        }
    }
    spans
}

impl Table {
    /// Trains on words with their targets and weights. Aligning a pair takes time cubic in its
    /// length, so leave out those that are far longer than words.
    pub fn train(pairs: &[(&str, &str, f32)], settings: Settings) -> Self {
        let (mut alphabet, mut ids) = (Vec::<Symbol>::new(), FxHashMap::default());
        let mut number = |word: &str| {
            let ids = symbols(word).into_iter().map(|symbol| {
                *ids.entry(symbol).or_insert_with(|| {
                    alphabet.push(symbol);
                    alphabet.len() as Id
                })
            });
            ids.collect()
        };
        let words = pairs.iter().filter(|pair| pair.2 > 0.0);
        let pairs: Vec<_> = words
            .clone()
            .map(|&(source, target, weight)| Pair {
                sides: [number(source), number(target)],
                weight: weight.powf(settings.damping).min(weight),
            })
            .collect();
        let alignments = align(&pairs);

        // The count of each phrase pair, and the best lexical weight of each side.
        let mut phrases = FxHashMap::<[&[Id]; 2], (f32, [f32; 2])>::default();
        for (((pair, links), weights), word) in
            pairs.iter().zip(&alignments).zip(lexical_weights(&pairs, &alignments)).zip(words)
        {
            for spans in spans(pair.sides.each_ref().map(Vec::len), links, settings.length) {
                let (count, lexical) = phrases
                    .entry([0, 1].map(|side| &pair.sides[side][spans[side].clone()]))
                    .or_default();
                *count += if spans[0].len() == pair.sides[0].len() { word.2 } else { pair.weight };
                *lexical = [0, 1].map(|side| {
                    lexical[side].max(weights[side][spans[side].clone()].iter().product())
                });
            }
        }
        // For each side's phrases, the total count and the part of it that is given up.
        let mut totals = [0, 1].map(|_| FxHashMap::<&[Id], (f32, f32)>::default());
        for (sides, &(count, _)) in &phrases {
            for (totals, side) in totals.iter_mut().zip(sides) {
                let total = totals.entry(side).or_default();
                *total = (total.0 + count, total.1 + DISCOUNT * count.min(1.0));
            }
        }
        let mut builder = TableBuilder::default();
        for (sides, (count, lexical)) in phrases {
            let [inverse, direct] = [0, 1].map(|side| {
                let (total, freed) = totals[1 - side][sides[1 - side]];
                (count - DISCOUNT * count.min(1.0) + freed * lexical[side]) / total
            });
            if direct >= LEAST_PROBABILITY {
                let [source, target] =
                    sides.map(|ids| ids.iter().map(|&id| alphabet[id as usize - 1]));
                builder.add(source, target, [inverse, lexical[0], direct, lexical[1]]);
            }
        }
        builder.finish(settings.options)
    }
}

#[cfg(test)]
mod tests {
    use super::spans;

    #[test]
    fn spans_never_cut_a_link_and_may_take_unaligned_neighbours() {
        // 0-0, 1-1 and 2-1; target 2 is unaligned.
        let found = spans([3, 3], &[(0, 0), (1, 1), (2, 1)], 3);
        assert_eq!(found, [[0..1, 0..1], [0..3, 0..2], [0..3, 0..3], [1..3, 1..2], [1..3, 1..3]]);
    }
}
