//! Every kernel must agree with burn's own operations, in value and in gradient.

use super::layout::Above;
use super::*;
use crate::Random;
use crate::graph::{Differentiable, Fused, Portable};
use rand::{Rng, SeedableRng};

fn run<const N: usize>(
    graph: impl Differentiable,
    op: impl Op<N>,
    shapes: [(usize, usize); N],
) -> Vec<Matrix> {
    let mut random = Random::seed_from_u64(1);
    let mut draw = |(rows, columns)| {
        let values = (0..rows * columns).map(|_| random.random_range(-2.0..2.0)).collect();
        graph.parameter(&Matrix::new(rows, columns, values))
    };
    let inputs = shapes.map(&mut draw);
    let output = graph.apply(op, inputs.each_ref());
    let values = graph.read(&output);
    // A random linear layer gives every output value its own gradient.
    let mixer = [(values.width(), 1), (values.height(), 1)].map(&mut draw);
    let mixed = graph.apply(Linear::default(), [&output, &mixer[0], &mixer[1]]);
    let gradients = graph.gradients(graph.apply(Tanh, [&mixed]), &inputs);
    gradients.into_iter().map(Option::unwrap).chain([values]).collect()
}

fn check<const N: usize, O: Op<N>>(op: impl Fn() -> O, shapes: [(usize, usize); N]) {
    let oracle = Portable::<burn_autodiff::Autodiff<burn_ndarray::NdArray>>::default();
    for (ours, burns) in run(Fused, op(), shapes).iter().zip(run(oracle, op(), shapes)) {
        assert_eq!(ours.0.dim(), burns.0.dim());
        for (ours, burns) in ours.values().iter().zip(burns.values()) {
            assert!((ours - burns).abs() < 2e-4, "{:?}: {ours} and {burns}", op());
        }
    }
}

#[test]
fn layout() {
    check(|| Gather::rows([2, 0, 2]), [(4, 3)]);
    check(|| Columns(1..3), [(4, 5)]);
    check(|| Beside, [(3, 2), (3, 4)]);
    check(|| Above, [(2, 3), (4, 3)]);
}

#[test]
fn dense() {
    check(Linear::default, [(19, 5), (5, 3), (1, 3)]);
    check(Linear::default, [(4, 18), (18, 2), (4, 2)]);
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
    check(|| AdditiveAttention(vec![0..3, 3..5, 0..3]), [(3, 18), (5, 18), (5, 4), (1, 18)]);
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
    fn run(graph: impl Differentiable) -> Vec<Matrix> {
        let inputs = [(2, 4), (2, 3), (2, 1)].map(|(rows, columns)| {
            let values = (1..=rows * columns).map(|at| (at as f32).sin().abs()).collect();
            graph.parameter(&Matrix::new(rows, columns, values))
        });
        let point = Point { symbols: [2, 2, 0, 1, 0].into(), spans: [0..3, 3..5].into() };
        let logs = graph.apply(point, inputs.each_ref());
        let values = graph.read(&logs);
        let loss = graph.apply(CrossEntropy { targets: vec![2, 3], smoothing: 0.1 }, [&logs]);
        graph.gradients(loss, &inputs).into_iter().map(Option::unwrap).chain([values]).collect()
    }
    let oracle = Portable::<burn_autodiff::Autodiff<burn_ndarray::NdArray>>::default();
    for (ours, burns) in run(Fused).iter().zip(run(oracle)) {
        assert!(ours.values().iter().zip(burns.values()).all(|(a, b)| (a - b).abs() < 1e-4));
    }
}
