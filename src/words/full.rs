//! The system `full`: propose, choose in context, and restore the letter case.

use super::conventions::Conventions;
use super::features::ToRecase;
use super::knowledge::{Sources, Token};
use super::languages::{self, OWN, STANDARD};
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
        let finish = |(mut all, mut proposals): (Tokens, Vec<_>)| {
            let is_foreign = self.keep_still(&sources, &mut all, &mut proposals);
            let mut result = self.in_context(&sources, &all, &proposals, options);
            result.flags.extend(is_foreign.then(|| "foreign".into()));
            result
        };
        all.map(finish).collect()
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

    /// Leaves alone the stretches in other languages, and the words of those that are standard.
    /// Returns whether the whole text is foreign.
    pub(super) fn keep_still(
        &self,
        sources: &Sources,
        all: &mut Tokens,
        proposals: &mut [Arc<Proposals>],
    ) -> bool {
        if self.rankers.margins.is_empty() {
            return false;
        }
        let likelihoods: Vec<_> = proposals.iter().map(|own| &own.likelihoods).collect();
        let found = languages::identify(&self.rankers.margins, &all.tokens, &likelihoods);
        // Who starts without a capital types none, so nouns still need theirs.
        let first = all.tokens.iter().find(|token| !token.copied);
        let has_capitals = first.is_some_and(|token| token.source != token.key);
        let restyles = self.conventions.iter().any(Conventions::restyles);
        for (at, &language) in found.iter().enumerate().filter(|(_, language)| **language != OWN) {
            let token = &mut all.tokens[at];
            if !token.copied {
                token.copied = language != STANDARD || (has_capitals && !restyles);
                proposals[at] = Arc::new(proposals[at].only_copy(sources, &token.key));
            }
        }
        !found.is_empty() && found.iter().all(|&language| language > STANDARD)
    }

    /// The forms of each unit.
    pub(super) fn choose(
        &self,
        sources: &Sources,
        all: &Tokens,
        proposals: &[Arc<Proposals>],
        count: usize,
    ) -> Vec<Vec<Scored>> {
        let proposals: Vec<&Proposals> = proposals.iter().map(Arc::as_ref).collect();
        let joins = |at: usize| match all.given {
            true => self.rankers.merges_units && all.follows_space(at),
            false => all.follows_space(at),
        };
        let lattice = Lattice::new(sources, &all.tokens, &proposals);
        context::choose(&self.rankers, lattice, &joins, count)
    }

    fn in_context(
        &self,
        sources: &Sources,
        all: &Tokens,
        proposals: &[Arc<Proposals>],
        options: &Options,
    ) -> Normalized {
        // Looking further finds how probable the unchanged word is.
        let count = if options.min_confidence > 0.0 || !self.conventions.is_empty() {
            usize::MAX
        } else {
            options.nbest
        };
        let units = self.choose(sources, all, proposals, count);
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
            let finished = || {
                let apply = |forms, conventions: &Conventions| {
                    conventions.apply(&self.knowledge, all.source(at..end), forms)
                };
                self.conventions.iter().fold(forms.iter().map(cased).collect(), apply)
            };
            if merged && all.given {
                let best = finished().swap_remove(0);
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
                outcomes.push(all.outcome(at..end, category, options, finished));
            }
            at = end;
        }
        all.assemble(outcomes, options)
    }
}
