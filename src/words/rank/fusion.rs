//! The networks' say among a word's candidates.
//!
//! They cost more than all else together. So they only get the new words that are in doubt, and of
//! those only the candidates that could still win.

use super::prior::Ranked;
use super::rankers::Rankers;
use crate::search::{Limits, spell};
use crate::text::squeeze;
use crate::words::features::{Choice, FeatureSet, Fused, FusedForm};
use crate::words::knowledge::{Sources, Token};
use crate::words::neural;
use crate::words::propose::Networks;

/// A word whose best candidate is this probable is not given to the networks.
const SURE: f32 = 0.9;
/// The most candidates that any other keeps, and their least log-probability.
const KEPT: usize = 5;
const FLOOR: f32 = -4.5;

impl Ranked {
    /// How many candidates are at least as probable as a `rival` must be. One alone has no rival,
    /// unless all count.
    fn rivals(&self, rival: f32) -> usize {
        let scores = &self.scores[..self.forms.len()];
        let count = scores.iter().filter(|score| score.exp() >= rival).count();
        if count == 1 && rival > 0.0 { 0 } else { count }
    }

    /// As if the networks had scored only such rivals.
    pub fn only_rivals(&self, rival: f32) -> Self {
        let mut ranked = self.clone();
        ranked.forms[self.rivals(rival)..].iter_mut().for_each(|form| form.1.neural = None);
        ranked
    }

    /// The choice that weighs these scores against the networks', if they were asked. Its options
    /// are the forms that they scored, and then all others with "none of these".
    pub fn fusion(&self, features: &FeatureSet) -> Option<Choice> {
        let scored = || self.forms.iter().map_while(|form| Some((form.1, form.1.neural?)));
        let best = scored().map(|form| form.1).reduce(f32::max)?;
        let (mut choice, none) = (Choice::default(), total(&self.scores[scored().count()..]));
        features.fusion.begin(&Fused { none, best }, &mut choice);
        for ((evidence, neural), &prior) in scored().zip(&self.scores) {
            let behind = (neural - best).max(-15.0);
            features.fusion.add(prior, &FusedForm { prior, evidence, behind }, &mut choice);
        }
        features.fusion.add_none(none, &mut choice);
        Some(choice)
    }

    pub fn fuse(&mut self, Rankers { fusion, features, .. }: &Rankers) {
        if let Some((fusion, choice)) = fusion.as_ref().zip(self.fusion(features)) {
            let fused = fusion.rank(&choice);
            let (scored, others) = self.scores.split_at_mut(fused.len() - 1);
            let change = fused[scored.len()] - total(others);
            others.iter_mut().for_each(|score| *score += change);
            scored.copy_from_slice(&fused[..scored.len()]);
        }
    }
}

/// The log-probability of any of some options.
fn total(scores: &[f32]) -> f32 {
    scores.iter().map(|score| score.exp()).sum::<f32>().ln()
}

/// Gives the networks' scores to the candidates of the tokens in doubt. If the networks propose too,
/// `draft` ranks a word again with their guess.
pub fn consult(
    sources: &Sources,
    rankers: &Rankers,
    mut nets: neural::Decoder,
    tokens: &[&Token],
    all: &mut [Ranked],
    mut draft: impl FnMut(&str, &[String]) -> Ranked,
) {
    let is_in_doubt = |(Token { key, copied, .. }, ranked): &(&Token, &mut Ranked)| {
        !copied
            && ranked.scores[..ranked.forms.len()].iter().all(|score| score.exp() < SURE)
            && ranked.rivals(rankers.rival) > 0
            && sources.knowledge.lexicon.forms(key).is_empty()
            && key.chars().all(|c| nets.ensemble.knows(c))
    };
    let mut asked = Vec::from_iter(tokens.iter().copied().zip(all).filter(is_in_doubt));
    if asked.is_empty() {
        return;
    }
    let words = Vec::from_iter(asked.iter().map(|(token, _)| squeeze(&token.key, 2)));
    let words = Vec::from_iter(words.iter().map(String::as_str));
    if (1..nets.nets.len()).contains(&sources.settings.networks) {
        nets.nets = &nets.nets[..sources.settings.networks];
    }

    if rankers.proposers.iter().any(Networks::is) {
        nets.limits = Limits { beam: 1, outputs: 1, ..nets.limits };
        for ((token, ranked), outputs) in asked.iter_mut().zip(nets.search(&words)) {
            let guesses = Vec::from_iter(outputs.iter().map(|output| spell(&output.symbols)));
            if guesses.iter().any(|guess| ranked.forms.iter().all(|form| form.0 != *guess)) {
                **ranked = draft(&token.key, &guesses);
            }
        }
    }
    let (mut forms, mut evidence) = (Vec::new(), Vec::new());
    for (word, (_, ranked)) in asked.into_iter().enumerate() {
        ranked.keep(KEPT, FLOOR);
        let rivals = ranked.rivals(rankers.rival);
        for (form, own) in &mut ranked.forms[..rivals] {
            forms.push((word, form.as_str()));
            evidence.push(own);
        }
    }
    if !forms.is_empty() {
        evidence
            .into_iter()
            .zip(nets.score(&words, &forms))
            .for_each(|(own, score)| own.neural = Some(score));
    }
}
