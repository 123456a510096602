//! Known sources that are spelled much like a new one.
//!
//! Two words are neighbours if their skeletons (no accents, no repeated letters) are the same once
//! at most one letter is left out of each.

use super::{Form, Lexicon};
use crate::text::edit_distance;
use crate::text::{LONGEST_WORD, hash, mix};
use rustc_hash::FxHashMap;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// A form that close spellings have.
#[derive(Clone, Debug)]
pub struct Neighbour<'a> {
    pub form: &'a str,
    /// To the closest source with that form: the mean of the edit distances between the words and
    /// between their skeletons.
    pub distance: f32,
    /// The sum over all such sources of the form's share, less for each edit.
    pub support: f32,
}

#[derive(Debug)]
pub struct Neighbours {
    /// Each with its skeleton.
    sources: Vec<(String, String)>,
    /// Sorted signatures, each with a source's number.
    signatures: Vec<(u32, u32)>,
    sources_of: FxHashMap<u64, u32>,
}

/// A word without accents, signs and repeated letters.
pub fn skeleton(word: &str) -> String {
    let mut letters: Vec<char> =
        word.nfkd().filter(|&c| c.is_alphanumeric() && !is_combining_mark(c)).collect();
    letters.dedup();
    letters.into_iter().collect()
}

/// The hashes of a skeleton and, unless it is very short, of each way to leave out a letter.
fn signatures(skeleton: &str) -> impl Iterator<Item = u32> {
    let length = skeleton.chars().count();
    let first = if length < 3 { length } else { 0 };
    (first..=length).filter(move |_| length > 0).map(|skipped| {
        skeleton
            .chars()
            .enumerate()
            .filter(|(at, _)| *at != skipped)
            .fold(0, |hash, (_, c)| mix(hash, c.into())) as u32
    })
}

impl Neighbours {
    pub fn new(entries: &[(&str, &[Form])]) -> Self {
        let mut index =
            Self { sources: Vec::new(), signatures: Vec::new(), sources_of: FxHashMap::default() };
        for (key, forms) in entries.iter().filter(|entry| entry.0.chars().count() <= LONGEST_WORD) {
            let (skeleton, number) = (skeleton(key), index.sources.len() as u32);
            index.signatures.extend(signatures(&skeleton).map(|signature| (signature, number)));
            index.sources.push((key.to_string(), skeleton));
            forms
                .iter()
                .for_each(|form| *index.sources_of.entry(hash(&form.text)).or_default() += 1);
        }
        index.signatures.sort_unstable();
        index
    }

    pub fn sources_of(&self, form: &str) -> u32 {
        self.sources_of.get(&hash(form)).copied().unwrap_or(0)
    }

    pub fn find<'a>(&self, key: &str, lexicon: &'a Lexicon) -> Vec<Neighbour<'a>> {
        let own = skeleton(key);
        let sharing = |signature| {
            let first = self.signatures.partition_point(|entry| entry.0 < signature);
            self.signatures[first..]
                .iter()
                .take_while(move |entry| entry.0 == signature)
                .map(|entry| entry.1)
        };
        let mut numbers: Vec<u32> = signatures(&own).flat_map(sharing).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let mut found: Vec<Neighbour> = Vec::new();
        for (source, skeleton) in numbers
            .iter()
            .map(|&number| &self.sources[number as usize])
            .filter(|source| source.0 != key)
        {
            let distance =
                (edit_distance(key, source).min(3) + edit_distance(&own, skeleton)) as f32 / 2.0;
            let forms = lexicon.forms(source);
            let total: f32 = forms.iter().map(|form| form.count).sum();
            for form in
                forms.iter().filter(|form| form.count >= 0.05 * total && !form.text.is_empty())
            {
                let support = form.count / total * (-2.0 * distance).exp();
                match found.iter_mut().find(|known| known.form == form.text) {
                    Some(known) => {
                        (known.distance, known.support) =
                            (known.distance.min(distance), known.support + support)
                    }
                    None => found.push(Neighbour { form: &form.text, distance, support }),
                }
            }
        }
        found.sort_by(|a, b| b.support.total_cmp(&a.support));
        found
    }
}
