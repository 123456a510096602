//! Giving a folded form its letter case.

use super::features::{Choice, FeatureSet, Spelling, ToRecase};
use super::rank::Rankers;
use crate::text::case::capitalize;
use crate::text::compose;

/// The head start of the rule's spelling.
const RULE: f32 = 3.0;

/// The spellings of a form, and the choice among them.
pub fn choice(features: &FeatureSet, it: &ToRecase) -> (Vec<String>, Choice) {
    let (lexicon, ToRecase { unit, form, .. }) = (&it.sources.knowledge.lexicon, *it);
    let taught = lexicon.capitals.taught(&unit.key, form);
    let ways = [
        Some(lexicon.recase(&unit.source, &unit.key, form)),
        (form == unit.key).then(|| compose(&unit.source)),
        Some(capitalize(&taught)),
        Some(form.into()),
        Some(taught),
    ];
    let (mut spellings, mut choice) = (Vec::new(), Choice::default());
    features.casing.begin(it, &mut choice);
    for text in ways.into_iter().flatten() {
        if !spellings.contains(&text) {
            let by_rule = spellings.is_empty();
            let spelling = Spelling { text: &text, by_rule };
            features.casing.add(RULE * f32::from(by_rule), &spelling, &mut choice);
            spellings.push(text);
        }
    }
    (spellings, choice)
}

/// The form in its letter case, with the probability of that case.
pub fn recase(rankers: &Rankers, it: &ToRecase) -> (String, f32) {
    let Some(ranker) = &rankers.casing else {
        return (it.sources.knowledge.lexicon.recase(&it.unit.source, &it.unit.key, it.form), 1.0);
    };
    let (spellings, choice) = choice(&rankers.features, it);
    let options = spellings.into_iter().zip(ranker.rank(&choice)).rev();
    let (text, score) = options.max_by(|a, b| a.1.total_cmp(&b.1)).expect("the rule's spelling");
    (text, score.exp())
}
