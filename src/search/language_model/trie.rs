//! A set of folded words as a trie over their characters.

use crate::search::Symbol;
use normwerk_lm::{UNKNOWN, WordId};
use std::collections::VecDeque;
use std::ops::Range;

/// Nodes are in breadth-first order, and node 0 is the root.
#[derive(Debug)]
pub struct Trie {
    /// Each holds its word, and where its edges start; they end at the next's.
    nodes: Vec<(WordId, u32)>,
    /// Edge `i` leads to node `i + 1`.
    pub(super) edges: Vec<Symbol>,
}

impl Trie {
    /// `words` are sorted. Of equal ones, the first counts.
    pub fn new(words: &[(impl AsRef<str>, WordId)]) -> Self {
        let mut trie = Self { nodes: Vec::new(), edges: Vec::new() };
        let mut queue = VecDeque::from([(words, 0)]);
        while let Some((words, depth)) = queue.pop_front() {
            let next = |word: &str| word[depth..].chars().next();
            let own = words.first().filter(|word| next(word.0.as_ref()).is_none());
            trie.nodes.push((own.map_or(UNKNOWN, |word| word.1), trie.edges.len() as u32));
            for branch in words.chunk_by(|a, b| next(a.0.as_ref()) == next(b.0.as_ref())) {
                if let Some(character) = next(branch[0].0.as_ref()) {
                    trie.edges.push(character.into());
                    queue.push_back((branch, depth + character.len_utf8()));
                }
            }
        }
        trie.nodes.push((UNKNOWN, trie.edges.len() as u32));
        trie
    }

    /// For each node, twice the number of its edges, and one more if it ends a word.
    pub(super) fn shape(&self) -> Vec<u32> {
        let nodes = 0..self.nodes.len() as u32 - 1;
        nodes
            .map(|node| {
                2 * self.edges_of(node).len() as u32 + u32::from(self.word(node) != UNKNOWN)
            })
            .collect()
    }

    /// The trie of that shape, with its words numbered from 1, and their number. None if it is none.
    pub(super) fn from_shape(shape: &[u32], edges: Vec<Symbol>) -> Option<(Self, usize)> {
        let (mut nodes, mut words, mut first) = (Vec::with_capacity(shape.len() + 1), 0, 0u32);
        for (node, own) in (0..).zip(shape) {
            words += own % 2;
            nodes.push((if own % 2 == 1 { words } else { UNKNOWN }, first));
            // A node's edges lead further down.
            first = first.checked_add(own / 2).filter(|_| first >= node)?;
        }
        nodes.push((UNKNOWN, first));
        (first as usize == edges.len() && shape.len() == edges.len() + 1)
            .then_some((Self { nodes, edges }, words as usize))
    }

    /// The ids of its words, in the order of their nodes.
    pub(super) fn words(&self) -> impl Iterator<Item = WordId> {
        self.nodes.iter().map(|node| node.0).filter(|&id| id != UNKNOWN)
    }

    #[inline]
    pub fn word(&self, node: u32) -> WordId {
        self.nodes[node as usize].0
    }

    #[inline]
    pub fn edges_of(&self, node: u32) -> Range<u32> {
        self.nodes[node as usize].1..self.nodes[node as usize + 1].1
    }

    #[inline]
    pub fn follow(&self, node: u32, symbol: Symbol) -> Option<u32> {
        let Range { start, end } = self.edges_of(node);
        let found = self.edges[start as usize..end as usize].binary_search(&symbol).ok()?;
        Some(start + found as u32 + 1)
    }

    pub fn walk(&self, node: u32, symbols: impl IntoIterator<Item = Symbol>) -> Option<u32> {
        symbols.into_iter().try_fold(node, |node, symbol| self.follow(node, symbol))
    }

    pub fn id(&self, symbols: impl IntoIterator<Item = Symbol>) -> WordId {
        self.walk(0, symbols).map_or(UNKNOWN, |node| self.word(node))
    }
}
