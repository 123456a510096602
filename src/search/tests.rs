//! The search against exhaustive search, and the tuner.

use super::language_model::{LanguageModel, Level, Ngrams, Orthography};
use super::mert::{Weight, tune};
use super::*;
use crate::text::{hash, mix, seeded};
use normwerk_lm::Estimator;
use proptest::prelude::*;

pub fn language_model(level: Level, order: usize, texts: &[impl AsRef<str>]) -> LanguageModel {
    let mut estimator = Estimator::default();
    for text in texts.iter().map(AsRef::as_ref) {
        match level {
            Level::Word | Level::Class => estimator.add(text.split_whitespace(), 1),
            Level::Character => estimator.add(text.split_inclusive(|_| true), 1),
        }
    }
    LanguageModel::from(Ngrams::new(level, estimator.estimate(order), Orthography::default()))
}

/// The features of a whole text, straight from the n-grams.
pub fn fluency(model: &LanguageModel, text: &str) -> Vec<f32> {
    let Ngrams { level, model, .. } = model.ngrams().unwrap();
    let ids = || text.split_whitespace().map(|word| model.id(word));
    let natural = |score| score * std::f32::consts::LN_10;
    match level {
        Level::Character => vec![natural(model.sentence(text.split_inclusive(|_| true)))],
        Level::Word | Level::Class => vec![
            natural(model.score_all(normwerk_lm::Model::EMPTY, ids()).0),
            -(ids().filter(|&id| id == normwerk_lm::UNKNOWN).count() as f32),
        ],
    }
}

/// Checks that `found` has the best of `all` outputs, in order, and with their scores.
pub fn assert_best(
    found: &[Hypothesis],
    mut all: Vec<(String, f32)>,
    count: usize,
    weights: &[f32],
) {
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    assert_eq!(found.len(), count.min(all.len()));
    for (at, (output, best)) in found.iter().zip(&all).enumerate() {
        let own = all.iter().find(|other| other.0 == spell(&output.symbols)).unwrap();
        for score in [own.1, best.1, dot(&output.features, weights)] {
            assert!((output.score - score).abs() < 1e-3, "{output:?} against {best:?}");
        }
        assert!(found[..at].iter().all(|other| other.symbols != output.symbols));
    }
}

const ALPHABET: [Symbol; 4] = ['a' as Symbol, 'b' as Symbol, SPACE, END];

/// Stands in for a network: a function of the input and the output so far, with `$` for its end.
struct Invented<F> {
    score: F,
    states: Vec<(usize, String)>,
}

fn invented<'a>(score: impl Fn(usize, &str) -> f32 + 'a) -> Box<dyn Scorer + 'a> {
    Box::new(Invented { score, states: Vec::new() })
}

impl<F: Fn(usize, &str) -> f32> Scorer for Invented<F> {
    fn start(&mut self, input: usize) -> State {
        self.states.push((input, String::new()));
        self.states.len() as State - 1
    }

    fn likely(&self, _: State, symbols: &mut Vec<Symbol>) {
        symbols.extend(ALPHABET);
    }

    fn extend(&mut self, state: State, symbols: &[Symbol], scores: &mut [f32]) -> State {
        let (input, mut text) = self.states[state as usize].clone();
        text.push(char::from_u32(symbols[0]).unwrap_or('$'));
        scores[0] = (self.score)(input, &text);
        self.states.push((input, text));
        self.states.len() as State - 1
    }
}

fn noise(seed: u64) -> impl Fn(usize, &str) -> f32 + Copy {
    move |input, text| (mix(mix(seed, input as u64), hash(text)) % 3000) as f32 / -1000.0
}

fn total(score: impl Fn(usize, &str) -> f32, input: usize, text: &str) -> f32 {
    let text = format!("{text}$");
    (1..=text.len()).map(|end| score(input, &text[..end])).sum()
}

/// All texts over the alphabet that are words with single spaces between them.
fn texts(longest: usize) -> Vec<String> {
    let mut all = vec![String::new()];
    let mut at = 0;
    while let Some(text) = all.get(at).filter(|text| text.len() < longest).cloned() {
        all.extend(["a", "b", " "].map(|next| text.clone() + next));
        at += 1;
    }
    all.retain(|text| !text.split(' ').any(str::is_empty));
    all
}

fn unlimited(outputs: usize) -> Limits {
    Limits { beam: 10_000, margin: 1e6, outputs }
}

fn by_symbol(separator: Option<Symbol>, longest: &[usize]) -> BySymbol {
    BySymbol::new(separator, longest.to_vec())
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_wide_beam_finds_what_exhaustive_search_finds(
        seeds: [u64; 2],
        corpus in prop::collection::vec("[ab]{1,3}( [ab]{1,2}){0,2}", 0..6),
        longest in prop::collection::vec(1..6usize, 1..4),
        bonuses in [-1.0..2.0f32, -1.0..2.0f32],
        positive in prop::collection::vec(0.0..1.5f32, 7),
        outputs in 1..6usize,
        eager: bool,
    ) {
        let models = [(Level::Character, 3), (Level::Word, 2), (Level::Word, 1)];
        let models = models.map(|(level, order)| language_model(level, order, &corpus));
        let weights = [&bonuses[..], &positive].concat();
        let nets = seeds.map(|seed| invented(noise(seed)));
        let scorers = nets.into_iter().chain(models.iter().map(|model| model.scorer(eager)));
        let found = Search::new(scorers.collect(), &weights, unlimited(outputs))
            .run(&mut by_symbol(Some(SPACE), &longest), longest.len());
        for (input, found) in found.iter().enumerate() {
            let scored = texts(longest[input]).into_iter().map(|text| {
                let mut features = vec![text.len() as f32 + 1.0, text.split(' ').count() as f32];
                features.extend(seeds.map(|seed| total(noise(seed), input, &text)));
                features.extend(models.iter().flat_map(|model| fluency(model, &text)));
                (text, dot(&features, &weights))
            });
            assert_best(found, scored.collect(), outputs, &weights);
        }
    }

    #[test]
    fn a_narrow_beam_gives_each_input_what_it_gets_alone(seed: u64, beam in 1..4usize) {
        let (limits, weights) = (Limits { beam, margin: 2.0, outputs: beam }, [1.0, 0.0, 1.0]);
        let longest = [7, 2, 5];
        let mut search = Search::new(vec![invented(noise(seed))], &weights, limits);
        let together = search.run(&mut by_symbol(Some(SPACE), &longest), 3);
        prop_assert_eq!(&search.run(&mut by_symbol(Some(SPACE), &longest), 3), &together);
        for (input, found) in together.iter().enumerate() {
            let own = invented(move |_, text| noise(seed)(input, text));
            let alone = Search::new(vec![own], &weights, limits)
                .run(&mut by_symbol(Some(SPACE), &longest[input..]), 1);
            prop_assert_eq!(&alone[0], found);
        }
    }
}

/// A network that gives each of these texts its score, at the first symbol that tells it apart.
fn favouring(texts: &'static [(&str, f32)]) -> Box<dyn Scorer> {
    invented(move |_, text| {
        let best = |prefix: &str| {
            let reachable = texts.iter().filter(|text| format!("{}$", text.0).starts_with(prefix));
            reachable.map(|text| text.1).reduce(f32::max)
        };
        match (best(text), best(&text[..text.len() - 1])) {
            (Some(now), Some(before)) => now - before,
            _ => -100.0,
        }
    })
}

fn best(
    net: Box<dyn Scorer>,
    model: &LanguageModel,
    weight: f32,
    separator: Option<Symbol>,
    beam: usize,
) -> String {
    let (weights, limits) = ([0.0, 0.0, 1.0, weight, 0.0], Limits { beam, ..unlimited(1) });
    let found = Search::new(vec![net, model.scorer(false)], &weights, limits)
        .run(&mut by_symbol(separator, &[8]), 1);
    spell(&found[0][0].symbols)
}

#[test]
fn the_word_model_turns_the_networks_choice_around() {
    let net = || favouring(&[("ab aa", 0.0), ("ab ab", -0.5), ("bb ab", -9.0)]);
    let model = language_model(Level::Word, 2, &["ab ab", "ab ab", "bb aa"]);
    assert_eq!(best(net(), &model, 0.0, Some(SPACE), 2), "ab aa");
    assert_eq!(best(net(), &model, 1.0, Some(SPACE), 2), "ab ab");
}

#[test]
fn a_finished_word_is_not_pushed_out_by_words_that_are_still_unscored() {
    let net = || favouring(&[("a b", 0.0), ("aaaa", -0.1), ("abbb", -0.1)]);
    let model = language_model(Level::Word, 2, &["a b"; 5]);
    assert_eq!(best(net(), &model, 1.0, Some(SPACE), 2), "a b");
    assert_ne!(best(net(), &model, 1.0, None, 2), "a b");
}

#[test]
fn a_model_from_a_file_is_read_in_the_case_and_orthography_of_the_targets() {
    let mut estimator = Estimator::default();
    estimator.add(["Straße", "Haus", "Haus", "haus"], 1);
    let orthography = Orthography(vec![('ß', "ss".into())]);
    let ngrams = Ngrams::new(Level::Word, estimator.estimate(1), orthography);
    assert_eq!(ngrams.id("strasse"), ngrams.model.id("Straße"));
    assert_eq!(ngrams.id("haus"), ngrams.model.id("Haus"));
    assert_eq!(ngrams.id("hau"), normwerk_lm::UNKNOWN);
}

/// Lists of made-up outputs, each a single symbol, the best for these weights first.
fn lists(seed: u64, weights: &[f32], outputs: usize) -> Vec<Vec<Hypothesis>> {
    let list = |input| {
        let output = |symbol: Symbol| {
            let feature = |at| noise(seed)(input, &format!("{symbol} {at}"));
            let features: Vec<f32> = (0..weights.len()).map(feature).collect();
            Hypothesis { symbols: vec![symbol], score: dot(&features, weights), features }
        };
        let mut all: Vec<_> = (0..8).map(output).collect();
        all.sort_by(|a, b| b.score.total_cmp(&a.score));
        all.truncate(outputs);
        all
    };
    (0..60).map(list).collect()
}

const FIRST: [Weight; 3] = [Weight::positive(0.2), Weight::positive(0.8), Weight::free(0.3)];

/// The errors before and after tuning towards the outputs of `hidden`, and the tuned weights.
fn tuned(seed: u64, hidden: &[f32], rounds: usize) -> (f32, f32, Vec<f32>) {
    let gold = lists(seed, hidden, 1);
    let loss = |input: usize, output: &[Symbol]| f32::from(gold[input][0].symbols != output);
    let errors = |weights: &[f32]| {
        let found = lists(seed, weights, 1);
        found.iter().enumerate().map(|(input, list)| loss(input, &list[0].symbols)).sum()
    };
    let weights = tune(&FIRST, rounds, seed, |weights| lists(seed, weights, 4), loss);
    (errors(&FIRST.map(|weight| weight.value)), errors(&weights), weights)
}

#[test]
fn tuning_finds_the_weights_behind_the_gold_outputs() {
    for seed in 0..3 {
        let (before, after, weights) = tuned(seed, &[0.7, 0.3, -0.4], 6);
        assert!(before > 25.0 && after <= 4.0, "{before} to {after} errors");
        assert!(weights[0] > weights[1] && weights[2] < 0.0, "{weights:?}");
    }
    assert_eq!(tuned(0, &[0.7, 0.3, -0.4], 0).2, FIRST.map(|weight| weight.value));
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn tuning_does_no_harm_and_keeps_signs_and_scale(
        seed: u64,
        hidden in prop::collection::vec(-1.0..1.0f32, 3),
    ) {
        let (before, after, weights) = tuned(seed, &hidden, 2);
        prop_assert!(after <= before && weights[0] >= 0.0 && weights[1] >= 0.0);
        prop_assert!((weights[0] + weights[1] - 1.0).abs() < 1e-4);
    }
}
