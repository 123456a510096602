//! Other inflected forms of a word's likeliest stems, as the word list has them.

use super::word::{Proposer, Word};
use crate::text::spelling::is_vowel;

const MOST: usize = 6;
/// A word that was seen more often has shown its forms.
const SELDOM: f32 = 12.0;

pub struct Inflections;

impl Proposer for Inflections {
    fn name(&self) -> &'static str {
        "inflections"
    }

    fn propose(&self, word: &Word) -> Vec<String> {
        let Some(list) = word.sources.list.filter(|_| word.seen <= SELDOM) else {
            return Vec::new();
        };
        let Some(words) = word.sources.vocabularies().find(|words| words.is_list()) else {
            return Vec::new();
        };
        let known = word.known.iter().take(1).map(|form| form.text.as_str());
        let likely = known.chain(word.decoded().iter().take(2).map(|output| output.0.as_str()));
        let likely = likely.filter(|form| form.chars().count() >= 4 && !form.contains(' '));
        let mut forms: Vec<(f32, String)> = Vec::new();
        for form in likely {
            // The stem is the form without its last vowel and the consonant after that.
            let cut = form.char_indices().rev().take(2).find(|letter| is_vowel(letter.1));
            let stem = &form[..cut.map_or(form.len(), |letter| letter.0)];
            for ending in words.endings(stem, 2).into_iter().chain([String::new()]) {
                let text = format!("{stem}{ending}");
                forms.extend(
                    list.get(&text)
                        .filter(|_| words.has(&text))
                        .map(|listed| (listed.score(), text)),
                );
            }
        }
        forms.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        forms.dedup_by(|a, b| a.1 == b.1);
        forms.into_iter().take(MOST).map(|form| form.1).collect()
    }
}
