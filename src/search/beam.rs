//! Beam search over stacks. Hypotheses compete only within a stack, and stacks are expanded in the
//! order of their keys, so a [`Growth`] decides what is compared with what.

use super::{END, Scorer, State, Symbol, dot};
use crate::text::mix;
use std::ops::Range;

/// Names a stack. A successor's key is greater than its parent's.
pub type Key = u32;

/// One way to go on.
#[derive(Clone, Copy)]
pub struct Successor<'a> {
    /// With [`END`] last if the hypothesis is complete.
    pub symbols: &'a [Symbol],
    /// The growth's own features for this step.
    pub features: &'a [f32],
    pub key: Key,
}

/// How hypotheses grow.
pub trait Growth {
    /// Offers the successors of the hypothesis in `frontier`.
    fn grow(&mut self, frontier: &mut Frontier);
}

/// How much is searched.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Hypotheses in a stack.
    pub beam: usize,
    /// How far a hypothesis may be behind the best that has got as far.
    pub margin: f32,
    /// Distinct outputs to return.
    pub outputs: usize,
}

/// A complete output.
#[derive(Clone, Debug, PartialEq)]
pub struct Hypothesis {
    pub symbols: Vec<Symbol>,
    pub features: Vec<f32>,
    /// The weighted sum of the features.
    pub score: f32,
}

const COMPLETE: Key = Key::MAX;

/// What became of a successor.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    /// It is in its stack, or another way to the same output is.
    Kept,
    Refused,
    /// Its own features rule it out, as they will any worse successor with the same key.
    Hopeless,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    score: f32,
    /// The part of the score that comes from the growth's features.
    own: f32,
    node: usize,
    /// Hashes of the symbols so far and of the scorers' states.
    output: u64,
    future: u64,
}

struct Stack {
    key: Key,
    /// The best first.
    entries: Vec<Entry>,
    /// Nothing below this can stay.
    floor: f32,
}

impl Stack {
    /// Recombines and cuts. Of hypotheses with the same future, only as many are kept as outputs
    /// are wanted.
    fn insert(&mut self, entry: Entry, limits: Limits) {
        let size = if self.key == COMPLETE { limits.outputs } else { limits.beam };
        let entries = &mut self.entries;
        entries.insert(entries.partition_point(|other| other.score >= entry.score), entry);
        if limits.outputs < size {
            let mut rivals = (0..entries.len()).filter(|&at| entries[at].future == entry.future);
            if let Some(at) = rivals.nth(limits.outputs) {
                entries.remove(at);
            }
        }
        entries.truncate(size);
        let last = entries.get(size - 1).map_or(f32::MIN, |last| last.score);
        self.floor = last.max(entries[0].score - limits.margin);
    }

    fn above(&self, floor: f32) -> impl Iterator<Item = &Entry> {
        let floor = floor.max(self.floor);
        self.entries.iter().take_while(move |entry| entry.score >= floor)
    }
}

struct Node {
    parent: usize,
    symbols: Range<usize>,
    length: usize,
}

/// Every hypothesis that entered a stack, in flat arrays.
#[derive(Default)]
struct Arena {
    nodes: Vec<Node>,
    symbols: Vec<Symbol>,
    /// Those of each node's own step.
    features: Vec<f32>,
    states: Vec<State>,
}

/// A search that can be run many times without allocating again.
pub struct Search<'a> {
    scorers: Vec<Box<dyn Scorer + 'a>>,
    /// For the growth's features, then each scorer's. A scorer's weights are never negative.
    weights: &'a [f32],
    limits: Limits,
    arena: Arena,
}

/// A hypothesis that is being extended.
pub struct Frontier<'s, 'a> {
    search: &'s mut Search<'a>,
    stacks: &'s mut Vec<Stack>,
    parent: Entry,
    pub input: usize,
    pub key: Key,
}

impl Frontier<'_, '_> {
    /// The number of symbols so far.
    pub fn length(&self) -> usize {
        self.search.arena.nodes[self.parent.node].length
    }

    /// The symbols that the scorers think best.
    pub fn likely(&self, symbols: &mut Vec<Symbol>) {
        let Search { scorers, arena, .. } = &*self.search;
        let states = &arena.states[self.parent.node * scorers.len()..];
        scorers.iter().zip(states).for_each(|(scorer, &state)| scorer.likely(state, symbols));
    }

    /// Scores a successor and stacks it if it is good enough.
    #[inline(always)]
    pub fn offer(&mut self, Successor { symbols, features, key }: Successor) -> Verdict {
        let Search { scorers, weights, limits, arena } = &mut *self.search;
        let key = if symbols.last() == Some(&END) { COMPLETE } else { key };
        // There are few stacks, and most successors go to the next ones.
        let after = self.stacks.iter().rposition(|stack| stack.key >= key);
        let place = after.filter(|&at| self.stacks[at].key == key).unwrap_or_else(|| {
            let (place, entries) = (after.map_or(0, |at| at + 1), Vec::with_capacity(12));
            self.stacks.insert(place, Stack { key, entries, floor: f32::MIN });
            place
        });
        let stack = &mut self.stacks[place];
        let gain = dot(features, weights);
        let (mut score, own) = (self.parent.score + gain, self.parent.own + gain);
        if score < stack.floor {
            return Verdict::Hopeless;
        }
        // The scorers say the same of every way to one output, so only a better way needs them.
        let output =
            symbols.iter().fold(self.parent.output, |hash, &symbol| mix(hash, symbol.into()));
        let twin = stack.entries.iter().position(|other| other.output == output);
        if twin.is_some_and(|twin| stack.entries[twin].own >= own) {
            return Verdict::Kept;
        }

        let node = arena.nodes.len();
        if arena.features.len() < (node + 1) * weights.len() {
            arena.features.resize(2 * (node + 1) * weights.len(), 0.0);
        }
        if arena.states.len() < (node + 1) * scorers.len() {
            arena.states.resize(2 * (node + 1) * scorers.len(), 0);
        }
        let step = &mut arena.features[node * weights.len()..];
        let (mut at, mut future, count) = (features.len(), 0, scorers.len());
        for (index, scorer) in scorers.iter_mut().enumerate() {
            let scores = &mut step[at..at + scorer.width()];
            let state =
                scorer.extend(arena.states[self.parent.node * count + index], symbols, scores);
            score += dot(scores, &weights[at..]);
            if score < stack.floor {
                return Verdict::Refused;
            }
            arena.states[node * count + index] = state;
            (at, future) = (at + scores.len(), mix(future, state));
        }
        step[..features.len()].copy_from_slice(features);
        let length = arena.nodes[self.parent.node].length + symbols.len();
        arena.nodes.push(Node {
            parent: self.parent.node,
            symbols: arena.symbols.len()..arena.symbols.len() + symbols.len(),
            length,
        });
        arena.symbols.extend_from_slice(symbols);

        if let Some(twin) = twin {
            stack.entries.remove(twin);
        }
        stack.insert(Entry { score, own, node, output, future }, *limits);
        Verdict::Kept
    }
}

impl<'a> Search<'a> {
    pub fn new(scorers: Vec<Box<dyn Scorer + 'a>>, weights: &'a [f32], limits: Limits) -> Self {
        Self { scorers, weights, limits, arena: Arena::default() }
    }

    /// The best distinct outputs of each input, the best first. All inputs advance together, so
    /// that scorers get large batches.
    pub fn run(&mut self, growth: &mut impl Growth, inputs: usize) -> Vec<Vec<Hypothesis>> {
        let arena = &mut self.arena;
        arena.nodes.clear();
        arena.symbols.clear();
        arena.states.clear();
        // Each input's stacks, the next one last.
        let mut all: Vec<Vec<Stack>> = Vec::with_capacity(inputs);
        for input in 0..inputs {
            arena.nodes.push(Node { parent: input, symbols: 0..0, length: 0 });
            arena.states.extend(self.scorers.iter_mut().map(|scorer| scorer.start(input)));
            let entries = vec![Entry { node: input, ..Entry::default() }];
            all.push(vec![Stack { key: 0, entries, floor: f32::MIN }]);
        }
        let mut open: Vec<(usize, Key, Entry)> = Vec::new();
        loop {
            open.clear();
            for (input, stacks) in all.iter_mut().enumerate() {
                let before = open.len();
                while open.len() == before
                    && let Some(stack) = stacks.pop_if(|stack| stack.key != COMPLETE)
                {
                    let ahead = stacks.iter().filter_map(|later| later.entries.first());
                    let floor =
                        ahead.map(|best| best.score).fold(f32::MIN, f32::max) - self.limits.margin;
                    open.extend(stack.above(floor).map(|&entry| (input, stack.key, entry)));
                }
            }
            if open.is_empty() {
                break;
            }
            let count = self.scorers.len();
            for (index, scorer) in self.scorers.iter_mut().enumerate() {
                scorer.prepare(
                    &mut open
                        .iter()
                        .map(|(_, _, entry)| self.arena.states[entry.node * count + index]),
                );
            }
            for &(input, key, parent) in &open {
                growth.grow(&mut Frontier {
                    search: self,
                    stacks: &mut all[input],
                    parent,
                    input,
                    key,
                });
            }
        }
        let complete =
            |stack: Stack| stack.above(f32::MIN).map(|entry| self.trace(entry)).collect();
        all.into_iter().map(|mut stacks| stacks.pop().map_or_else(Vec::new, complete)).collect()
    }

    fn trace(&self, entry: &Entry) -> Hypothesis {
        let Arena { nodes, symbols: all_symbols, features: all_features, .. } = &self.arena;
        let (mut symbols, mut features) =
            (vec![0; nodes[entry.node].length], vec![0.0; self.weights.len()]);
        let mut at = entry.node;
        while let Node { parent, symbols: step, length } = &nodes[at]
            && *parent != at
        {
            symbols[length - step.len()..*length].copy_from_slice(&all_symbols[step.clone()]);
            let step = &all_features[at * features.len()..];
            features.iter_mut().zip(step).for_each(|(sum, value)| *sum += value);
            at = *parent;
        }
        symbols.pop();
        Hypothesis { symbols, features, score: entry.score }
    }
}
