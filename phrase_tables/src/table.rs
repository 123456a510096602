//! The table: an `fst` map from source phrases into an array of targets.

use crate::{Symbol, symbols};
use fst::raw::{Fst, Output};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use std::ops::Range;

/// Keys are UTF-8, and the edges are two bytes that UTF-8 never uses.
pub(crate) const START_BYTE: u8 = 0xfe;
pub(crate) const END_BYTE: u8 = 0xff;
/// Log-probabilities are rounded to this step, so that a stored one takes two bytes.
const STEP: f32 = -1.0 / 1024.0;

fn push_key(key: &mut Vec<u8>, symbol: Symbol) {
    match symbol {
        Symbol::Start => key.push(START_BYTE),
        Symbol::Character(c) => key.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        Symbol::End => key.push(END_BYTE),
    }
}

/// A word to look up. Place 0 is its start, its characters follow, and its end has the last place.
#[derive(Clone, Debug)]
pub struct Word {
    key: Vec<u8>,
    /// Where each place starts in the key, and the key's length.
    bounds: Vec<usize>,
}

impl Word {
    /// Prepares a word.
    pub fn new(word: &str) -> Self {
        let (mut key, mut bounds) = (Vec::new(), vec![0]);
        for symbol in symbols(word) {
            push_key(&mut key, symbol);
            bounds.push(key.len());
        }
        Self { key, bounds }
    }

    /// The number of characters, plus two.
    pub fn places(&self) -> usize {
        self.bounds.len() - 1
    }
}

/// One target of a source phrase.
#[derive(Clone, Debug)]
pub struct Phrase {
    target: Range<u32>,
    steps: [u16; 4],
}

impl Phrase {
    /// Natural logarithms, in Moses' order: the inverse phrase probability and lexical weight,
    /// then the direct ones.
    #[inline]
    pub fn scores(&self) -> [f32; 4] {
        self.steps.map(|steps| f32::from(steps) * STEP)
    }
}

/// An immutable phrase table.
#[derive(Clone)]
pub struct Table {
    /// Gives each source phrase's number.
    pub(crate) sources: Fst<Vec<u8>>,
    /// Where each source's phrases start, and their total.
    bounds: Vec<u32>,
    phrases: Vec<Phrase>,
    characters: Vec<char>,
}

/// A target and its scores in steps.
type Stored = (String, [u16; 4]);

#[derive(Default)]
pub(crate) struct TableBuilder(Vec<(Vec<u8>, Stored)>);

impl TableBuilder {
    pub fn add(
        &mut self,
        source: impl Iterator<Item = Symbol>,
        target: impl Iterator<Item = Symbol>,
        probabilities: [f32; 4],
    ) {
        let mut key = Vec::new();
        source.for_each(|symbol| push_key(&mut key, symbol));
        // A target's edges are those of its source.
        let target = target
            .filter_map(|symbol| if let Symbol::Character(c) = symbol { Some(c) } else { None });
        self.0
            .push((key, (target.collect(), probabilities.map(|p| (p.ln() / STEP).round() as u16))));
    }

    /// Keeps the `limit` most probable targets of each source.
    pub fn finish(mut self, limit: usize) -> Table {
        self.0.sort_unstable_by(|(a, x), (b, y)| (a, x.1[2], x).cmp(&(b, y.1[2], y)));
        let groups = || self.0.chunk_by(|a, b| a.0 == b.0);
        let sources =
            Fst::from_iter_map(groups().map(|group| &group[0].0).zip(0..)).expect("sorted keys");
        Table::assemble(
            sources,
            groups().map(|group| group.iter().take(limit).map(|phrase| &phrase.1)),
        )
    }
}

impl Table {
    fn assemble<'a>(
        sources: Fst<Vec<u8>>,
        groups: impl Iterator<Item = impl Iterator<Item = &'a Stored>>,
    ) -> Self {
        let mut table =
            Self { sources, bounds: vec![0], phrases: Vec::new(), characters: Vec::new() };
        for group in groups {
            for (target, steps) in group {
                let start = table.characters.len() as u32;
                table.characters.extend(target.chars());
                table
                    .phrases
                    .push(Phrase { target: start..table.characters.len() as u32, steps: *steps });
            }
            table.bounds.push(table.phrases.len() as u32);
        }
        table
    }

    /// The number of phrase pairs.
    pub fn phrases(&self) -> usize {
        self.phrases.len()
    }

    pub(crate) fn group(&self, source: u64) -> &[Phrase] {
        match self.bounds.get(source as usize..) {
            Some(&[start, end, ..]) => &self.phrases[start as usize..end as usize],
            _ => &[],
        }
    }

    /// What a phrase of this table writes.
    #[inline]
    pub fn target(&self, phrase: &Phrase) -> &[char] {
        &self.characters[phrase.target.start as usize..phrase.target.end as usize]
    }

    /// All source phrases that start at a place, the shortest first: the place after each, and its
    /// targets, the most probable first.
    pub fn matches<'a>(
        &'a self,
        word: &Word,
        start: usize,
    ) -> impl Iterator<Item = (usize, &'a [Phrase])> {
        let walk = word.bounds[start..].windows(2).scan(
            (self.sources.root(), Output::zero()),
            |(node, output), bounds| {
                for &byte in &word.key[bounds[0]..bounds[1]] {
                    let transition = node.transition(node.find_input(byte)?);
                    (*node, *output) =
                        (self.sources.node(transition.addr), output.cat(transition.out));
                }
                Some(node.is_final().then(|| self.group(output.cat(node.final_output()).value())))
            },
        );
        (start + 1..).zip(walk).filter_map(|(end, phrases)| Some((end, phrases?)))
    }
}

/// The map, the number of each source's phrases, each phrase's length and scores, and all targets.
type Flat = (Vec<u8>, Vec<u32>, Vec<(u32, [u16; 4])>, String);

/// The stretches of these lengths, one after another, if they fill `total`.
fn stretches(lengths: impl Iterator<Item = u32>, total: usize) -> Option<Vec<u32>> {
    let mut bounds = vec![0u32];
    for length in lengths {
        bounds.push(bounds[bounds.len() - 1].checked_add(length)?);
    }
    (bounds[bounds.len() - 1] as usize == total).then_some(bounds)
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let flat: Flat = (
            self.sources.to_vec(),
            self.bounds.windows(2).map(|bounds| bounds[1] - bounds[0]).collect(),
            self.phrases.iter().map(|phrase| (phrase.target.len() as u32, phrase.steps)).collect(),
            self.characters.iter().collect(),
        );
        flat.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (bytes, counts, phrases, characters) = Flat::deserialize(deserializer)?;
        let sources =
            Fst::new(bytes).and_then(|fst| fst.verify().map(|()| fst)).map_err(D::Error::custom)?;
        let characters: Vec<char> = characters.chars().collect();
        let bounds = stretches(counts.into_iter(), phrases.len());
        let targets = stretches(phrases.iter().map(|phrase| phrase.0), characters.len());
        let (bounds, targets) =
            bounds.zip(targets).ok_or_else(|| D::Error::custom("phrases that don't add up"))?;
        let phrases = phrases
            .iter()
            .zip(targets.windows(2))
            .map(|(&(_, steps), target)| Phrase { target: target[0]..target[1], steps });
        Ok(Self { sources, bounds, phrases: phrases.collect(), characters })
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Table of {} phrases", self.phrases())
    }
}
