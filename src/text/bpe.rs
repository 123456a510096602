//! Subwords by byte pair encoding (Sennrich et al. 2016). Any text can be encoded, and comes back
//! as it was.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

type Pair = [u32; 2];

/// Symbol 0 is left to the networks, and the bytes follow it.
const FIRST_MERGED: u32 = 257;
/// A longer run of letters or digits is cut, which bounds the time for a word.
const LONGEST_WORD: usize = 24;

/// The merges in the order in which they were learned. Each makes the next symbol.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Vec<Pair>", try_from = "Vec<Pair>")]
pub struct Subwords {
    merged: FxHashMap<Pair, u32>,
    spellings: Vec<Vec<u8>>,
}

/// A word is spelled alike after a space and at the start of a line.
fn spaced(text: &str) -> String {
    format!(" {}", text.replace('\n', "\n "))
}

/// Runs of letters, runs of digits and single other characters, each with one space before it.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let rest = text.strip_prefix(' ').filter(|rest| !rest.is_empty()).unwrap_or(text);
        let first = rest.chars().next()?;
        let alike = |c: &char| {
            first.is_alphabetic() && c.is_alphabetic() || first.is_numeric() && c.is_numeric()
        };
        let run: usize =
            rest.chars().take(LONGEST_WORD).take_while(alike).map(char::len_utf8).sum();
        let word;
        (word, text) = text.split_at(text.len() - rest.len() + run.max(first.len_utf8()));
        Some(word)
    })
}

fn bytes(word: &str) -> Vec<u32> {
    word.bytes().map(|byte| u32::from(byte) + 1).collect()
}

fn pairs(word: &[u32]) -> impl Iterator<Item = Pair> {
    word.windows(2).map(|pair| [pair[0], pair[1]])
}

fn merge(word: &mut Vec<u32>, pair: Pair, symbol: u32) {
    word.dedup_by(|second, first| {
        let found = [*first, *second] == pair;
        if found {
            *first = symbol;
        }
        found
    });
}

impl Subwords {
    /// Merges the most frequent pair until there are `size` symbols, or no pair occurs twice.
    pub fn train<'a>(texts: impl IntoIterator<Item = &'a str>, size: usize) -> Self {
        let texts: Vec<String> = texts.into_iter().map(spaced).collect();
        let mut counts = FxHashMap::<&str, i64>::default();
        texts
            .iter()
            .flat_map(|text| words(text))
            .for_each(|word| *counts.entry(word).or_default() += 1);
        let mut all: Vec<_> =
            counts.into_iter().map(|(word, count)| (bytes(word), count)).collect();
        // Each pair's count, and the words that have had it.
        let mut found = FxHashMap::<Pair, (i64, FxHashSet<usize>)>::default();
        let tally =
            |found: &mut FxHashMap<Pair, (i64, FxHashSet<usize>)>, at, word: &[u32], count| {
                for pair in pairs(word) {
                    let entry = found.entry(pair).or_default();
                    entry.0 += count;
                    entry.1.insert(at);
                }
            };
        all.iter().enumerate().for_each(|(at, (word, count))| tally(&mut found, at, word, *count));
        // No count in the queue is below the true one.
        let mut queue: BinaryHeap<_> =
            found.iter().map(|(&pair, entry)| (entry.0, Reverse(pair))).collect();
        let mut merges = Vec::new();
        while FIRST_MERGED as usize + merges.len() < size
            && let Some((count @ 2.., Reverse(pair))) = queue.pop()
        {
            if found[&pair].0 < count {
                queue.push((found[&pair].0, Reverse(pair)));
                continue;
            }
            let (symbol, mut new) = (FIRST_MERGED + merges.len() as u32, FxHashSet::default());
            for at in found[&pair].1.clone() {
                let (word, count) = &mut all[at];
                tally(&mut found, at, word, -*count);
                merge(word, pair, symbol);
                tally(&mut found, at, word, *count);
                new.extend(pairs(word).filter(|pair| pair.contains(&symbol)));
            }
            queue.extend(new.into_iter().map(|pair| (found[&pair].0, Reverse(pair))));
            merges.push(pair);
        }
        Self::try_from(merges).expect("each merge joins earlier symbols of one word")
    }

    /// All symbols are below this.
    pub fn symbols(&self) -> usize {
        self.spellings.len()
    }

    pub fn encode(&self, text: &str) -> Vec<u32> {
        let encode = |word| {
            let mut word = bytes(word);
            while let Some((symbol, pair)) =
                pairs(&word).filter_map(|pair| Some((*self.merged.get(&pair)?, pair))).min()
            {
                merge(&mut word, pair, symbol);
            }
            word
        };
        words(&spaced(text)).flat_map(encode).collect()
    }

    pub fn decode(&self, symbols: &[u32]) -> String {
        let bytes: Vec<u8> =
            symbols.iter().flat_map(|&symbol| &self.spellings[symbol as usize]).copied().collect();
        String::from_utf8_lossy(bytes.strip_prefix(b" ").unwrap_or(&bytes)).replace("\n ", "\n")
    }
}

impl TryFrom<Vec<Pair>> for Subwords {
    type Error = &'static str;

    fn try_from(merges: Vec<Pair>) -> Result<Self, Self::Error> {
        let mut spellings: Vec<Vec<u8>> =
            [Vec::new()].into_iter().chain((0..=255).map(|byte| vec![byte])).collect();
        for &[first, second] in &merges {
            let parts = spellings.get(first as usize).zip(spellings.get(second as usize));
            let joined = parts.map(|(first, second)| [&first[..], second].concat());
            spellings.push(
                joined
                    .filter(|word| word.len() <= 4 * LONGEST_WORD + 1)
                    .ok_or("a subword is impossible")?,
            );
        }
        Ok(Self { merged: merges.into_iter().zip(FIRST_MERGED..).collect(), spellings })
    }
}

impl From<Subwords> for Vec<Pair> {
    fn from(subwords: Subwords) -> Self {
        let mut merges: Vec<_> = subwords.merged.into_iter().collect();
        merges.sort_unstable_by_key(|merge| merge.1);
        merges.into_iter().map(|merge| merge.0).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn frequent_words_become_one_symbol_and_digits_stay_apart() {
        let subwords = Subwords::train(["RWY09 CLSD", "RWY09\nCLSD", "CLEAR"], 1000);
        let parts =
            subwords.encode("CLSD RWY09 CLX").into_iter().map(|symbol| subwords.decode(&[symbol]));
        assert_eq!(parts.collect::<Vec<_>>(), ["CLSD", "RWY", "09", "CL", "X"]);
        assert_eq!(Subwords::train(["RWY RWY"], 258).symbols(), 258);
    }

    proptest! {
        #[test]
        fn any_text_comes_back(seen in "[AB1é. \n]{0,60}", text in "[AB1é😀. \n]{0,60}") {
            let subwords = Subwords::try_from(Vec::from(Subwords::train([&*seen], 300))).unwrap();
            prop_assert_eq!(subwords.decode(&subwords.encode(&text)), text);
        }
    }
}
