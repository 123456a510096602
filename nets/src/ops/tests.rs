//! Every kernel must agree with burn's own operations, in value and in gradient.

use super::*;
use crate::Random;
use crate::graph::{Differentiable, Direct, Graph, Inference};
use crate::optimizer::{Optimizer, Update};
use crate::portable::Portable;
use crate::tape::Tape;
use rand::{Rng, SeedableRng};

type Oracle = Portable<burn_autodiff::Autodiff<burn_ndarray::NdArray>>;

/// The gradients of the inputs of `function`, and its value.
fn run<const N: usize, G: Differentiable>(
    graph: G,
    function: impl FnOnce(&G, [&G::Tensor; N]) -> G::Tensor,
    inputs: [Matrix; N],
) -> Vec<Matrix> {
    let inputs = inputs.map(|values| graph.parameter(&graph.upload(&values)));
    let output = function(&graph, inputs.each_ref());
    let values = graph.read(&output);
    // Each output value gets its own gradient.
    let [shift] = draw([(values.height(), values.width())], 2);
    let loss = graph.apply(Tanh, [&graph.apply(Add, [&output, &graph.constant(&shift)])]);
    let (_, gradients) = graph.gradients(loss, inputs.into());
    gradients.iter().map(|it| graph.download(it.as_ref().unwrap())).chain([values]).collect()
}

fn draw<const N: usize>(shapes: [(usize, usize); N], seed: u64) -> [Matrix; N] {
    let mut random = Random::seed_from_u64(seed);
    shapes.map(|(rows, columns)| {
        let values = (0..rows * columns).map(|_| random.random_range(-2.0..2.0)).collect();
        Matrix::new(rows, columns, values)
    })
}

fn assert_close(ours: &[Matrix], burns: &[Matrix], tolerance: f32, name: impl std::fmt::Debug) {
    for (ours, burns) in ours.iter().zip(burns) {
        assert_eq!(ours.shape(), burns.shape());
        for (ours, burns) in ours.values().iter().zip(burns.values()) {
            assert!((ours - burns).abs() < tolerance, "{name:?}: {ours} and {burns}");
        }
    }
}

fn check_on<const N: usize, O: Op<N>>(op: impl Fn() -> O, inputs: [Matrix; N]) {
    let ours = run(Tape::default(), |graph, x| graph.apply(op(), x), inputs.clone());
    let burns = run(Oracle::default(), |graph, x| graph.apply(op(), x), inputs);
    assert_close(&ours, &burns, 2e-4, op());
}

fn check<const N: usize, O: Op<N>>(op: impl Fn() -> O, shapes: [(usize, usize); N]) {
    check_on(op, draw(shapes, 1));
}

/// Each input is used several times, so the tape must add up its gradients.
#[test]
fn a_recurrence_with_shared_weights() {
    fn recur<G: Graph>(graph: &G, [table, weight, bias]: [&G::Tensor; 3]) -> G::Tensor {
        let weight = graph.weight(&graph.apply(Scale(0.1), [weight]));
        let mut states = vec![graph.apply(Gather::rows([0, 1, 4]), [table])];
        for rows in [[2, 2, 0], [3, 1, 1]] {
            let input = graph.linear(&graph.apply(Gather::rows(rows), [table]), &weight, bias);
            let state = graph.apply(Tanh, [&graph.linear(&states[0], &weight, &input)]);
            states.insert(0, graph.apply(Add, [&state, &state]));
        }
        graph.stack(&states)
    }
    let inputs = || draw([(5, 19), (19, 19), (1, 19)], 1);
    let ours = run(Tape::default(), recur, inputs());
    assert_close(&ours, &run(Oracle::default(), recur, inputs()), 2e-3, "linear");
}

#[test]
fn layout() {
    check(|| Gather::rows([2, 0, 2]), [(4, 3)]);
    check(|| Columns(1..3), [(4, 5)]);
    check(|| Beside, [(3, 2), (3, 4)]);
}

#[test]
fn dense() {
    check(|| Relu, [(3, 8)]);
    check(|| Add, [(3, 8), (3, 8)]);
    check(|| LayerNorm, [(3, 19), (1, 19), (1, 19)]);
    check(|| MaxPool(vec![0..3, 3..4, 4..6]), [(6, 4)]);
    check(|| Maxout, [(3, 8)]);
    check(|| Dropout::new(0.4, &mut Random::seed_from_u64(2)), [(5, 4)]);
}

#[test]
fn appending() {
    check(|| Append(vec![0..2, 2..5, 0..2, 5..5]), [(5, 3), (4, 3)]);
}

#[test]
fn cells() {
    check(|| GruCell, [(3, 57), (3, 57), (3, 19)]);
    check(|| LstmCell, [(3, 20), (3, 20), (3, 10)]);
}

#[test]
fn attention() {
    let additive =
        || AdditiveAttention { spans: vec![0..3, 3..5, 0..3], key_powers: KeyPowers::default() };
    check(additive, [(3, 18), (5, 18), (5, 37), (1, 18)]);
    let heads = || Heads { count: 2, spans: [0..1, 0..3, 3..5, 0..2].into() };
    for width in [8, 32, 72] {
        check(|| Attend(heads()), [(4, width), (5, width)]);
        check(|| Blend(heads()), [(4, 6), (5, width)]);
    }
    check(|| MeanOfHeads(2), [(4, 6)]);
}

#[test]
fn losses() {
    check(|| LogSoftmax, [(3, 4)]);
    check(|| CrossEntropy { targets: vec![1, 0, 3], smoothing: 0.1 }, [(3, 4)]);
    check(|| Coverage { outputs: vec![0..4, 4..6], weight: 0.5 }, [(6, 3)]);
}

#[test]
fn pointer() {
    let mut inputs = draw([(2, 4), (2, 3), (2, 1)], 1);
    inputs[1].values_mut().iter_mut().for_each(|attention| *attention = attention.abs());
    check_on(|| Point { symbols: [2, 2, 0, 1, 0].into(), spans: [0..3, 3..5].into() }, inputs);
}

#[test]
fn dropout_zeroes_its_share_and_keeps_the_mean() {
    let mask = Dropout::new(0.2, &mut Random::seed_from_u64(2)).mask(200, 100);
    let zeros = |values: &mut dyn Iterator<Item = &f32>| values.filter(|&&it| it == 0.0).count();
    assert!(zeros(&mut mask.values().iter()).abs_diff(4000) < 200);
    assert!(
        (0..100).all(|at| zeros(&mut mask.values()[at..].iter().step_by(100)).abs_diff(40) < 25)
    );
    assert!((mask.values().iter().sum::<f32>() / 20_000.0 - 1.0).abs() < 0.02);
}

#[test]
fn the_best_symbols_and_picked_cells() {
    let ([logs], burn) = (draw([(5, 70)], 1), Portable::<burn_ndarray::NdArray>::default());
    for count in [1, 4, 70] {
        assert_eq!(Direct.best(&logs, count), burn.best(&burn.constant(&logs), count));
    }
    let cells = [[4, 69], [0, 3], [4, 69]];
    assert_eq!(Direct.pick(&logs, &cells), burn.pick(&burn.constant(&logs), &cells));
}

#[test]
fn every_optimizer_with_and_without_clipping() {
    fn run<G: Differentiable>(graph: G, optimizer: Optimizer, clip: f32) -> Vec<Matrix> {
        let slot =
            |it: Matrix| [&it, &it.zeros_like(), &it.zeros_like()].map(|it| graph.upload(it));
        let mut slots = draw([(3, 11), (1, 4), (2, 2)], 1).map(slot);
        for step in 1..4 {
            let [a, b] = draw([(3, 11), (1, 4)], step as u64 + 1).map(|it| Some(graph.upload(&it)));
            let update = Update { optimizer, step, rate: 0.3, clip, weight_decay: 0.1 };
            graph.update(update, &mut slots, vec![a, b, None]);
        }
        slots.iter().flatten().map(|it| graph.download(it)).collect()
    }
    for optimizer in [Optimizer::Adam, Optimizer::AdaDelta, Optimizer::Momentum] {
        for clip in [1.0, 100.0] {
            let burns = run(Oracle::default(), optimizer, clip);
            assert_close(&run(Tape::default(), optimizer, clip), &burns, 1e-5, optimizer);
        }
    }
}
