//! The system `full`: propose, choose in context, and restore the letter case.

use super::features::ToRecase;
use super::foreign::familiarity;
use super::knowledge::{Sources, Token};
use super::lattice::Lattice;
use super::model::WordModel;
use super::propose::Proposals;
use super::rank::context::{self, Scored};
use super::rank::prior;
use super::restore::recase;
use super::tokens::Tokens;
use crate::engine::{Options, System};
use crate::text::{Alternative, Normalized};
use normwerk_nets::Device;
use rayon::prelude::*;
use std::sync::Arc;

impl WordModel {
    pub(super) fn full(
        &self,
        all: Vec<Tokens>,
        options: &Options,
        device: Device,
    ) -> Vec<Normalized> {
        let sources = self.sources();
        let proposals = self.propose(&sources, &all, device);
        let all = all.into_par_iter().zip(proposals);
        all.map(|(all, proposals)| self.in_context(&sources, &all, &proposals, options)).collect()
    }

    pub(super) fn propose(
        &self,
        sources: &Sources,
        all: &[Tokens],
        device: Device,
    ) -> Vec<Vec<Arc<Proposals>>> {
        let tokens: Vec<&[Token]> = all.iter().map(|all| &all.tokens[..]).collect();
        let models = self.models(System::Nmt);
        self.proposals.get(&tokens, |batch| {
            prior::propose(sources, &self.rankers, self.neural(&models, device), batch)
        })
    }

    /// The forms of each unit, or none if the message is in another language.
    pub(super) fn choose(
        &self,
        sources: &Sources,
        all: &Tokens,
        proposals: &[Arc<Proposals>],
        count: usize,
    ) -> Option<Vec<Vec<Scored>>> {
        let proposals: Vec<&Proposals> = proposals.iter().map(Arc::as_ref).collect();
        if self
            .rankers
            .foreign_below
            .is_some_and(|limit| familiarity(&all.tokens, &proposals) < limit)
        {
            return None;
        }
        let joins = |at: usize| match all.given {
            true => self.rankers.merges_units && all.follows_space(at),
            false => all.follows_space(at),
        };
        let lattice = Lattice::new(sources, &all.tokens, &proposals);
        Some(context::choose(&self.rankers, lattice, &joins, count))
    }

    fn in_context(
        &self,
        sources: &Sources,
        all: &Tokens,
        proposals: &[Arc<Proposals>],
        options: &Options,
    ) -> Normalized {
        // Looking further finds how probable the unchanged word is.
        let count = if options.min_confidence > 0.0 { usize::MAX } else { options.nbest };
        let Some(units) = self.choose(sources, all, proposals, count) else {
            let copy = |at: usize| {
                let own = proposals[at].candidates.iter().find(|candidate| candidate.copies);
                vec![Alternative::new(
                    all.source(at..at + 1),
                    own.map_or(0.0, |copy| copy.prior.exp()).max(0.5),
                )]
            };
            let mut result = all.word_by_word(&self.knowledge, options, copy);
            result.flags.push("foreign".into());
            return result;
        };
        let (mut outcomes, mut at) = (Vec::with_capacity(all.tokens.len()), 0);
        for forms in units {
            let (end, merged) = (at + forms[0].tokens, forms[0].tokens > 1);
            let whole = merged.then(|| self.knowledge.token(all.source(at..end)));
            let unit = whole.as_ref().unwrap_or(&all.tokens[at]);
            let cased = |scored: &Scored| {
                let (form, case) = recase(
                    &self.rankers,
                    &ToRecase {
                        sources,
                        tokens: &all.tokens,
                        at,
                        unit,
                        form: &scored.form,
                        typed: true,
                    },
                );
                Alternative::new(form, scored.probability * case)
            };
            if merged && all.given {
                let best = cased(&forms[0]);
                let form = |token: usize| {
                    vec![Alternative::new(
                        if token == at { best.normalized.as_str() } else { "" },
                        best.confidence,
                    )]
                };
                outcomes.extend((at..end).map(|token| {
                    all.outcome(token..token + 1, proposals[token].category, options, || {
                        form(token)
                    })
                }));
            } else {
                let category = if merged {
                    self.knowledge.lexicon.category(&unit.key)
                } else {
                    proposals[at].category
                };
                outcomes.push(
                    all.outcome(at..end, category, options, || forms.iter().map(cased).collect()),
                );
            }
            at = end;
        }
        all.assemble(outcomes, options)
    }
}
