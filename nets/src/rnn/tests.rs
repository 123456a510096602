use super::*;
use crate::decode::tests::follow;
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
pub fn examples(count: usize, seed: u64) -> Vec<Example> {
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

pub fn schedule(optimizer: Optimizer, rate: f32, epochs: usize) -> Schedule {
    Schedule {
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
    }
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
    let schedule = schedule(optimizer, rate, epochs);
    Rnn::train(shape, 5, [&examples(320, 1), &examples(40, 2)], &schedule, 7, Device::Cpu, keeper)
}

pub fn sources(examples: &[Example]) -> Vec<Vec<Symbol>> {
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
        let logs = follow(Rnn::decoder(&[net], &sources(&test), Device::Cpu), &test);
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
fn an_ensemble_scores_a_target_as_the_mean_of_its_networks_steps() {
    let nets = [Cell::Gru, Cell::Lstm]
        .map(|cell| learn(cell, Optimizer::Adam, 0.02, 1, &mut keeper(9)).unwrap());
    let (sources, targets) = (sources(&examples(3, 4)), examples(30, 5));
    let targets = targets.into_iter().map(|it| it.target).chain([vec![]]);
    let targets = Vec::from_iter((0..3).cycle().zip(targets));
    let scores = Rnn::score(&nets, &sources, &targets, Device::Cpu);
    for ((source, target), score) in targets.into_iter().zip(scores) {
        let example = [Example { source: sources[source].clone(), target, weight: 1.0 }];
        let own = nets.chunks(1).map(|net| {
            let logs = follow(Rnn::decoder(net, &sources[source..=source], Device::Cpu), &example);
            let symbols = example[0].target.iter().chain(&[BOUNDARY]);
            symbols.zip(&logs[0]).map(|(&symbol, logs)| logs[symbol as usize]).sum::<f32>()
        });
        assert!((own.sum::<f32>() / 2.0 - score).abs() < 1e-4);
    }
}
