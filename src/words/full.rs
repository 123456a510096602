//! The system `full`: propose, choose in context, restore the letter case, and perhaps choose again.

use super::conventions::Conventions;
use super::knowledge::{Sources, Token};
use super::languages::{self, OWN, STANDARD};
use super::lattice::Lattice;
use super::model::WordModel;
use super::propose::Proposals;
use super::rank::context::{self, Decided};
use super::rank::prior;
use super::restore::restore;
use super::tokens::Tokens;
use crate::engine::{Options, System};
use crate::text::{Alternative, Normalized};
use normwerk_nets::Device;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;

/// A segment with the forms of its units.
pub struct Chosen<'a> {
    pub all: Tokens<'a>,
    pub decided: Decided,
    /// Whether all of it is in another language.
    pub is_foreign: bool,
}

impl WordModel {
    pub(super) fn full(
        &self,
        all: Vec<Tokens>,
        options: &Options,
        device: Device,
    ) -> Vec<Normalized> {
        // Looking further finds how probable the unchanged word is.
        let count = if options.min_confidence > 0.0 || !self.conventions.is_empty() {
            usize::MAX
        } else {
            options.nbest
        };
        let chosen = self.choose(all, count, device).into_par_iter();
        chosen.map(|chosen| self.finish(chosen, options)).collect()
    }

    /// Finds at least the `count` best forms of each unit.
    pub(super) fn choose<'a>(
        &self,
        all: Vec<Tokens<'a>>,
        count: usize,
        device: Device,
    ) -> Vec<Chosen<'a>> {
        let (sources, caution) = (self.sources(), self.settings.full.caution);
        let (is_last, proposals) = (self.rescorer.is_none(), self.propose(&sources, &all, device));
        let in_context = |(mut all, mut proposals): (Tokens<'a>, Vec<_>)| {
            let is_foreign = self.keep_still(&sources, &mut all, &mut proposals);
            let proposals: Vec<&Proposals> = proposals.iter().map(Arc::as_ref).collect();
            let joins =
                |at: usize| (self.rankers.merges_units || !all.given) && all.follows_space(at);
            let lattice = Lattice::new(&sources, &all.tokens, &proposals);
            let (count, caution) = if is_last { (count, caution) } else { (usize::MAX, 1.0) };
            let mut decided = context::choose(&self.rankers, lattice, &joins, count, caution);
            restore(&self.rankers, &sources, &all.tokens, &mut decided.units, !is_last);
            Chosen { all, decided, is_foreign }
        };
        let mut chosen: Vec<_> = all.into_par_iter().zip(proposals).map(in_context).collect();
        if let Some(rescorer) = &self.rescorer {
            rescorer.rescore(
                &mut Vec::from_iter(chosen.iter_mut().map(|it| &mut it.decided)),
                caution,
                device,
            );
        }
        chosen
    }

    fn propose(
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
    fn keep_still(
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

    fn finish(&self, Chosen { all, decided, is_foreign }: Chosen, options: &Options) -> Normalized {
        let (mut outcomes, mut at) = (Vec::with_capacity(all.tokens.len()), 0);
        for forms in decided.units {
            let end = at + forms[0].tokens;
            let finished = || {
                let apply = |forms, conventions: &Conventions| {
                    conventions.apply(&self.knowledge, all.source(at..end), forms)
                };
                let forms =
                    forms.iter().map(|it| Alternative::new(&it.text, it.probability * it.case));
                self.conventions.iter().fold(forms.collect(), apply)
            };
            let mut add = |tokens: Range<usize>, forms: &dyn Fn() -> Vec<Alternative>| {
                let category = all.category(&self.knowledge, tokens.clone());
                outcomes.push(all.outcome(tokens, category, options, forms));
            };
            if end - at > 1 && all.given {
                // The first unit gets the form, and the others an empty one.
                let mut best = finished().swap_remove(0);
                for token in at..end {
                    add(token..token + 1, &|| vec![best.clone()]);
                    best.normalized.clear();
                }
            } else {
                add(at..end, &finished);
            }
            at = end;
        }
        let mut result = all.assemble(outcomes, options);
        result.flags.extend(is_foreign.then(|| "foreign".into()));
        result
    }
}
