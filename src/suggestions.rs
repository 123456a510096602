//! Suggestions for an annotation tool, which follow what its annotators have accepted.

use crate::Result;
use crate::engine::{Options, Overrides};
use crate::normalizer::Normalizer;
use crate::text::{Normalized, NormalizedUnit, Segment, Unit, align::align, compose, covers, fold};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// The model's forms among which an accepted one is looked for.
const FORMS: usize = 8;

/// What an annotation may cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Anchoring {
    /// One token. A form for several stands on the first.
    SingleToken,
    /// One or more tokens.
    Tokens,
    /// A whole segment.
    Sentence,
}

/// A form for some of a segment's text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suggestion {
    /// Bytes of the text.
    pub span: Range<usize>,
    /// The form.
    pub form: String,
    /// Its probability.
    pub score: f32,
}

/// What annotators accepted. A source that always got the same form keeps it, and among several
/// accepted forms the model chooses in context.
#[derive(Clone, Debug, Default)]
pub struct AcceptedForms {
    /// The sources that always got the same form.
    overrides: Arc<Overrides>,
    /// The forms of each other folded source, the most frequent first.
    choices: FxHashMap<String, Vec<String>>,
}

impl AcceptedForms {
    /// Takes sources with the forms that were accepted for them. `sentences` says that each is a
    /// whole sentence, whose words are still to be aligned.
    pub fn new(accepted: impl IntoIterator<Item = (String, String)>, sentences: bool) -> Self {
        let units = |(text, form): (String, String)| {
            let units = if sentences {
                align(&text, &form)
            } else {
                vec![Unit::new(0..text.len(), Some(form))]
            };
            units
                .into_iter()
                .map(move |unit| (compose(&text[unit.span]), unit.gold.unwrap_or_default()))
        };
        let pairs: Vec<_> =
            accepted.into_iter().flat_map(units).filter(|pair| !pair.0.is_empty()).collect();
        let mut counts = FxHashMap::<String, IndexMap<String, (&str, usize)>>::default();
        for (source, form) in &pairs {
            counts.entry(fold(source)).or_default().entry(fold(form)).or_insert((form, 0)).1 += 1;
        }
        let ranked = |(source, mut forms): (String, IndexMap<String, (&str, usize)>)| {
            forms.sort_by(|_, a, _, b| b.1.cmp(&a.1));
            (source, forms.values().map(|form| form.0.into()).collect())
        };
        let choices: FxHashMap<_, _> =
            counts.into_iter().filter(|(_, forms)| forms.len() > 1).map(ranked).collect();
        let mut overrides = Overrides::default();
        for (source, form) in pairs.iter().filter(|pair| !choices.contains_key(&fold(&pair.0))) {
            overrides.insert(source, form);
        }
        Self { overrides: overrides.into(), choices }
    }

    /// Of several accepted forms, the model's best in this context, or else the most frequent.
    fn choose<'a>(&'a self, unit: &'a NormalizedUnit) -> (&'a str, f32) {
        let Some(accepted) = self.choices.get(&fold(&unit.source)) else {
            return (&unit.normalized, unit.confidence);
        };
        let others = unit.alternatives.iter().map(|it| (it.normalized.as_str(), it.confidence));
        let mut forms = [(unit.normalized.as_str(), unit.confidence)].into_iter().chain(others);
        forms
            .find(|form| accepted.iter().any(|known| fold(known) == fold(form.0)))
            .unwrap_or((&accepted[0], 1.0 / accepted.len() as f32))
    }

    /// For each segment, what to suggest.
    pub fn suggest(
        &self,
        model: &Normalizer,
        segments: &[Segment],
        anchoring: Anchoring,
    ) -> Result<Vec<Vec<Suggestion>>> {
        let options =
            Options { nbest: FORMS, overrides: self.overrides.clone(), ..Options::default() };
        let results = model.normalize_segments(segments, &options)?;
        Ok(results.iter().map(|result| self.suggestions(result, anchoring)).collect())
    }

    fn suggestions(&self, result: &Normalized, anchoring: Anchoring) -> Vec<Suggestion> {
        let text = &result.text;
        if anchoring == Anchoring::Sentence {
            let score = result.units.iter().map(|unit| unit.confidence).product();
            return vec![Suggestion {
                span: 0..text.len(),
                form: result.normalized.clone(),
                score,
            }];
        }
        let mut suggestions: Vec<Suggestion> = Vec::new();
        for (unit, span) in result.units.iter().zip(result.spans()) {
            let (form, score) = self.choose(unit);
            if form.is_empty() {
                // A token that belongs to the one before.
                if let Some(Suggestion { span: before, form: whole, .. }) = suggestions.last_mut()
                    && anchoring == Anchoring::Tokens
                    && text[before.end..span.start].trim().is_empty()
                    && covers(&text[before.clone()].replace(' ', ""), whole, &unit.source)
                {
                    before.end = span.end;
                }
            } else if form != unit.source || form.contains(char::is_alphabetic) {
                suggestions.push(Suggestion { span, form: form.into(), score });
            }
        }
        suggestions
    }
}
