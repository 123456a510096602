use super::*;
use crate::graph::Portable;
use crate::train::Decay;
use crate::{Checkpoint, Optimizer, Status};
use rand::SeedableRng;

/// Keeps the last checkpoint, and fails after `epochs_left`.
pub struct Keeper {
    checkpoint: Option<Checkpoint>,
    epochs_left: usize,
}

impl Observer for Keeper {
    fn resume(&mut self) -> Option<Checkpoint> {
        self.checkpoint.clone()
    }

    fn batch_done(&mut self, _: Status) {}

    fn epoch_done(&mut self, checkpoint: &Checkpoint) -> std::io::Result<()> {
        self.checkpoint = Some(checkpoint.clone());
        self.epochs_left =
            self.epochs_left.checked_sub(1).ok_or(std::io::ErrorKind::Interrupted)?;
        Ok(())
    }
}

pub fn keeper(epochs_left: usize) -> Keeper {
    Keeper { checkpoint: None, epochs_left }
}

/// Symbol 1 is doubled, and the others are copied.
fn examples(count: usize, seed: u64) -> Vec<Example> {
    let mut random = Random::seed_from_u64(seed);
    let example = |_| {
        let source: Vec<Symbol> =
            (0..random.random_range(1..5)).map(|_| random.random_range(1..5)).collect();
        let target = source
            .iter()
            .flat_map(|&s| std::iter::repeat_n(s, if s == 1 { 2 } else { 1 }))
            .collect();
        Example { source, target, weight: 1.0 }
    };
    (0..count).map(example).collect()
}

fn learn(
    cell: Cell,
    optimizer: Optimizer,
    rate: f32,
    epochs: usize,
    keeper: &mut Keeper,
) -> std::io::Result<Rnn> {
    let shape =
        RnnShape { cell, embedding: 8, encoder: 16, decoder: 24, attention: 16, maxout: 16 };
    let schedule = Schedule {
        optimizer,
        learning_rate: rate,
        warmup: 5,
        decay: Decay::Linear,
        weight_decay: 0.0,
        clip: 1.0,
        dropout: 0.02,
        label_smoothing: 0.0,
        batch: 16,
        epochs,
        patience: epochs,
    };
    Rnn::train(shape, 5, [&examples(320, 1), &examples(40, 2)], &schedule, 7, Device::Cpu, keeper)
}

/// Follows each target through a decoder, and returns the log-probabilities at every step.
fn follow(mut decoder: Box<dyn Decoder>, examples: &[Example]) -> Vec<Vec<Vec<f32>>> {
    let mut free = examples.len();
    let mut all = Vec::new();
    for (source, example) in examples.iter().enumerate() {
        let mut state = source;
        let rows = [BOUNDARY].iter().chain(&example.target).map(|&symbol| {
            let logs = decoder.advance(&[Step { source, state, symbol }]);
            (state, free) = (free, free + 1);
            logs.values().to_vec()
        });
        all.push(rows.collect());
    }
    all
}

fn sources(examples: &[Example]) -> Vec<Vec<Symbol>> {
    examples.iter().map(|example| example.source.clone()).collect()
}

#[test]
fn every_cell_and_optimizer_learns() {
    for (cell, optimizer, rate) in [
        (Cell::Gru, Optimizer::Adam, 0.02),
        (Cell::Lstm, Optimizer::Adam, 0.02),
        (Cell::Gru, Optimizer::AdaDelta, 4.0),
        (Cell::Gru, Optimizer::Momentum, 0.2),
    ] {
        let net = learn(cell, optimizer, rate, 25, &mut keeper(99)).unwrap();
        let test = examples(50, 3);
        let logs = follow(net.decoder(&sources(&test), Device::Cpu), &test);
        let sure = |(example, logs): &(&Example, _)| {
            let symbols = example.target.iter().chain(&[BOUNDARY]);
            symbols
                .zip::<&Vec<Vec<f32>>>(logs)
                .all(|(&symbol, logs)| logs[symbol as usize].exp() > 0.5)
        };
        let right = test.iter().zip(logs).filter(sure).count();
        assert!(right >= 43, "{cell:?} with {optimizer:?}: {right} of 50");
    }
}

#[test]
fn an_interrupted_training_ends_with_the_same_weights() {
    let mut interrupted = keeper(1);
    assert!(learn(Cell::Gru, Optimizer::Adam, 0.02, 4, &mut interrupted).is_err());
    interrupted.epochs_left = 2;
    let resumed = learn(Cell::Gru, Optimizer::Adam, 0.02, 4, &mut interrupted).unwrap();
    assert_eq!(resumed, learn(Cell::Gru, Optimizer::Adam, 0.02, 4, &mut keeper(9)).unwrap());
}

#[test]
fn direct_decoding_agrees_with_burn() {
    for cell in [Cell::Gru, Cell::Lstm] {
        let net = learn(cell, Optimizer::Adam, 0.02, 1, &mut keeper(9)).unwrap();
        let test = examples(5, 4);
        let direct = follow(net.decoder(&sources(&test), Device::Cpu), &test);
        let burn = follow(
            net.decoder_on(Portable::<burn_ndarray::NdArray>::default(), &sources(&test)),
            &test,
        );
        for (ours, burns) in direct.concat().concat().iter().zip(burn.concat().concat()) {
            assert!((ours - burns).abs() < 1e-3, "{ours} and {burns}");
        }
    }
}
