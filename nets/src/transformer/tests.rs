use super::*;
use crate::decode::tests::follow;
use crate::rnn::tests::{keeper, sources};
use crate::{Classifier, ClassifierShape, Decay, Encoder, Optimizer};
use rand::{Rng, SeedableRng};

const SYMBOLS: usize = 60;
const STACK: Stack = Stack { layers: 1, heads: 2, width: 32, feed_forward: 32 };

/// Symbol 1 becomes 2, the others below `symbols` are copied, and 3 is added at the end.
fn examples(count: usize, symbols: Symbol, seed: u64) -> Vec<Example> {
    let mut random = Random::seed_from_u64(seed);
    let example = |_| {
        let length = random.random_range(1..7);
        let symbol = |_| if random.random_bool(0.2) { 1 } else { random.random_range(4..symbols) };
        let source: Vec<Symbol> = (0..length).map(symbol).collect();
        Example {
            target: source.iter().map(|&symbol| symbol.max(2)).chain([3]).collect(),
            source,
            weight: 1.0,
        }
    };
    (0..count).map(example).collect()
}

fn schedule(epochs: usize) -> Schedule {
    Schedule {
        optimizer: Optimizer::Adam,
        learning_rate: 0.005,
        warmup: 20,
        decay: Decay::Linear,
        weight_decay: 0.0,
        clip: 1.0,
        dropout: 0.02,
        label_smoothing: 0.0,
        batch: 100,
        epochs,
        patience: epochs,
    }
}

fn learn(variant: Variant, stack: Stack, epochs: usize) -> Transformer {
    let shape = TransformerShape { variant, stack, gate: 16, coverage: 0.1 };
    let data = [&examples(1500, 50, 1)[..], &examples(40, 50, 2)];
    Transformer::train(shape, SYMBOLS, data, &schedule(epochs), 7, Device::Cpu, &mut keeper(99))
        .unwrap()
}

/// How many targets get more than half of the probability at every step.
fn right(net: &Transformer, only: Option<Half>, test: &[Example]) -> usize {
    let all = follow(net.decoder(&sources(test), only, Device::Cpu), test);
    let sure = |(example, logs): &(&Example, Vec<Vec<f32>>)| {
        example
            .target
            .iter()
            .chain(&[BOUNDARY])
            .zip(logs)
            .all(|(&symbol, logs)| logs[symbol as usize].exp() > 0.5)
    };
    test.iter().zip(all).filter(sure).count()
}

#[test]
fn every_variant_learns_and_only_a_pointer_copies_unseen_symbols() {
    let mut unseen = examples(200, SYMBOLS as Symbol, 4);
    unseen.retain(|example| example.source.iter().any(|&symbol| symbol >= 50));
    for variant in [Variant::Plain, Variant::Pointer, Variant::PointerNoContext] {
        let (net, test) = (learn(variant, STACK, 10), examples(100, 50, 3));
        let (known, new) = (right(&net, None, &test), right(&net, None, &unseen[..50]));
        assert!(known >= 90, "{variant:?}: {known} of 100");
        assert!(
            if variant == Variant::Plain { new == 0 } else { new >= 25 },
            "{variant:?}: {new} of 50"
        );
        if variant != Variant::Plain {
            // The final symbol is in no source.
            assert_eq!(right(&net, Some(Half::Pointer), &test), 0);
            assert_eq!(right(&net, Some(Half::Generator), &unseen), 0);
        }
    }
}

#[test]
fn cached_decoding_agrees_with_the_whole_pass() {
    let (net, test) =
        (learn(Variant::Pointer, Stack { layers: 2, ..STACK }, 1), examples(5, 50, 4));
    let pass = Pass { weights: &Bound::constant(&Direct, &net.weights), noise: Noise(None) };
    let (Prediction { logs: whole, .. }, ..) = force(net.shape, pass, &Vec::from_iter(&test));
    let cached = follow(net.decoder(&sources(&test), None, Device::Cpu), &test).concat().concat();
    assert_eq!(cached.len(), whole.values().len());
    assert!(cached.iter().zip(whole.values()).all(|(a, b)| (a - b).abs() < 2e-3));
}

#[test]
fn every_classifier_learns_whether_a_symbol_occurs() {
    let [train, dev, test] = [(600, 1), (40, 2), (100, 3)].map(|(count, seed)| {
        let label = |example: Example| Example {
            target: vec![example.source.contains(&1).into()],
            ..example
        };
        Vec::from_iter(examples(count, 12, seed).into_iter().map(label))
    });
    for encoder in [Encoder::Gru, Encoder::Cnn, Encoder::CnnRnn, Encoder::Transformer] {
        let shape = ClassifierShape {
            encoder,
            embedding: 8,
            filters: 8,
            units: 8,
            stack: STACK,
            hidden: 16,
        };
        let net = Classifier::train(
            shape,
            12,
            [&train, &dev],
            &schedule(8),
            7,
            Device::Cpu,
            &mut keeper(99),
        );
        let sources: Vec<_> = test.iter().map(|example| &example.source[..]).collect();
        let answers = net.unwrap().probabilities(&sources, Device::Cpu).into_iter().zip(&test);
        let right =
            answers.filter(|(yes, example)| Symbol::from(*yes > 0.5) == example.target[0]).count();
        assert!(right >= 95, "{encoder:?}: {right} of 100");
    }
}
