//! The letter case that the training targets teach.

use super::{Form, tally};
use crate::search::language_model::WordList;
use crate::text::case::{Shape, capitalize, ends_sentence};
use crate::text::{Sentence, fold};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// How much a word counts at the start of a sentence, and outside the corpus.
const WEAK: f32 = 0.3;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Capitals {
    /// The spellings of each folded word, the most frequent first. Empty if no target has a capital.
    words: FxHashMap<String, Vec<Form>>,
    /// For a source and a form with a tab between, its case where the words alone would give another.
    units: FxHashMap<String, String>,
    /// Tells the case of the other words. The model stores it among its language models.
    #[serde(skip)]
    pub list: Option<Arc<WordList>>,
}

/// What other files say of the standard language's letter case.
#[derive(Default)]
pub struct Standard {
    /// Words as they are written where their case is their own.
    pub written: Vec<String>,
    pub list: Option<Arc<WordList>>,
}

impl Capitals {
    pub fn train(sentences: &[&Sentence], standard: &Standard) -> Self {
        let mut capitals = Self { list: standard.list.clone(), ..Self::default() };
        if sentences.iter().flat_map(|s| &s.pairs).all(|pair| pair.target == pair.form) {
            return capitals;
        }
        let mut units = FxHashMap::<(&str, &str), Vec<Form>>::default();
        for sentence in sentences {
            for (at, pair) in sentence.pairs.iter().enumerate() {
                let opens = at == 0 || ends_sentence(&sentence.pairs[at - 1].source);
                let weight = sentence.weight * if opens { WEAK } else { 1.0 };
                // A capital that merely follows the source's teaches nothing.
                let skipped = match (Shape::of(&pair.source), Shape::of(&pair.target)) {
                    (Shape::Upper, Shape::Upper) => usize::MAX,
                    (Shape::Title | Shape::Upper, _)
                        if opens && pair.target.starts_with(char::is_uppercase) =>
                    {
                        1
                    }
                    _ => 0,
                };
                for word in pair
                    .target
                    .split(' ')
                    .skip(skipped)
                    .filter(|word| word.contains(char::is_alphabetic))
                {
                    tally(capitals.words.entry(fold(word)).or_default(), word, weight);
                }
                if skipped == 0 && !opens {
                    tally(units.entry((&pair.key, &pair.form)).or_default(), &pair.target, weight);
                }
            }
        }
        for word in &standard.written {
            tally(capitals.words.entry(fold(word)).or_default(), word, WEAK);
        }
        capitals
            .words
            .values_mut()
            .chain(units.values_mut())
            .for_each(|forms| forms.sort_by(|a, b| b.count.total_cmp(&a.count)));
        let units = units
            .into_iter()
            .filter(|((key, form), targets)| capitals.taught(key, form) != targets[0].text);
        capitals.units = units
            .map(|((key, form), mut targets)| {
                (format!("{key}\t{form}"), targets.swap_remove(0).text)
            })
            .collect();
        capitals
    }

    /// Adds another's counts.
    pub fn absorb(&mut self, other: Self, weight: f32) {
        for (word, spellings) in other.words {
            let own = self.words.entry(word).or_default();
            spellings.iter().for_each(|it| tally(own, &it.text, weight * it.count));
            own.sort_by(|a, b| b.count.total_cmp(&a.count));
        }
        self.units.extend(other.units);
    }

    /// The ways in which a folded word was written.
    pub fn spellings(&self, word: &str) -> &[Form] {
        self.words.get(word).map_or(&[], Vec::as_slice)
    }

    /// A source's folded form in its usual case.
    pub fn taught(&self, key: &str, form: &str) -> String {
        if self.words.is_empty() {
            return form.into();
        }
        self.units.get(&format!("{key}\t{form}")).cloned().unwrap_or_else(|| {
            let usual = |word: &str| match self.spellings(word).first() {
                Some(usual) => usual.text.clone(),
                None if self
                    .list
                    .as_ref()
                    .and_then(|list| list.get_or_head(word))
                    .is_some_and(|it| it.capital() > 0.6) =>
                {
                    word.split('-').map(capitalize).collect::<Vec<_>>().join("-")
                }
                None => word.into(),
            };
            form.split(' ').map(usual).collect::<Vec<_>>().join(" ")
        })
    }
}
