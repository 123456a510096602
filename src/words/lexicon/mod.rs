//! What the training data says about whole words: their forms with counts, their letter case, and
//! which known words are spelled much like a new one.

mod capitals;
mod neighbours;

pub use capitals::{Capitals, Standard};
pub use neighbours::{Neighbour, skeleton};

use crate::text::case::{Shape, raise};
use crate::text::tokenize::is_protected;
use crate::text::{Category, LONGEST_MERGE, LONGEST_WORD, Sentence, compose, fold};
use neighbours::Neighbours;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

/// One folded normalization of a source.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Form {
    pub text: String,
    pub count: f32,
}

/// Folded sources with their forms.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Lexicon {
    /// The most frequent form first; of equals, the one seen first.
    forms: FxHashMap<String, Vec<Form>>,
    /// How often the tokens of a source with several were units of their own.
    apart: FxHashMap<String, f32>,
    /// The most frequent target of each source as it was typed, where folding would give another.
    exact: FxHashMap<String, String>,
    pub capitals: Capitals,
    #[serde(skip)]
    neighbours: OnceLock<Neighbours>,
    #[serde(skip)]
    total: OnceLock<f32>,
}

/// Adds to the count of a form, in the order of first appearance.
fn tally(forms: &mut Vec<Form>, text: &str, count: f32) {
    match forms.iter_mut().find(|form| form.text == text) {
        Some(form) => form.count += count,
        None => forms.push(Form { text: text.into(), count }),
    }
}

fn tabulate<'a>(
    rows: impl Iterator<Item = (&'a str, &'a str, f32)>,
) -> FxHashMap<&'a str, Vec<Form>> {
    let mut table = FxHashMap::<&str, Vec<Form>>::default();
    rows.for_each(|(key, text, count)| tally(table.entry(key).or_default(), text, count));
    table.values_mut().for_each(|forms| forms.sort_by(|a, b| b.count.total_cmp(&a.count)));
    table
}

impl Lexicon {
    pub fn train(sentences: &[&Sentence]) -> Self {
        Self::train_with(sentences, &Standard::default())
    }

    pub fn train_with(sentences: &[&Sentence], standard: &Standard) -> Self {
        let pairs = || sentences.iter().flat_map(|s| s.pairs.iter().map(|pair| (pair, s.weight)));
        let forms =
            tabulate(pairs().map(|(pair, weight)| (pair.key.as_str(), pair.form.as_str(), weight)));
        let mut lexicon = Self {
            apart: forms
                .keys()
                .filter(|key| key.contains(' '))
                .map(|&key| (key.into(), 0.0))
                .collect(),
            forms: forms.into_iter().map(|(key, forms)| (key.into(), forms)).collect(),
            capitals: Capitals::train(sentences, standard),
            ..Self::default()
        };
        for sentence in sentences.iter().filter(|_| !lexicon.apart.is_empty()).collect::<Vec<_>>() {
            for run in (2..=LONGEST_MERGE).flat_map(|length| sentence.pairs.windows(length)) {
                let key = run.iter().map(|pair| pair.key.as_str()).collect::<Vec<_>>().join(" ");
                lexicon.apart.entry(key).and_modify(|count| *count += sentence.weight);
            }
        }
        let exact = tabulate(
            pairs().map(|(pair, weight)| (pair.source.as_str(), pair.target.as_str(), weight)),
        );
        let exact = exact
            .into_iter()
            .filter(|(source, targets)| lexicon.most_frequent(source) != targets[0].text);
        lexicon.exact = exact
            .map(|(source, mut targets)| (source.into(), targets.swap_remove(0).text))
            .collect();
        lexicon
    }

    /// Adds another's counts for the sources that it has seen at most `rare` times.
    pub fn absorb(&mut self, other: Self, weight: f32, rare: f32) {
        for (key, forms) in other.forms {
            if self.seen(&key) > rare {
                continue;
            }
            self.apart.extend(other.apart.get(&key).map(|count| (key.clone(), weight * count)));
            let own = self.forms.entry(key).or_default();
            forms.iter().for_each(|form| tally(own, &form.text, weight * form.count));
            own.sort_by(|a, b| b.count.total_cmp(&a.count));
        }
        self.capitals.absorb(other.capitals, weight);
        (self.neighbours, self.total) = Default::default();
    }

    pub fn forms(&self, key: &str) -> &[Form] {
        self.forms.get(key).map_or(&[], Vec::as_slice)
    }

    /// All sources with their forms, sorted.
    pub fn entries(&self) -> Vec<(&str, &[Form])> {
        let mut entries: Vec<_> =
            self.forms.iter().map(|(key, forms)| (key.as_str(), forms.as_slice())).collect();
        entries.sort_unstable_by_key(|entry| entry.0);
        entries
    }

    /// How often a source was seen.
    pub fn seen(&self, key: &str) -> f32 {
        self.forms(key).iter().map(|form| form.count).sum()
    }

    /// How many units were seen.
    pub fn total(&self) -> f32 {
        // Summed as integers, since the order of a map is no part of the model.
        let hundredths =
            || self.forms.values().flatten().map(|form| (100.0 * form.count) as u64).sum::<u64>();
        *self.total.get_or_init(|| hundredths() as f32 / 100.0)
    }

    /// Whether a source that was typed just so was kept, against the rule for its folded form.
    pub fn keeps(&self, source: &str) -> bool {
        self.exact.get(source).is_some_and(|target| target == source)
    }

    /// Its sizes, as a JSON object.
    pub fn facts(&self) -> serde_json::Value {
        serde_json::json!({
            "sources": self.forms.len(),
            "ambiguous_sources": self.forms.values().filter(|forms| forms.len() > 1).count(),
            "pairs": self.forms.values().map(Vec::len).sum::<usize>(),
        })
    }

    pub fn category(&self, key: &str) -> Category {
        match self.forms(key).len() {
            0 => Category::New,
            1 => Category::Unique,
            _ => Category::Ambiguous,
        }
    }

    pub fn has_merges(&self) -> bool {
        !self.apart.is_empty()
    }

    pub fn seen_apart(&self, key: &str) -> f32 {
        self.apart.get(key).copied().unwrap_or(0.0)
    }

    /// A folded form in the case that the targets teach, and with the capitals of its source.
    pub fn recase(&self, source: &str, key: &str, form: &str) -> String {
        match Shape::of(source) {
            Shape::Mixed if form == key => compose(source),
            shape => raise(&self.capitals.taught(key, form), shape),
        }
    }

    /// The baseline: the most frequent form, else a copy.
    pub fn most_frequent(&self, source: &str) -> String {
        let (source, key) = (compose(source), fold(source));
        match (self.exact.get(&source), self.forms(&key).first()) {
            (Some(target), _) => target.clone(),
            (None, Some(form)) => self.recase(&source, &key, &form.text),
            (None, None) => source,
        }
    }

    /// The distinct pairs that character models learn from, sorted, with each count raised to the
    /// power of `damping`.
    pub fn spellings(&self, damping: f32, protect: bool) -> Vec<(&str, &str, f32)> {
        let fits = |text: &str| (1..=LONGEST_WORD).contains(&text.chars().count());
        let pairs = self
            .entries()
            .into_iter()
            .flat_map(|(key, forms)| forms.iter().map(move |form| (key, form)));
        let pairs = pairs.filter(|(key, form)| {
            fits(key) && fits(&form.text) && !(protect && *key == form.text && is_protected(key))
        });
        pairs
            .map(|(key, form)| (key, form.text.as_str(), form.count.powf(damping).min(form.count)))
            .collect()
    }

    fn index(&self) -> &Neighbours {
        self.neighbours.get_or_init(|| Neighbours::new(&self.entries()))
    }

    /// The forms of known sources that are spelled much like `key`, the closest first.
    pub fn neighbours(&self, key: &str) -> Vec<Neighbour<'_>> {
        self.index().find(key, self)
    }

    /// The number of sources that have this form.
    pub fn sources_of(&self, form: &str) -> u32 {
        self.index().sources_of(form)
    }
}
