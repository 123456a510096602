//! The words of a language with their frequencies, letter case and classes.

use super::Orthography;
use super::trie::Trie;
use crate::search::{Symbol, spell, symbols};
use normwerk_lm::{UNKNOWN, WordId};
use serde::{Deserialize, Serialize, Serializer};
use std::collections::BTreeMap;

/// What is known of a folded word.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Listed {
    /// Minus the base-10 logarithm of its probability, in [`Listed::STEP`]s.
    rarity: u8,
    /// The share of its uses that start with a capital, in 255ths.
    capital: u8,
    /// 0 if it has none.
    pub class: u16,
}

impl Listed {
    const STEP: f32 = 0.05;

    pub fn new(probability: f64, capital: f64, class: u16) -> Self {
        let rarity = (-probability.log10() as f32 / Self::STEP).round() as u8;
        Self { rarity, capital: (255.0 * capital).round() as u8, class }
    }

    /// The base-10 logarithm of its probability.
    pub fn score(self) -> f32 {
        -Self::STEP * f32::from(self.rarity)
    }

    pub fn capital(self) -> f32 {
        f32::from(self.capital) / 255.0
    }
}

/// It is stored as its trie, so that half a million words load in a few milliseconds.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Stored")]
pub struct WordList {
    pub(super) trie: Trie,
    /// By id. The first stands for all unknown words.
    entries: Vec<Listed>,
    orthography: Orthography,
    /// For the words that `orthography` has respelled, how the list mostly had them.
    originals: BTreeMap<String, String>,
}

type Stored = (Vec<u32>, Vec<Symbol>, Vec<Listed>, Orthography, BTreeMap<String, String>);

impl Serialize for WordList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.trie.shape(), &self.trie.edges, &self.entries, &self.orthography, &self.originals)
            .serialize(serializer)
    }
}

impl TryFrom<Stored> for WordList {
    type Error = &'static str;

    fn try_from(
        (shape, edges, entries, orthography, originals): Stored,
    ) -> Result<Self, Self::Error> {
        let found = Trie::from_shape(&shape, edges).filter(|(_, words)| words + 1 == entries.len());
        Ok(Self { trie: found.ok_or("a word list is no trie")?.0, entries, orthography, originals })
    }
}

impl WordList {
    /// The fewest letters of a compound's first part, and of its head.
    const SHORTEST: [usize; 2] = [3, 4];
    /// What each further part of a compound costs.
    const JOINT: f32 = -1.0;

    /// `words` are sorted, distinct, and spelled by `orthography`.
    pub fn new(
        words: &[(&str, Listed)],
        orthography: Orthography,
        originals: impl Iterator<Item = String>,
    ) -> Self {
        let originals = originals.map(|word| (orthography.respell(word.clone()), word)).collect();
        let trie = Trie::new(&Vec::from_iter(words.iter().map(|word| word.0).zip(1..)));
        let rarest = words.iter().map(|word| word.1.rarity).max().unwrap_or(0);
        let unknown = Listed { rarity: rarest.saturating_add(10), capital: 0, class: 0 };
        let entries =
            [unknown].into_iter().chain(trie.words().map(|id| words[id as usize - 1].1)).collect();
        Self::try_from((trie.shape(), trie.edges, entries, orthography, originals))
            .expect("just built")
    }

    pub fn len(&self) -> usize {
        self.entries.len() - 1
    }

    pub fn has_classes(&self) -> bool {
        self.entries.iter().any(|entry| entry.class != 0)
    }

    #[inline]
    pub(super) fn score(&self, id: WordId) -> f32 {
        self.entries[id as usize].score()
    }

    /// The score of a word that it lacks.
    pub fn floor(&self) -> f32 {
        self.score(UNKNOWN)
    }

    pub fn get(&self, word: &str) -> Option<Listed> {
        let id = match self.orthography.0.iter().any(|rule| word.contains(rule.0)) {
            true => self.trie.id(symbols(&self.orthography.respell(word.into()))),
            false => self.trie.id(symbols(word)),
        };
        (id != UNKNOWN).then(|| self.entries[id as usize])
    }

    pub fn respell(&self, word: &str) -> String {
        self.orthography.respell(word.into())
    }

    /// A folded word as the list had it before it was respelled, or else with its last part so.
    pub fn original(&self, word: &str) -> String {
        let last =
            if self.get(word).is_some() { 0 } else { word.len().saturating_sub(Self::SHORTEST[1]) };
        let mut cuts = (0..=last).filter_map(|at| word.split_at_checked(at));
        cuts.find_map(|(start, head)| Some(format!("{start}{}", self.originals.get(head)?)))
            .unwrap_or_else(|| word.into())
    }

    /// The best way to read a word as a compound of listed ones: the mean score of its parts, less
    /// for each joint, and its last part. An `s`, an `n` or a hyphen may link the parts.
    pub fn compound(&self, word: &str) -> Option<(f32, Listed)> {
        let letters: Vec<Symbol> = symbols(word).collect();
        // For each place, the sum of the scores of the parts up to there, and their number.
        let mut best: Vec<Option<(f32, f32)>> = vec![None; letters.len() + 1];
        let (mut found, mean) = (None::<(f32, Listed)>, |(sum, parts): (f32, f32)| {
            sum / parts + Self::JOINT * (parts - 1.0)
        });
        *best.first_mut()? = Some((0.0, 0.0));
        for start in 0..letters.len() {
            let Some((sum, parts)) = best[start] else { continue };
            let mut node = 0;
            for end in start + 1..=letters.len() {
                let Some(next) = self.trie.follow(node, letters[end - 1]) else { break };
                node = next;
                let (id, is_head) = (self.trie.word(node), end == letters.len());
                if id == UNKNOWN || end - start < Self::SHORTEST[usize::from(is_head)] {
                    continue;
                }
                // Very frequent short words are seldom parts, so they count no more than others.
                let own = (sum + self.score(id).min(-4.0), parts + 1.0);
                if is_head && start > 0 && found.is_none_or(|found| found.0 < mean(own)) {
                    found = Some((mean(own), self.entries[id as usize]));
                }
                for link in (0..=1).filter(|link| end + link < letters.len()) {
                    let is_link =
                        link == 0 || [b's', b'n', b'-'].map(Symbol::from).contains(&letters[end]);
                    if is_link && best[end + link].is_none_or(|known| mean(known) < mean(own)) {
                        best[end + link] = Some(own);
                    }
                }
            }
        }
        found
    }

    /// What is known of a word, or else of the head of the compound that it is.
    pub fn get_or_head(&self, word: &str) -> Option<Listed> {
        self.get(word).or_else(|| Some(self.compound(word)?.1))
    }

    /// A word's class as a class model's symbol. An unknown word goes by its ending.
    pub fn class_name(&self, word: &str) -> String {
        let word = if word.starts_with(char::is_numeric) && !word.contains(char::is_alphabetic) {
            "1"
        } else {
            word
        };
        match self.get_or_head(word).map_or(0, |listed| listed.class) {
            0 => format!("-{}", crate::text::suffix(word, 1))
                .replace(|c: char| c != '-' && !c.is_alphabetic(), "-"),
            class => class.to_string(),
        }
    }

    /// Every word, in no particular order.
    pub fn words(&self) -> Vec<(String, Listed)> {
        let (mut words, mut open) = (Vec::new(), vec![(0, Vec::new())]);
        while let Some((node, spelling)) = open.pop() {
            let id = self.trie.word(node);
            words.extend((id != UNKNOWN).then(|| (spell(&spelling), self.entries[id as usize])));
            let longer =
                |edge: u32| (edge + 1, [&spelling[..], &[self.trie.edges[edge as usize]]].concat());
            open.extend(self.trie.edges_of(node).rev().map(longer));
        }
        words
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::table;

    #[test]
    fn a_stored_list_finds_its_words_and_their_compounds() {
        let words =
            [("arbeit", 1e-4), ("haus", 1e-3), ("hausen", 1e-6), ("strasse", 1e-4), ("zeit", 1e-3)];
        let words: Vec<_> = words
            .into_iter()
            .zip(1..)
            .map(|((word, share), class)| (word, Listed::new(share, 1.0, class)))
            .collect();
        let list = WordList::new(
            &words,
            Orthography(vec![('ß', "ss".into())]),
            ["straße".into()].into_iter(),
        );
        assert_eq!([list.original("hausstrasse"), list.original("haus")], ["hausstraße", "haus"]);
        let list: WordList = table::decode(&table::encode(&list)).unwrap();
        let found: Vec<_> =
            list.words().into_iter().map(|(word, listed)| (word, listed.class)).collect();
        assert_eq!(
            found,
            Vec::from_iter(words.iter().map(|word| (word.0.to_string(), word.1.class)))
        );
        assert_eq!(list.get("straße").map(Listed::score), Some(-4.0));
        assert!(
            list.get("hau").is_none()
                && list.compound("haus").is_none()
                && list.compound("hausxzeit").is_none()
        );
        assert_eq!(
            ["arbeitszeit", "zeit-haus", "hausarbeitszeit"].map(|word| list.class_name(word)),
            ["5", "2", "5"]
        );
    }
}
