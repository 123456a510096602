//! Where a user's corpus departs from the model that it was added to.
//!
//! The base model is run on the corpus, and its forms are counted against the right ones. A result
//! is changed only where the base was seen to differ, so a few pairs do no harm.

use super::knowledge::Knowledge;
use crate::text::case::{Shape, raise};
use crate::text::{Alternative, Pair, fold};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// How many corrections the base's opinion is worth.
const BASE: f32 = 0.8;
/// What a correction counts if the base knows that form too, and so chose by context.
const BY_CONTEXT: f32 = 0.3;
/// The share of a source's forms from which the base is taken to know one.
const KNOWN: f32 = 0.02;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Capitals {
    #[default]
    AsInBase,
    AsInSource,
    None,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Conventions {
    /// For a source and the base's form, both folded and with a tab between, the corpus' targets.
    /// An empty source or form stands for any. A source that is new to the base has an empty form.
    targets: BTreeMap<String, BTreeMap<String, f32>>,
    capitals: Capitals,
    /// Whether it writes the letters that the base respells, such as `ß`.
    unrespelled: bool,
}

impl Conventions {
    /// Each case is a pair, and the form that the base gives its source.
    pub fn learn(knowledge: &Knowledge, cases: &[(&Pair, String)]) -> Self {
        let has_capital = |text: &str| text.contains(char::is_uppercase);
        let count = |test: &dyn Fn(&Pair, &str) -> bool| {
            cases.iter().filter(|(pair, base)| test(pair, base)).count()
        };
        let added = count(&|pair, _| has_capital(&pair.target) && !has_capital(&pair.source));
        let refused = count(&|pair, base| has_capital(base) && !has_capital(&pair.target));
        let lowered = count(&|pair, _| has_capital(&pair.source) && !has_capital(&pair.target));
        let kept = count(&|pair, _| has_capital(&pair.source) && has_capital(&pair.target));
        let capitals = match refused > 20 * added + kept.min(1) {
            true if lowered > 20 * kept => Capitals::None,
            true if refused > lowered => Capitals::AsInSource,
            _ => Capitals::AsInBase,
        };
        let original = |form: &str| knowledge.list().map_or(form.into(), |it| it.original(form));
        let respelled = |form: &str| knowledge.list().map_or(form.into(), |it| it.respell(form));
        let unrespelled = count(&|pair, _| respelled(&pair.form) != pair.form)
            > count(&|pair, _| original(&pair.form) != pair.form);
        let mut all = Self { targets: BTreeMap::new(), capitals, unrespelled };

        let mut anywhere = BTreeMap::<String, Vec<&Pair>>::new();
        for &(pair, ref base) in cases {
            let (base, lexicon) =
                (fold(&all.restyle(knowledge, &pair.source, base)), &knowledge.lexicon);
            let known = lexicon.forms(&pair.key).iter().find(|form| form.text == pair.form);
            let is_known = known.is_some_and(|form| form.count >= KNOWN * lexicon.seen(&pair.key));
            let chosen = if lexicon.seen(&pair.key) > 0.0 { base.as_str() } else { "" };
            let targets = all.targets.entry(format!("{}\t{chosen}", pair.key)).or_default();
            *targets.entry(pair.target.clone()).or_default() +=
                if is_known && base != pair.form { BY_CONTEXT } else { 1.0 };
            anywhere.entry(base).or_default().push(pair);
        }
        all.targets.retain(|key, targets| {
            targets.keys().any(|target| key.split_once('\t').is_some_and(|it| it.1 != fold(target)))
        });
        // A form that several sources have, and that the corpus always replaces by the same other.
        for (base, pairs) in anywhere {
            let first = pairs[0];
            if pairs.iter().all(|pair| pair.form == first.form && pair.form != base)
                && pairs.iter().any(|pair| pair.key != first.key)
            {
                all.targets.insert(format!("\t{base}"), [(first.target.clone(), 1.0)].into());
            }
        }
        all
    }

    /// Whether it changes even words that are standard.
    pub fn restyles(&self) -> bool {
        self.unrespelled || self.capitals == Capitals::None
    }

    fn restyle(&self, knowledge: &Knowledge, source: &str, form: &str) -> String {
        let form = match knowledge.list().filter(|_| self.unrespelled) {
            Some(list) => {
                let word = |word: &str| match list.original(&fold(word)) {
                    same if same == fold(word) || Shape::of(word) == Shape::Upper => word.into(),
                    original => raise(&original, Shape::of(word)),
                };
                form.split(' ').map(word).collect::<Vec<_>>().join(" ")
            }
            None => form.into(),
        };
        match self.capitals {
            Capitals::AsInBase => form,
            Capitals::AsInSource if fold(&form) == fold(source) => source.into(),
            Capitals::AsInSource => raise(&fold(&form), Shape::of(source)),
            Capitals::None => fold(&form),
        }
    }

    /// The base's forms of a source, the best first, as the corpus would have them.
    pub fn apply(
        &self,
        knowledge: &Knowledge,
        source: &str,
        mut forms: Vec<Alternative>,
    ) -> Vec<Alternative> {
        forms
            .iter_mut()
            .for_each(|it| it.normalized = self.restyle(knowledge, source, &it.normalized));
        let best = fold(&forms[0].normalized);
        let key = fold(source);
        let names = [format!("{key}	{best}"), format!("{key}	"), format!("	{best}")];
        let Some(targets) = names.iter().find_map(|name| self.targets.get(name)) else {
            return forms;
        };
        let total = BASE + targets.values().sum::<f32>();
        forms.iter_mut().for_each(|form| form.confidence *= BASE / total);
        for (target, count) in targets {
            match forms.iter_mut().find(|form| fold(&form.normalized) == fold(target)) {
                Some(form) => form.confidence += count / total,
                None => {
                    let cased = knowledge.lexicon.recase(source, &key, &fold(target));
                    let cased = if key == source { target.clone() } else { cased };
                    let form = self.restyle(knowledge, source, &cased);
                    forms.push(Alternative::new(form, count / total));
                }
            }
        }
        forms.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        forms
    }
}
