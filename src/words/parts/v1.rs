//! Version 1 of the parts, which stored every field by position.

use super::StoredModel;
use crate::engine::System;
use crate::search::language_model::LanguageModel;
use crate::store::table::decode;
use crate::store::{Decoded, v1};
use crate::words::knowledge::Sources;
use crate::words::languages::{self, LANGUAGES, STANDARD};
use crate::words::model::Origin;
use crate::words::neural::{Ensemble, Tuned};
use crate::words::rank::{Calibration, StoredRanker, StoredRankers};
use crate::words::settings::{Role, Source};
use normwerk_nets::{Rnn, RnnShape};
use serde::Deserialize;
use std::sync::Arc;

pub fn origin(bytes: &[u8]) -> Decoded<Origin> {
    decode(bytes).map(|(seed, corpora, dev_units)| Origin { seed, corpora, dev_units })
}

pub fn language_models(bytes: &[u8]) -> Decoded<Vec<StoredModel>> {
    const SOURCES: [Source; 5] =
        [Source::Targets, Source::Corpus, Source::Text, Source::Wordlist, Source::Arpa];
    const SYSTEMS: [System; 4] = [System::Full, System::Baseline, System::Csmt, System::Nmt];
    type Roles = Vec<(usize, Vec<usize>)>;
    let (roles, models): (Roles, Vec<Arc<LanguageModel>>) = decode(bytes)?;
    let stored = roles.into_iter().zip(models).map(|((source, systems), model)| {
        let systems = systems.into_iter().map(|at| SYSTEMS.get(at).copied());
        let role = Role { source: *SOURCES.get(source)?, systems: systems.collect::<Option<_>>()? };
        Some(StoredModel { role, model })
    });
    stored.collect::<Option<_>>().ok_or("an unknown source or system".into())
}

/// Each network's six numbers for its shape repeat the configuration.
pub fn neural(bytes: &[u8], shape: RnnShape) -> Decoded<Tuned> {
    type Net = ([usize; 6], usize, v1::Tensors);
    let (alphabet, nets, weights): (_, Vec<Net>, _) = decode(bytes)?;
    let net = |(_, symbols, tensors): Net| Ok(Rnn::new(shape, symbols, v1::weights(tensors)?));
    let nets = nets.into_iter().map(net).collect::<Decoded<_>>()?;
    Ok(Tuned { ensemble: Ensemble { alphabet, nets }, weights })
}

#[derive(Deserialize)]
struct Ranker {
    scales: Vec<(f32, f32)>,
    network: Vec<f32>,
    hashed: Vec<i8>,
}

impl Ranker {
    /// Names stand between spaces.
    fn named(self, measures: &str, facts: &str) -> Decoded<StoredRanker> {
        let names = [measures, facts].map(|names| names.split_whitespace().collect::<Vec<_>>());
        if !self.scales.is_empty() && self.scales.len() != names[0].len() {
            return Err("a ranker does not fit the language models".into());
        }
        Ok(StoredRanker::new(names, &self.scales, &self.network, &self.hashed))
    }
}

#[derive(Deserialize)]
struct Rankers {
    csmt_weights: Vec<f32>,
    prior: Ranker,
    fusion: Option<Ranker>,
    context: Ranker,
    calibration: [(f32, f32); 3],
    casing: Option<Ranker>,
    foreign_below: Option<f32>,
    merges_units: bool,
    from_list: bool,
}

pub fn rankers(bytes: &[u8], sources: &Sources) -> Decoded<StoredRankers> {
    let [form, gain, source] = ["form", "gain", "source"].map(|kind| {
        (0..sources.scores()).map(|at| format!("fluency.{kind}.{at} ")).collect::<String>()
    });
    let prior = format!(
        "none lexicon.has lexicon.count lexicon.share spelling.copy spelling.new_copy
        spelling.squeezed spelling.empty spelling.distance spelling.relative_distance
        spelling.growth spelling.spaces spelling.respaced csmt.impossible csmt.behind csmt.odds
        csmt.place neighbours.support neighbours.closeness lexicon.sources fluency.known
        neighbours.correction fluency.mends spelling.anagram spelling.abbreviated
        spelling.shortest_part csmt.distance csmt.inverse_phrase csmt.inverse_lexical
        csmt.direct_phrase csmt.direct_lexical csmt.phrases {form} {gain}
        lexicon.new lexicon.seen lexicon.forms spelling.length spelling.familiar
        fluency.source_known spelling.lengthened spelling.signs csmt.asked csmt.best
        neighbours.best {source}"
    );
    let fusion = "prior networks.behind networks.log_behind fluency.known networks.known_behind
        none networks.best";
    let fit = |at| format!("fluency.left.{at} fluency.next.{at} fluency.second.{at} ");
    let fits: String = (0..sources.sequences.len()).map(fit).collect();
    let context = format!(
        "lexicon.new lexicon.seen prior.best none prior lexicon.count spelling.copy fluency.known
        merge merge.last_seen merge.first_seen merge.known {fits}"
    );
    let proposers = ["lexicon", "copy", "csmt", "networks", "corrections", "neighbours"];

    let old: Rankers = decode(bytes)?;
    // It passed whole messages through, by another measure.
    const MARGIN: f32 = 4.0;
    let foreign = (STANDARD + 1..LANGUAGES).filter(|&language| {
        old.foreign_below.is_some() && !languages::is_at_home(sources.knowledge, language)
    });
    Ok(StoredRankers {
        proposers: proposers.map(String::from).into(),
        csmt_weights: old.csmt_weights,
        rival: 0.0,
        prior: old.prior.named(&prior, "spelling.edits")?,
        fusion: old.fusion.map(|ranker| ranker.named(fusion, "")).transpose()?,
        context: old.context.named(&context, "surroundings surroundings.traits merge.tokens")?,
        casing: old.casing.map(|ranker| ranker.named("", "case case.traits")).transpose()?,
        calibration: old.calibration.map(|(factor, shift)| Calibration { factor, shift }),
        margins: foreign.map(|language| (languages::name(language).into(), MARGIN)).collect(),
        merges_units: old.merges_units,
        from_list: old.from_list,
    })
}
