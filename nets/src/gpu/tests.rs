//! The GPU must agree with the CPU. These run with the feature `cuda` on a card, or with `wgpu`.

use crate::decode::tests::follow;
use crate::rnn::tests::{examples, keeper, schedule, sources};
use crate::*;

/// A card may multiply with the three digits of TF32.
const TOLERANCE: f32 = 0.02;
const SYMBOLS: usize = 5;

pub fn assert_close([cpu, gpu]: [Vec<f32>; 2]) {
    assert_eq!(cpu.len(), gpu.len());
    assert!(cpu.iter().zip(&gpu).all(|(a, b)| (a - b).abs() < TOLERANCE), "{cpu:?} and {gpu:?}");
}

fn devices() -> [Device; 2] {
    [Device::Cpu, Device::gpu().unwrap()]
}

/// Six large steps, so that a wrong gradient or update would show.
fn brief() -> Schedule {
    Schedule { warmup: 1, ..schedule(Optimizer::Momentum, 0.2, 2) }
}

#[test]
fn a_gru_learns_decodes_and_scores_alike() {
    let shape = RnnShape {
        cell: Cell::Gru,
        embedding: 8,
        encoder: 8,
        decoder: 16,
        attention: 8,
        maxout: 8,
    };
    let (train, test) = (examples(48, 1), examples(4, 2));
    let nets = devices().map(|device| {
        Rnn::train(shape, SYMBOLS, [&train, &test], &brief(), 7, device, &mut keeper(9)).unwrap()
    });
    let targets = Vec::from_iter(test.iter().map(|it| it.target.clone()).enumerate());
    let score = |nets: &[Rnn], device| Rnn::score(nets, &sources(&test), &targets, device);
    assert_close([0, 1].map(|at| score(&nets[at..=at], Device::Cpu)));
    assert_close(devices().map(|device| score(&nets, device)));
    let decoders = devices().map(|device| Rnn::decoder(&nets, &sources(&test), device));
    assert_close(decoders.map(|decoder| follow(decoder, &test).concat().concat()));
}

#[test]
fn a_pointer_generator_learns_and_decodes_alike() {
    let stack = Stack { layers: 1, heads: 2, width: 16, feed_forward: 16 };
    let shape = TransformerShape { variant: Variant::Pointer, stack, gate: 8, coverage: 0.1 };
    let (train, test) = (examples(12, 1), examples(4, 2));
    let schedule = Schedule { learning_rate: 0.05, batch: 24, ..brief() };
    let nets = devices().map(|device| {
        Transformer::train(shape, SYMBOLS, [&train, &test], &schedule, 7, device, &mut keeper(9))
            .unwrap()
    });
    let decode = |net: &Transformer, device| {
        follow(net.decoder(&sources(&test), None, device), &test).concat().concat()
    };
    assert_close(nets.each_ref().map(|net| decode(net, Device::Cpu)));
    assert_close(devices().map(|device| decode(&nets[0], device)));
}
