//! Tuning a decoder's weights on the dev words.

use crate::search::mert::{self, Weight};
use crate::search::{Hypothesis, Symbol, spell};
use crate::text::{edit_distance, hash};
use crate::words::knowledge::Knowledge;
use crate::words::lexicon::{Form, Lexicon};
use crate::words::neural;
use crate::words::settings::{Loss, Tuning};
use rayon::prelude::*;

/// Distinct dev words, the shortest first, with their gold forms.
pub struct DevWords<'a>(pub Vec<(&'a str, &'a [Form])>);

impl<'a> DevWords<'a> {
    /// Of the words that are not copied and that `wanted` takes, at most `most`. Those that are
    /// left out are chosen by chance among the rarest.
    pub fn new(
        dev: &'a Lexicon,
        knowledge: &Knowledge,
        most: usize,
        wanted: impl Fn(&str) -> bool,
    ) -> Self {
        let mut words = dev.entries();
        words.retain(|(key, _)| !knowledge.token(*key).copied && wanted(key));
        words.sort_by_key(|(key, forms)| {
            (
                std::cmp::Reverse(forms.iter().map(|form| form.count).sum::<f32>() as u32 / 3),
                hash(key),
            )
        });
        words.truncate(most);
        words.sort_by_key(|(key, _)| key.len());
        Self(words)
    }

    /// `decode` gives the best outputs of a batch of words for some weights.
    pub fn tune(
        &self,
        first: &[Weight],
        tuning: &Tuning,
        seed: u64,
        decode: impl Fn(&[f32], &[&str]) -> Vec<Vec<Hypothesis>> + Sync,
    ) -> Vec<f32> {
        let keys: Vec<&str> = self.0.iter().map(|word| word.0).collect();
        let decode = |weights: &[f32]| {
            keys.par_chunks(neural::Decoder::BATCH)
                .with_max_len(1)
                .flat_map_iter(|keys| decode(weights, keys))
                .collect()
        };
        let loss = |input: usize, output: &[Symbol]| {
            let output = spell(output);
            let errors = |gold: &str| match tuning.loss {
                Loss::Accuracy => f32::from(gold != output),
                Loss::Cer => edit_distance(gold, &output) as f32,
            };
            self.0[input].1.iter().map(|gold| gold.count * errors(&gold.text)).sum()
        };
        mert::tune(first, tuning.rounds, seed, decode, loss)
    }
}
