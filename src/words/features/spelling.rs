//! How a word is spelled, and how a form differs from it.

use super::registry::{FeatureGroup, FeatureSet};
use crate::text::{difference, hash, mix, prefix, suffix};
use crate::words::knowledge::Sources;

fn letters(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|&byte| byte != b' ')
}

fn sorted(word: &str) -> Vec<u8> {
    let mut bytes = word.as_bytes().to_vec();
    bytes.sort_unstable();
    bytes
}

/// Whether a word is its form with letters left out.
fn abbreviates(key: &str, form: &str) -> bool {
    let mut letters = form.chars();
    key.chars().all(|letter| letters.any(|other| other == letter))
}

fn edits(key: &str, form: &str, facts: &mut Vec<u64>) {
    let pair = |kind: u64, a: &str, b: &str| mix(mix(kind, hash(a)), hash(b));
    let (lost, added) = difference(key, form);
    facts.extend([pair(1, lost, added), pair(2, "", form), pair(3, "", suffix(form, 3))]);
    for length in 1..=3 {
        facts.push(pair(4, suffix(key, length), suffix(form, length)));
        facts.push(pair(5, suffix(key, length), suffix(form, length + 1)));
        facts.push(pair(6, prefix(key, length), prefix(form, length)));
    }
    if key == form {
        let characters: Vec<u64> =
            [0].into_iter().chain(key.chars().map(u64::from)).chain([0]).collect();
        facts.extend(characters.windows(3).map(|run| run.iter().fold(7, |hash, &c| mix(hash, c))));
    }
}

pub struct Spelling;

impl FeatureGroup for Spelling {
    fn register(&self, _: &Sources, set: &mut FeatureSet) {
        let prior = &mut set.prior;
        prior.unit("spelling.length", |word| word.length.ln());
        prior.unit("spelling.familiar", |word| {
            word.sources.knowledge.letters.odds(word.key) / (word.length + 1.0)
        });
        prior.unit("spelling.lengthened", |word| f32::from(word.squeezed[0] != word.key));
        prior.unit("spelling.signs", |word| {
            f32::from(word.key.contains(|c: char| !c.is_alphabetic()))
        });
        prior.option("spelling.copy", |form| f32::from(form.copies()));
        prior.option("spelling.new_copy", |form| f32::from(form.copies() && form.word.seen == 0.0));
        prior.option("spelling.squeezed", |form| {
            f32::from(!form.copies() && form.word.squeezed.iter().any(|short| short == form.text))
        });
        prior.option("spelling.empty", |form| f32::from(form.text.is_empty()));
        prior.option("spelling.distance", |form| form.distance.ln_1p());
        prior.option("spelling.relative_distance", |form| {
            form.distance / form.word.length.max(form.length)
        });
        prior.option("spelling.growth", |form| (form.length - form.word.length).clamp(-4.0, 4.0));
        prior.option("spelling.spaces", |form| {
            form.text.matches(' ').count() as f32 - form.word.key.matches(' ').count() as f32
        });
        prior.option("spelling.respaced", |form| {
            f32::from(!form.copies() && letters(form.text).eq(letters(form.word.key)))
        });
        prior.option("spelling.anagram", |form| {
            let (key, text) = (form.word.key, form.text);
            f32::from(text != key && text.len() == key.len() && sorted(text) == sorted(key))
        });
        prior.option("spelling.abbreviated", |form| {
            f32::from(
                form.text.len() > form.word.key.len() && abbreviates(form.word.key, form.text),
            )
        });
        prior.option("spelling.shortest_part", |form| {
            let shortest = form.text.split(' ').map(str::len).min();
            shortest.filter(|_| form.text.contains(' ')).map_or(0.0, |bytes| (bytes as f32).ln_1p())
        });
        prior.option_facts("spelling.edits", |form, facts| edits(form.word.key, form.text, facts));

        set.context.option("spelling.copy", |it| f32::from(it.candidate.copies));
    }
}
