//! Character alignment: a monotone hidden Markov model in each direction, trained by EM and
//! symmetrized with grow-diag-final.

use rustc_hash::FxHashMap;

/// A symbol's number. Numbers start at 1.
pub(crate) type Id = u32;
/// Generates the symbols that have no partner.
pub(crate) const NULL: Id = 0;

const ITERATIONS: usize = 5;
/// A step may stay on a symbol or go on by up to `JUMPS - 1`; the last kind covers longer ones too.
const JUMPS: usize = 4;
/// The fixed probability of a symbol without a partner.
const UNALIGNED: f64 = 0.02;

/// Both sides with their edges, and the pair's weight.
pub(crate) struct Pair {
    pub sides: [Vec<Id>; 2],
    pub weight: f32,
}

/// Generates side `1 - from` from side `from`.
struct Hmm {
    from: usize,
    emissions: FxHashMap<(Id, Id), f64>,
    jumps: [f64; JUMPS],
}

/// For each generated symbol, its probability from each given symbol and, last, from none.
struct Emissions {
    width: usize,
    values: Vec<f64>,
}

impl Emissions {
    fn at(&self, generated: usize, given: usize) -> f64 {
        self.values[generated * (self.width + 1) + given]
    }

    fn unaligned(&self, generated: usize) -> f64 {
        UNALIGNED * self.at(generated, self.width)
    }
}

impl Hmm {
    fn train(pairs: &[Pair], from: usize) -> Self {
        let mut model =
            Self { from, emissions: FxHashMap::default(), jumps: [0.1, 0.8, 0.08, 0.02] };
        for _ in 0..ITERATIONS {
            let mut next = Self { from, emissions: FxHashMap::default(), jumps: [1.0; JUMPS] };
            pairs.iter().for_each(|pair| model.expect(pair, &mut next));
            let mut totals = FxHashMap::<Id, f64>::default();
            next.emissions
                .iter()
                .for_each(|(key, count)| *totals.entry(key.0).or_default() += count);
            next.emissions.iter_mut().for_each(|(key, count)| *count /= totals[&key.0] + 1e-9);
            let total: f64 = next.jumps.iter().sum();
            next.jumps = next.jumps.map(|count| count / total);
            model = next;
        }
        model
    }

    fn emissions(&self, pair: &Pair) -> Emissions {
        let (given, generated) = (&pair.sides[self.from], &pair.sides[1 - self.from]);
        let emission = |from: Id, to: Id| match self.emissions.get(&(from, to)) {
            Some(&probability) => probability.max(1e-7),
            // Before the first iteration, a symbol is most likely to stay itself.
            None if from == to => 1.0,
            None => 0.02,
        };
        let rows = generated
            .iter()
            .flat_map(|&to| given.iter().chain(&[NULL]).map(move |&from| emission(from, to)));
        Emissions { width: given.len(), values: rows.collect() }
    }

    /// The probability of going from place `from` to place `to` and generating symbol `at` there.
    fn step(&self, emissions: &Emissions, at: usize, from: usize, to: usize) -> f64 {
        self.jumps[(to - from).min(JUMPS - 1)] * emissions.at(at, to)
    }

    /// Adds the expected counts of one pair. Paths lead from both starts to both ends.
    fn expect(&self, pair: &Pair, counts: &mut Self) {
        let (given, generated) = (&pair.sides[self.from], &pair.sides[1 - self.from]);
        let (width, length, emissions) = (given.len(), generated.len(), self.emissions(pair));
        let mut forward = vec![0.0; width * length];
        forward[0] = 1.0;
        for at in 1..length {
            let (before, now) = forward[(at - 1) * width..].split_at_mut(width);
            for to in 0..width {
                let arriving: f64 =
                    (0..=to).map(|from| before[from] * self.step(&emissions, at, from, to)).sum();
                now[to] = arriving + before[to] * emissions.unaligned(at);
            }
        }
        let total = forward[width * length - 1];
        if !total.is_normal() {
            return;
        }
        let mut after = vec![0.0; width];
        after[width - 1] = f64::from(pair.weight) / total;
        for at in (1..length).rev() {
            let before = &forward[(at - 1) * width..];
            let (mut backward, mut unaligned) = (vec![0.0; width], 0.0);
            for to in 0..width {
                backward[to] += emissions.unaligned(at) * after[to];
                unaligned += before[to] * emissions.unaligned(at) * after[to];
                let mut aligned = 0.0;
                for from in 0..=to {
                    let onward = self.step(&emissions, at, from, to) * after[to];
                    backward[from] += onward;
                    aligned += before[from] * onward;
                    counts.jumps[(to - from).min(JUMPS - 1)] += before[from] * onward;
                }
                *counts.emissions.entry((given[to], generated[at])).or_default() += aligned;
            }
            *counts.emissions.entry((NULL, generated[at])).or_default() += unaligned;
            after = backward;
        }
    }

    /// The links of the best path, as places in side 0 and side 1.
    fn best(&self, pair: &Pair) -> Vec<(usize, usize)> {
        let emissions = self.emissions(pair);
        let (width, length) = (emissions.width, pair.sides[1 - self.from].len());
        // The best probability, and the place before it unless the symbol has no partner.
        let mut best: Vec<(f64, Option<usize>)> = vec![(0.0, None); width * length];
        best[0].0 = 1.0;
        for at in 1..length {
            let (before, now) = best[(at - 1) * width..].split_at_mut(width);
            for to in 0..width {
                let linked = (0..=to)
                    .map(|from| (before[from].0 * self.step(&emissions, at, from, to), Some(from)));
                let unaligned = (before[to].0 * emissions.unaligned(at), None);
                now[to] = linked
                    .fold(unaligned, |best, other| if other.0 > best.0 { other } else { best });
            }
        }
        let (mut links, mut place) = (vec![(0, 0)], width - 1);
        for at in (1..length).rev() {
            if let Some(from) = best[at * width + place].1 {
                links.push(if self.from == 0 { (place, at) } else { (at, place) });
                place = from;
            }
        }
        links
    }
}

/// Starts from the links that both directions agree on, adds neighbouring links of either that
/// reach a symbol without one, and last any such link.
fn grow_diag_final(
    forward: &[(usize, usize)],
    backward: &[(usize, usize)],
    ends: (usize, usize),
) -> Vec<(usize, usize)> {
    let mut links: Vec<_> =
        forward.iter().filter(|link| backward.contains(link)).chain([&ends]).copied().collect();
    let mut either = [forward, backward].concat();
    either.sort_unstable();
    for neighbours_only in [true, false] {
        while let Some(&link) = either.iter().find(|&&(i, j)| {
            let is_new =
                links.iter().all(|link| link.0 != i) || links.iter().all(|link| link.1 != j);
            is_new
                && (!neighbours_only
                    || links.iter().any(|link| link.0.abs_diff(i) <= 1 && link.1.abs_diff(j) <= 1))
        }) {
            links.push(link);
        }
    }
    links.sort_unstable();
    links.dedup();
    links
}

/// The links of each pair.
pub(crate) fn align(pairs: &[Pair]) -> Vec<Vec<(usize, usize)>> {
    let [forward, backward] = [0, 1].map(|from| Hmm::train(pairs, from));
    let ends = |pair: &Pair| (pair.sides[0].len() - 1, pair.sides[1].len() - 1);
    pairs
        .iter()
        .map(|pair| grow_diag_final(&forward.best(pair), &backward.best(pair), ends(pair)))
        .collect()
}
