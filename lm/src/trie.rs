//! N-grams laid out so that a query waits for memory as seldom as it can.
//!
//! A state is the place of the n-gram that the query before found, so what is needed to go on from
//! it has just been read. Each context's extensions are a small hash table with linear probing. The
//! most probable go in first, so most queries end at the first place that they look at.

use crate::model::{Entry, Model, State};
use crate::vocabulary::WordId;
use std::ops::Range;

/// A table has an empty place for so many extensions.
const LOAD: usize = 6;
/// The bits of a key below its word. Each tells that a word with that [`flag`] lies further on.
const FLAGS: u32 = 4;
/// The word of an empty place, which is beyond any vocabulary.
const GAP: WordId = WordId::MAX >> FLAGS;

#[inline]
fn hash(word: WordId) -> u32 {
    word.wrapping_mul(0x9e37_79b9)
}

/// One of 32 bits.
#[inline]
fn mark(word: WordId) -> u32 {
    1 << (hash(word) >> 27)
}

#[inline]
fn flag(word: WordId) -> u32 {
    1 << (word % FLAGS)
}

/// Where the search for a word starts in a table of this size.
#[inline]
fn home(word: WordId, size: usize) -> usize {
    ((u64::from(hash(word)) * size as u64) >> 32) as usize
}

#[derive(Clone, Copy, Debug)]
struct Gram {
    key: u32,
    score: f32,
    /// Its longest proper suffix that is a context.
    shorter: State,
}

/// An n-gram below the highest order.
#[derive(Clone, Copy, Debug)]
struct Node {
    gram: Gram,
    backoff: f32,
    /// Its extensions end where those of the next node start.
    first: u32,
    /// The [`mark`] of each extension, by which most other words are told. Zero if it is no context.
    marks: u32,
}

/// The places are numbered through both lists.
#[derive(Clone, Debug)]
pub(crate) struct Trie {
    /// The root, the unigrams by id, each further order, and one that ends the last one's extensions.
    nodes: Vec<Node>,
    /// The n-grams of the highest order.
    leaves: Vec<Gram>,
}

/// A key, and the number of its entry.
type Place = (u32, u32);

/// Appends the table of the entries with these numbers.
fn arrange(places: &mut Vec<Place>, entries: &[Entry], own: &mut [u32]) {
    own.sort_by(|&a, &b| entries[b as usize].score.total_cmp(&entries[a as usize].score));
    let first = places.len();
    places.resize(first + own.len() + own.len() / LOAD, (GAP << FLAGS, 0));
    let table = &mut places[first..];
    for &entry in &*own {
        let word = entries[entry as usize].word;
        let mut at = home(word, table.len());
        while table[at].0 >> FLAGS != GAP {
            table[at].0 |= flag(word);
            at = (at + 1) % table.len();
        }
        table[at] = (word << FLAGS, entry);
    }
}

/// The place that was filled last has no flag, so this ends even in a full table.
#[inline]
fn find<T>(table: &[T], word: WordId, key: impl Fn(&T) -> u32) -> Option<usize> {
    let mut at = home(word, table.len());
    loop {
        let key = key(table.get(at)?);
        if key >> FLAGS == word {
            return Some(at);
        }
        if key & flag(word) == 0 {
            return None;
        }
        at = if at + 1 == table.len() { 0 } else { at + 1 };
    }
}

impl Trie {
    /// Returns `None` if the entries are no trie over so many words.
    pub fn new(words: usize, entries: &[Entry]) -> Option<Self> {
        // Where each entry's extensions start.
        let mut firsts = vec![u32::try_from(words).ok().filter(|&words| words < GAP)?];
        for (index, entry) in entries.iter().enumerate() {
            let misplaced = index < words && entry.word as usize != index;
            if misplaced || index >= firsts[index] as usize || entry.word as usize >= words {
                return None;
            }
            firsts.push(firsts[index].checked_add(entry.context.map_or(0, |it| it.0))?);
        }
        if firsts[entries.len()] as usize != entries.len() {
            return None;
        }

        let unigram = |at: u32| (at << FLAGS, at);
        let entry = |&(key, at): &Place| (key >> FLAGS != GAP).then(|| entries[at as usize]);
        let context = |place: &Place| entry(place)?.context;
        let gram = |place: &Place| {
            let score = entry(place).map_or(0.0, |entry| entry.score);
            Gram { key: place.0, score, shorter: Model::EMPTY }
        };
        let blank = Node { gram: gram(&(GAP << FLAGS, 0)), backoff: 0.0, first: 0, marks: 0 };
        let (mut nodes, mut level) = (vec![blank], Vec::from_iter((0..firsts[0]).map(unigram)));
        let mut own = Vec::new();
        let end = loop {
            let (start, mut longer) = (nodes.len() + level.len(), Vec::new());
            for place in &level {
                let first = u32::try_from(start + longer.len()).ok()?;
                let mut node = Node { gram: gram(place), first, ..blank };
                if let Some((count, backoff)) = context(place) {
                    own.clear();
                    own.extend((firsts[place.1 as usize]..).take(count as usize));
                    let marks =
                        own.iter().fold(0, |marks, &at| marks | mark(entries[at as usize].word));
                    (node.backoff, node.marks) = (backoff, marks.max(1));
                    arrange(&mut longer, entries, &mut own);
                }
                nodes.push(node);
            }
            level = longer;
            if level.iter().all(|place| context(place).is_none()) {
                break u32::try_from(start + level.len()).ok()?;
            }
        };
        nodes.push(Node { first: end, ..blank });
        nodes.shrink_to_fit();
        let mut trie = Self { nodes, leaves: level.iter().map(gram).collect() };
        trie.link();
        Some(trie)
    }

    /// Gives each n-gram its suffix, and its score if that was left to backing off.
    fn link(&mut self) {
        for state in 1..self.inner() {
            let context = self.nodes[state];
            for place in self.extensions(state) {
                let Gram { key, score, .. } = self.gram(place);
                if key >> FLAGS != GAP {
                    let (backed_off, shorter) = self.score(context.gram.shorter, key >> FLAGS);
                    let score = if score.is_nan() { context.backoff + backed_off } else { score };
                    *match place.checked_sub(self.inner()) {
                        Some(leaf) => &mut self.leaves[leaf],
                        None => &mut self.nodes[place].gram,
                    } = Gram { key, score, shorter };
                }
            }
        }
    }

    /// The inverse of [`Self::new`].
    pub fn entries(&self, words: usize) -> Vec<Entry> {
        let (mut places, mut entries) = (Vec::from_iter(1..=words), Vec::new());
        while let Some(&place) = places.get(entries.len()) {
            let node = self.nodes.get(place).filter(|node| place < self.inner() && node.marks != 0);
            let context = node.map(|node| {
                let first = places.len();
                places
                    .extend(self.extensions(place).filter(|&at| self.gram(at).key >> FLAGS != GAP));
                places[first..].sort_unstable_by_key(|&at| self.gram(at).key);
                ((places.len() - first) as u32, node.backoff)
            });
            let Gram { key, score, .. } = self.gram(place);
            entries.push(Entry { word: key >> FLAGS, score, context });
        }
        entries
    }

    /// The place of the first leaf.
    #[inline]
    fn inner(&self) -> usize {
        self.nodes.len() - 1
    }

    fn gram(&self, place: usize) -> Gram {
        place.checked_sub(self.inner()).map_or_else(|| self.nodes[place].gram, |at| self.leaves[at])
    }

    #[inline]
    fn extensions(&self, place: usize) -> Range<usize> {
        self.nodes[place].first as usize..self.nodes[place + 1].first as usize
    }

    /// See [`Model::score`].
    #[inline]
    pub fn score(&self, mut state: State, word: WordId) -> (f32, State) {
        let mut backoff = 0.0;
        let place = loop {
            if state == Model::EMPTY {
                break 1 + word as usize;
            }
            let context = &self.nodes[state as usize];
            if context.marks & mark(word) != 0 {
                let Range { start, end } = self.extensions(state as usize);
                if let Some(first) = start.checked_sub(self.inner()) {
                    let leaves = &self.leaves[first..first + end - start];
                    if let Some(at) = find(leaves, word, |leaf| leaf.key) {
                        return (backoff + leaves[at].score, leaves[at].shorter);
                    }
                } else if let Some(at) = find(&self.nodes[start..end], word, |node| node.gram.key) {
                    break start + at;
                }
            }
            backoff += context.backoff;
            state = context.gram.shorter;
        };
        let Node { gram, marks, .. } = &self.nodes[place];
        (backoff + gram.score, if *marks == 0 { gram.shorter } else { place as State })
    }
}
