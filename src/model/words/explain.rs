//! Why the full system chose as it did.

use super::Words;
use crate::context::{Evidence, Reading};
use crate::model::Options;
use crate::text::{Category, Segment, fold};
use normwerk_nets::Device;
use serde::Serialize;

#[derive(Serialize)]
pub struct ExplainedForm {
    pub form: String,
    /// In this sentence.
    pub probability: f32,
    pub without_context: f32,
    #[serde(flatten)]
    pub evidence: Evidence,
}

#[derive(Serialize)]
pub struct ExplainedUnit {
    pub source: String,
    pub category: Category,
    pub protected: bool,
    pub candidates: Vec<ExplainedForm>,
}

impl Words {
    /// Each unit's candidates, the best first, or none if the text is in another language.
    pub fn explain(&self, text: &str) -> Option<Vec<ExplainedUnit>> {
        let (segment, proposer) = (Segment::raw(text, 0), self.proposer());
        let all = self.tokens(&segment, &Options::default());
        let proposals = self.propose(&[&all.tokens], &proposer, Device::Cpu);
        let mut at = 0;
        let explain = |readings: Vec<Reading>| {
            let (first, end) = (at, at + readings[0].tokens);
            at = end;
            let unit = self.knowledge.token(&text[all.spans[first].start..all.spans[end - 1].end]);
            let form = |reading: Reading| ExplainedForm {
                form: self.chooser.recase(&proposer, &all.tokens, first, &unit, &reading.form).0,
                probability: reading.probability,
                without_context: reading.prior,
                evidence: reading.evidence,
            };
            ExplainedUnit {
                source: unit.source.into(),
                category: self.knowledge.lexicon.category(&unit.key),
                protected: unit.copied,
                candidates: readings.into_iter().filter(|_| !unit.copied).map(form).collect(),
            }
        };
        Some(
            self.choose(&proposer, &all, &proposals[0], usize::MAX)?
                .into_iter()
                .map(explain)
                .collect(),
        )
    }

    /// For each character of `target` and its end, a network's attention on each of `source`.
    pub fn attention(&self, source: &str, target: &str) -> Option<Vec<Vec<f32>>> {
        self.nets.as_ref()?.ensemble.attention(&fold(source), &fold(target))
    }
}
