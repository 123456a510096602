//! Why the system `full` chose as it did.

use super::features::ToRecase;
use super::model::WordModel;
use super::propose::Evidence;
use super::rank::context::Scored;
use super::restore::recase;
use super::tokens::Tokens;
use crate::engine::Options;
use crate::text::grid::grid;
use crate::text::{Category, Segment};
use normwerk_nets::Device;
use serde::Serialize;
use std::fmt;

/// A form that was considered.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ExplainedForm {
    /// Empty if it drops the unit.
    pub form: String,
    /// Its probability in this sentence.
    pub probability: f32,
    /// Its probability before the sentence was looked at.
    pub without_context: f32,
    /// What each knowledge source said.
    #[serde(flatten)]
    pub evidence: Evidence,
}

/// A unit with its forms.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ExplainedUnit {
    /// As it stands in the text.
    pub source: String,
    /// How it stands to the training data.
    pub category: Category,
    /// Whether it is copied, and so has no candidates.
    pub protected: bool,
    /// The most probable first.
    pub candidates: Vec<ExplainedForm>,
}

/// Each unit's candidates, with what spoke for them. It prints as a table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The text as it was given.
    pub text: String,
    /// Whether it is passed through as another language. It then has no units.
    pub foreign: bool,
    /// In order.
    pub units: Vec<ExplainedUnit>,
}

impl WordModel {
    pub fn explain(&self, text: &str) -> Explanation {
        let (segment, sources) = (Segment::raw(text, 0), &self.sources());
        let mut all = Tokens::new(&segment, &self.knowledge, &Options::default());
        let mut proposals =
            self.propose(sources, std::slice::from_ref(&all), Device::Cpu).remove(0);
        let (foreign, all) = (self.keep_still(sources, &mut all, &mut proposals), &all);
        let mut end = 0;
        let explain = |forms: Vec<Scored>| {
            let at = end;
            end += forms[0].tokens;
            let unit = if end - at == 1 {
                all.tokens[at].clone()
            } else {
                self.knowledge.token(all.source(at..end))
            };
            let form = |scored: Scored| {
                let (tokens, form) = (&all.tokens[..], scored.form.as_str());
                let cased = ToRecase { sources, tokens, at, unit: &unit, form, typed: true };
                ExplainedForm {
                    form: recase(&self.rankers, &cased).0,
                    probability: scored.probability,
                    without_context: scored.prior,
                    evidence: scored.evidence,
                }
            };
            ExplainedUnit {
                source: all.source(at..end).into(),
                category: self.knowledge.lexicon.category(&unit.key),
                protected: unit.copied,
                candidates: forms.into_iter().filter(|_| !unit.copied).map(form).collect(),
            }
        };
        let chosen = self.choose(sources, all, &proposals, usize::MAX).into_iter();
        let units = chosen.filter(|_| !foreign).map(explain).collect();
        Explanation { text: text.into(), foreign, units }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.foreign {
            return writeln!(
                formatter,
                "This seems to be in another language, and is passed through."
            );
        }
        let header = "unit category form context alone lexicon neighbours csmt neural word";
        let mut rows = vec![header.split(' ').map(String::from).collect()];
        let score = |score: Option<f32>| score.map_or("-".into(), |score| format!("{score:.2}"));
        for ExplainedUnit { source, category, protected, candidates } in &self.units {
            if *protected {
                rows.push(vec![source.clone(), "protected".into(), source.clone()]);
            }
            let mut row = vec![source.clone(), format!("{category:?}")];
            for ExplainedForm { form, probability, without_context, evidence } in candidates {
                row.extend([
                    if form.is_empty() { "(dropped)".into() } else { form.clone() },
                    format!("{probability:.3}"),
                    format!("{without_context:.3}"),
                    format!("{:.0}", evidence.lexicon.ceil()),
                    format!("{:.2}", evidence.neighbours),
                    score(evidence.csmt),
                    score(evidence.neural),
                    if evidence.vocabulary { "yes" } else { "no" }.into(),
                ]);
                rows.push(std::mem::replace(&mut row, vec![String::new(); 2]));
            }
        }
        formatter.write_str(&grid(&rows, 3))
    }
}
