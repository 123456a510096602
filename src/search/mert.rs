//! Minimum error rate training (Och 2003).

use super::{Hypothesis, Symbol, dot};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

/// Line searches after each decoding, for each weight.
const SWEEPS: usize = 3;

/// A weight's first value, and whether it belongs to a log-probability and so is never negative.
#[derive(Clone, Copy, Debug)]
pub struct Weight {
    pub value: f32,
    pub positive: bool,
}

impl Weight {
    pub const fn positive(value: f32) -> Self {
        Self { value, positive: true }
    }

    pub const fn free(value: f32) -> Self {
        Self { value, positive: false }
    }
}

struct Candidate {
    symbols: Vec<Symbol>,
    features: Vec<f32>,
    loss: f32,
}

/// Tunes weights so that the best outputs have the least total `loss(input, output)`.
///
/// `decode` gives each input's best outputs for some weights. It is called up to `rounds + 1`
/// times, and the weights that did best in such a call are returned.
pub fn tune(
    first: &[Weight],
    rounds: usize,
    seed: u64,
    decode: impl Fn(&[f32]) -> Vec<Vec<Hypothesis>>,
    loss: impl Fn(usize, &[Symbol]) -> f32,
) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut weights: Vec<f32> = first.iter().map(|weight| weight.value).collect();
    let mut best = (f32::INFINITY, weights.clone());
    let mut pools: Vec<Vec<Candidate>> = Vec::new();
    for round in (0..=rounds).take_while(|_| rounds > 0) {
        let lists = decode(&weights);
        let total = lists
            .iter()
            .enumerate()
            .map(|(input, list)| loss(input, list.first().map_or(&[], |top| &top.symbols)))
            .sum();
        if total < best.0 {
            best = (total, weights.clone());
        }
        pools.resize_with(lists.len(), Vec::new);
        let mut grown = false;
        for (input, (pool, list)) in pools.iter_mut().zip(lists).enumerate() {
            for Hypothesis { symbols, features, .. } in list {
                if !pool.iter().any(|known| known.features == features && known.symbols == symbols)
                {
                    pool.push(Candidate { loss: loss(input, &symbols), symbols, features });
                    grown = true;
                }
            }
        }
        if round == rounds || !grown {
            break;
        }
        let contested: Vec<_> = pools
            .iter()
            .filter(|pool| pool.iter().any(|other| other.loss != pool[0].loss))
            .collect();
        optimize(&contested, first, &mut weights, &mut random);
    }
    best.1
}

fn optimize(
    pools: &[&Vec<Candidate>],
    first: &[Weight],
    weights: &mut [f32],
    random: &mut ChaCha8Rng,
) {
    // The search's margin is in units of the score, so the scale must stay what it was.
    let scale = |weights: &mut dyn Iterator<Item = f32>| {
        weights.zip(first).filter(|pair| pair.1.positive).map(|pair| pair.0).sum::<f32>()
    };
    let wanted = scale(&mut first.iter().map(|weight| weight.value));
    for turn in 0..2 * SWEEPS * weights.len() {
        let component = |at: usize| match turn % 2 {
            0 => f32::from(at == turn / 2 % weights.len()),
            _ => random.random_range(-1.0..1.0) * (weights[at].abs() + 0.05),
        };
        let direction: Vec<f32> = (0..weights.len()).map(component).collect();
        // Lists say little about weights far from those that made them.
        let (mut low, mut high) = (-0.5f32, 0.5f32);
        for at in (0..weights.len()).filter(|&at| first[at].positive && direction[at] != 0.0) {
            let zero = -0.9 * weights[at] / direction[at];
            (low, high) =
                if direction[at] > 0.0 { (low.max(zero), high) } else { (low, high.min(zero)) };
        }
        let step = line_search(pools, weights, &direction, low, high);
        weights
            .iter_mut()
            .zip(&direction)
            .for_each(|(weight, direction)| *weight += step * direction);
        let factor = wanted / scale(&mut weights.iter().copied());
        weights.iter_mut().for_each(|weight| *weight *= factor);
    }
}

/// The places between `low` and `high` where a pool's best candidate changes, with the change in loss.
fn envelope(
    pool: &[Candidate],
    weights: &[f32],
    direction: &[f32],
    low: f32,
    high: f32,
) -> Vec<(f32, f32)> {
    let lines: Vec<_> = pool
        .iter()
        .map(|c| (dot(&c.features, weights), dot(&c.features, direction), c.loss))
        .collect();
    let height = |line: &(f32, f32, f32)| line.0 + low * line.1;
    let mut top =
        *lines.iter().max_by(|a, b| height(a).total_cmp(&height(b))).expect("pools are not empty");
    let mut changes = Vec::new();
    loop {
        let crossings = lines
            .iter()
            .filter(|line| line.1 > top.1)
            .map(|line| ((top.0 - line.0) / (line.1 - top.1), line));
        match crossings.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((place, line)) if place < high => {
                if line.2 != top.2 {
                    changes.push((place.max(low), line.2 - top.2));
                }
                top = *line;
            }
            _ => return changes,
        }
    }
}

/// The middle of the stretch with the least loss, or zero if none beats it.
fn line_search(
    pools: &[&Vec<Candidate>],
    weights: &[f32],
    direction: &[f32],
    low: f32,
    high: f32,
) -> f32 {
    let mut changes: Vec<_> = pools
        .par_iter()
        .flat_map_iter(|pool| envelope(pool, weights, direction, low, high))
        .collect();
    changes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let at_zero: f32 =
        changes.iter().take_while(|change| change.0 <= 0.0).map(|change| change.1).sum();
    let (mut best, mut start, mut loss) = ((at_zero - 1e-3, 0.0), low, 0.0);
    for (place, change) in changes.into_iter().chain([(high, 0.0)]) {
        if loss < best.0 && place - start > 1e-4 {
            best = (loss, (start + place) / 2.0);
        }
        (start, loss) = (place, loss + change);
    }
    best.1
}
