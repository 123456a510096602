//! The kernels against burn's own operations. `tests/oracles` compares them with `transformers`.

use super::*;
use rand::{Rng, SeedableRng};
use std::cell::RefCell;

const WIDTH: usize = 24;

fn invented() -> Bert {
    let random = RefCell::new(crate::Random::seed_from_u64(1));
    let draw =
        |count| Vec::from_iter((0..count).map(|_| random.borrow_mut().random_range(-0.5..0.5)));
    let matrix = |rows, columns| Matrix::new(rows, columns, draw(rows * columns));
    let linear = |outputs, inputs| Linear::new(&matrix(outputs, inputs), draw(outputs));
    let norm = || Norm { gain: draw(WIDTH), bias: draw(WIDTH), epsilon: 1e-12 };
    let block = |_| {
        let [query, key, value, output] = [(); 4].map(|()| linear(WIDTH, WIDTH));
        let (widen, narrow) = (linear(40, WIDTH), linear(WIDTH, 40));
        Block {
            query,
            key,
            value,
            output,
            widen,
            narrow,
            attention_norm: norm(),
            output_norm: norm(),
        }
    };
    Bert {
        #[cfg(feature = "gpu")]
        on_gpu: Default::default(),
        heads: 3,
        embeddings: linear(50, WIDTH),
        positions: matrix(8, WIDTH),
        embedding_norm: norm(),
        blocks: (0..2).map(block).collect(),
        transform: linear(WIDTH, WIDTH),
        transform_norm: norm(),
        untied: None,
    }
}

/// A sentence of five subwords, and a rival for its third.
fn rows() -> Vec<Row> {
    let own =
        (0..5).map(|place| Row { symbol: 9 * place as Symbol, place, sees: [0..5, 0..0, 0..0] });
    own.chain([Row { symbol: 49, place: 2, sees: [0..2, 3..5, 5..6] }]).collect()
}

const WANTED: [usize; 3] = [5, 2, 0];

fn asked() -> [Vec<Symbol>; 3] {
    [vec![49, 0], vec![], vec![18]]
}

fn read(bert: &Bert, device: Device) -> Vec<f32> {
    let states = bert.encode(&rows(), &WANTED, device);
    [states.values(), &bert.predict(&states, &asked(), device).concat()].concat()
}

#[test]
fn the_kernels_agree_with_burn() {
    let bert = invented();
    let burn = portable::Bert::<burn_ndarray::NdArray>::from(&bert);
    let states = burn.encode(&rows(), &WANTED);
    let burns = [states.values(), &burn.predict(&states, &asked()).concat()].concat();
    let ours = read(&bert, Device::Cpu);
    assert_eq!((ours.len(), burns.len()), (3 * WIDTH + 3, 3 * WIDTH + 3));
    assert!(ours.iter().zip(burns).all(|(a, b)| (a - b).abs() < 1e-3));
}

#[cfg(feature = "gpu")]
#[test]
fn the_gpu_agrees_with_the_cpu() {
    let (bert, devices) = (invented(), [Device::Cpu, Device::gpu().unwrap()]);
    crate::gpu::tests::assert_close(devices.map(|device| read(&bert, device)));
}
