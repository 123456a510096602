//! The systems that decode each unit on its own: `baseline`, `csmt` and `nmt`.

use super::csmt;
use super::knowledge::Token;
use super::model::{Outputs, WordModel};
use super::rank::normalize;
use super::tokens::Tokens;
use crate::engine::{Options, System};
use crate::search::{Hypothesis, spell};
use crate::text::{Alternative, Normalized, fold, keeps_numbers};
use normwerk_nets::Device;
use rayon::prelude::*;
use std::sync::Arc;

/// The outputs of CSMT that share a word's probability.
const CSMT_OUTPUTS: usize = 5;

/// Of a single system's outputs, those that keep the word's numbers, or else the word.
fn probabilities(key: &str, outputs: &[Hypothesis]) -> Outputs {
    let outputs = outputs.iter().map(|output| (spell(&output.symbols), output.score));
    let (forms, mut scores): (Vec<String>, Vec<f32>) =
        outputs.filter(|(form, _)| keeps_numbers(key, form)).unzip();
    if forms.is_empty() {
        return vec![(key.into(), 0.0)];
    }
    normalize(&mut scores);
    forms.into_iter().zip(scores.into_iter().map(f32::exp)).collect()
}

impl WordModel {
    pub(super) fn baseline(&self, all: Vec<Tokens>, options: &Options) -> Vec<Normalized> {
        let finish = |all: Tokens| {
            let forms = |at| self.most_frequent(&all.tokens[at], options.nbest);
            all.word_by_word(&self.knowledge, options, forms)
        };
        all.into_par_iter().map(finish).collect()
    }

    /// By `csmt` or `nmt`, as the options say.
    pub(super) fn decoded(
        &self,
        all: Vec<Tokens>,
        options: &Options,
        device: Device,
    ) -> Vec<Normalized> {
        let tokens: Vec<&[Token]> = all.iter().map(|all| &all.tokens[..]).collect();
        let cache = &self.outputs[usize::from(options.system == System::Nmt)];
        let outputs = cache.get(&tokens, |batch| self.decode(batch, options.system, device));
        let finish = |(all, outputs): (Tokens, Vec<Arc<Outputs>>)| {
            all.word_by_word(&self.knowledge, options, |at| {
                let Token { source, key, .. } = &all.tokens[at];
                let recase = |(form, share): &(String, f32)| {
                    Alternative::new(self.knowledge.lexicon.recase(source, key, form), *share)
                };
                outputs[at].iter().take(options.nbest).map(recase).collect()
            })
        };
        all.into_par_iter().zip(outputs).map(finish).collect()
    }

    /// What CSMT or the networks make of each token that is not copied.
    fn decode(&self, tokens: &[&Token], system: System, device: Device) -> Vec<Outputs> {
        let models = self.models(system);
        let keys: Vec<&str> =
            tokens.iter().filter(|token| !token.copied).map(|token| token.key.as_str()).collect();
        let lists = match self.neural(&models, device).filter(|_| system == System::Nmt) {
            Some(nets) => nets.decode(&keys),
            None => {
                let (table, limits) = (&self.knowledge.table, self.csmt_limits(CSMT_OUTPUTS));
                let mut decoder = csmt::Decoder::new(table, &models, &self.csmt_weights, limits);
                keys.iter().map(|key| decoder.decode(key)).collect()
            }
        };
        let mut lists = keys.iter().zip(&lists).map(|(key, list)| probabilities(key, list));
        let of =
            |token: &&Token| (!token.copied).then(|| lists.next()).flatten().unwrap_or_default();
        tokens.iter().map(of).collect()
    }

    /// The baseline's forms, each with its share of the source's count.
    fn most_frequent(&self, Token { source, key, .. }: &Token, count: usize) -> Vec<Alternative> {
        let lexicon = &self.knowledge.lexicon;
        let (best, forms) = (lexicon.most_frequent(source), lexicon.forms(key));
        let (folded, total) = (fold(&best), forms.iter().map(|form| form.count).sum::<f32>());
        let share =
            forms.iter().find(|form| form.text == folded).map_or(0.0, |form| form.count / total);
        let others = forms.iter().filter(|form| form.text != folded).take(count - 1);
        [Alternative::new(best, share)]
            .into_iter()
            .chain(others.map(|form| {
                Alternative::new(lexicon.recase(source, key, &form.text), form.count / total)
            }))
            .collect()
    }
}
