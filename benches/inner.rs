//! The inner loops, on the starter corpus: `cargo bench --bench inner`.

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use normwerk::{Normalizer, Options};
use normwerk_lm::Estimator;
use normwerk_nets::{
    BOUNDARY, Checkpoint, Decoder, Device, Example, Observer, Rnn, Schedule, Status, Step, Symbol,
    Transformer,
};
use normwerk_phrase_tables::{Settings, Table, Word};
use serde::de::DeserializeOwned;
use std::time::Duration;

const KNOWN: &str = include_str!("../data/gsw/zurich.tsv");
const NEW: &str = include_str!("../data/gsw/east.tsv");
const SYMBOLS: usize = 257;

fn pairs(corpus: &str) -> impl Iterator<Item = (&str, &str)> {
    corpus.lines().filter_map(|line| line.split_once('\t'))
}

fn language_model(criterion: &mut Criterion) {
    let mut estimator = Estimator::default();
    pairs(KNOWN).for_each(|(_, target)| estimator.add(target.chars().map(String::from), 1));
    let model = estimator.estimate(7);
    let id = |character: char| model.id(&character.to_string());
    let words: Vec<Vec<_>> = pairs(NEW).map(|pair| pair.1.chars().map(id).collect()).collect();
    let score = |word: &Vec<_>| model.score_all(model.start(), word.iter().copied()).0;
    let mut group = criterion.benchmark_group("language model");
    group.throughput(Throughput::Elements(words.concat().len() as u64));
    group.bench_function("queries", |bench| bench.iter(|| words.iter().map(score).sum::<f32>()));
}

fn phrase_table(criterion: &mut Criterion) {
    let known: Vec<_> = pairs(KNOWN).map(|(source, target)| (source, target, 1.0)).collect();
    let table = Table::train(&known, Settings::default());
    let words: Vec<Word> = pairs(NEW).map(|pair| Word::new(pair.0)).collect();
    let walk = |word: &Word| (0..word.places()).flat_map(|at| table.matches(word, at)).count();
    let mut group = criterion.benchmark_group("phrase table");
    group.throughput(Throughput::Elements(words.len() as u64));
    group.bench_function("words", |bench| bench.iter(|| words.iter().map(walk).sum::<usize>()));
}

struct Unobserved;

impl Observer for Unobserved {
    fn resume(&mut self) -> Option<Checkpoint> {
        None
    }

    fn batch_done(&mut self, _: Status) {}

    fn epoch_done(&mut self, _: &Checkpoint) -> std::io::Result<()> {
        Ok(())
    }
}

fn setting<T: DeserializeOwned>(preset: &str, table: &str, key: &str) -> T {
    let preset: toml::Table = preset.parse().expect("a preset is TOML");
    preset[table][key].clone().try_into().expect("the preset has the key")
}

/// Feeds each source to its own decoder state, in place of a search.
fn follow(mut decoder: Box<dyn Decoder>, sources: &[Vec<Symbol>]) {
    for time in 0..sources[0].len() {
        let step = |(source, symbols): (usize, &Vec<Symbol>)| Step {
            source,
            state: time * sources.len() + source,
            symbol: time.checked_sub(1).map_or(BOUNDARY, |before| symbols[before]),
        };
        std::hint::black_box(
            decoder.advance(&Vec::from_iter(sources.iter().enumerate().map(step)), 4),
        );
    }
}

fn networks(criterion: &mut Criterion) {
    let symbols: Vec<Symbol> = KNOWN.bytes().map(|byte| Symbol::from(byte) + 1).collect();
    let sources: Vec<Vec<Symbol>> = symbols.chunks(16).take(64).map(Vec::from).collect();
    let copy = |source: &Vec<Symbol>| Example {
        source: source.clone(),
        target: source.clone(),
        weight: 1.0,
    };
    let examples: Vec<Example> = sources.iter().map(copy).collect();
    let data = [&examples[..], &examples[..1]];
    let epoch = |preset, table| Schedule { epochs: 1, ..setting(preset, table, "schedule") };
    let mut group = criterion.benchmark_group("networks");
    group.throughput(Throughput::Elements(sources.concat().len() as u64));

    let preset = include_str!("../configs/default.toml");
    let (shape, schedule) = (setting(preset, "neural", "shape"), epoch(preset, "neural"));
    let train = || Rnn::train(shape, SYMBOLS, data, &schedule, 1, Device::Cpu, &mut Unobserved);
    let nets = [train().expect("nothing is written")];
    group.bench_function("GRU training", |bench| bench.iter(train));
    group.bench_function("GRU decoding", |bench| {
        bench.iter(|| follow(Rnn::decoder(&nets, &sources, Device::Cpu), &sources))
    });

    let preset = include_str!("../configs/notam.toml");
    let (shape, schedule) = (setting(preset, "notam", "transformer"), epoch(preset, "notam"));
    let train =
        || Transformer::train(shape, SYMBOLS, data, &schedule, 1, Device::Cpu, &mut Unobserved);
    let net = train().expect("nothing is written");
    group.bench_function("transformer training", |bench| bench.iter(train));
    group.bench_function("transformer decoding", |bench| {
        bench.iter(|| follow(net.decoder(&sources, None, Device::Cpu), &sources))
    });
}

fn full_system(criterion: &mut Criterion) {
    let words: Vec<&str> = pairs(NEW).map(|pair| pair.0).take(2000).collect();
    let texts: Vec<String> = words.chunks(10).map(|words| words.join(" ")).collect();
    let open = || Normalizer::open("gsw").expect("the built-in model");
    let run = |model: &mut Normalizer| model.normalize(&texts, &Options::default());
    let mut group = criterion.benchmark_group("full system");
    group.throughput(Throughput::Elements(words.len() as u64));
    group.bench_function("empty cache", |bench| {
        bench.iter_batched_ref(open, run, BatchSize::PerIteration)
    });
    let mut model = open();
    group.bench_function("full cache", |bench| bench.iter(|| run(&mut model)));
}

criterion_group! {
    name = inner;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2));
    targets = language_model, phrase_table, networks, full_system
}
criterion_main!(inner);
