//! The training loop that all networks share.

use crate::device::on_device;
use crate::graph::{Differentiable, Graph, Slot};
use crate::matrix::Matrix;
use crate::ops::Dropout;
use crate::optimizer::{Optimizer, Update};
use crate::weights::{Bound, Layout, Weights};
use crate::{Device, Example, Random};
use rand::{SeedableRng, seq::SliceRandom};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// How a network is trained.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    pub optimizer: Optimizer,
    pub learning_rate: f32,
    /// The number of updates over which the rate rises from zero.
    pub warmup: usize,
    pub decay: Decay,
    pub weight_decay: f32,
    /// The greatest norm of the gradient.
    pub clip: f32,
    pub dropout: f32,
    pub label_smoothing: f32,
    /// Examples in a batch; for transformers and classifiers, symbols.
    pub batch: usize,
    pub epochs: usize,
    /// Training stops after this many epochs without a better dev accuracy.
    pub patience: usize,
}

/// How the learning rate falls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decay {
    None,
    /// To zero at the end of the last epoch.
    Linear,
    /// With the inverse square root of the step, after the warm-up.
    Noam,
}

impl Schedule {
    fn rate(&self, step: usize, done: f32) -> f32 {
        let warmed = step as f32 / self.warmup.max(1) as f32;
        let decay = match self.decay {
            Decay::None => 1.0,
            Decay::Linear => 1.0 - done,
            Decay::Noam => warmed.max(1.0).sqrt().recip(),
        };
        self.learning_rate * warmed.min(1.0) * decay
    }
}

/// Where a training stands.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    /// The share of the scheduled work that is done.
    pub done: f32,
    /// The mean loss of this epoch so far.
    pub loss: f32,
    /// The best dev accuracy so far.
    pub accuracy: f32,
}

/// All that is needed to go on after an epoch, to the same result as without a break.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Checkpoint {
    epoch: usize,
    step: usize,
    weights: BTreeMap<String, Matrix>,
    moments: Vec<[Matrix; 2]>,
    best: Weights,
    best_accuracy: f32,
    best_epoch: usize,
}

/// Follows a training.
pub trait Observer {
    /// The checkpoint to go on from. It must come from the same data, shape, schedule and seed.
    fn resume(&mut self) -> Option<Checkpoint>;
    fn batch_done(&mut self, status: Status);
    /// An error ends the training.
    fn epoch_done(&mut self, checkpoint: &Checkpoint) -> std::io::Result<()>;
}

/// Dropout while training, and nothing otherwise.
pub(crate) struct Noise<'a>(pub Option<(f32, &'a mut Random)>);

impl Noise<'_> {
    pub fn apply<G: Graph>(&mut self, graph: &G, x: G::Tensor) -> G::Tensor {
        match &mut self.0 {
            Some((rate, random)) if *rate > 0.0 => graph.apply(Dropout::new(*rate, random), [&x]),
            _ => x,
        }
    }
}

/// Shuffled batches of at most `size` symbols, or of one example. Similar lengths go together.
pub(crate) fn by_tokens(examples: &[Example], size: usize, random: &mut Random) -> Vec<Vec<usize>> {
    let length = |at: usize| examples[at].source.len().max(examples[at].target.len()) + 1;
    let mut order: Vec<usize> = (0..examples.len()).collect();
    order.shuffle(random);
    order.sort_by_key(|&at| length(at).ilog2());
    let (mut batches, mut filled) = (Vec::<Vec<usize>>::new(), 0);
    for at in order {
        filled += length(at);
        match batches.last_mut() {
            Some(batch) if filled <= size => batch.push(at),
            _ => {
                batches.push(vec![at]);
                filled = length(at);
            }
        }
    }
    batches.shuffle(random);
    batches
}

/// A network with its training and dev data.
pub(crate) trait Task {
    fn layout(&self) -> Layout;
    /// One epoch's batches of example numbers.
    fn batches(&self, size: usize, random: &mut Random) -> Vec<Vec<usize>>;
    fn loss<G: Graph>(
        &self,
        weights: &Bound<G>,
        batch: &[usize],
        smoothing: f32,
        noise: Noise,
    ) -> G::Tensor;
    /// On the dev data.
    fn accuracy<G: Graph>(&self, weights: &Bound<G>) -> f32;
}

/// Losses stay on the device for so many batches, so that it need not wait for the host.
const REPORT: usize = 16;

/// Trains for one epoch. The weights and the optimizer's memories come back to the host at its end.
fn epoch<G: Differentiable>(
    graph: &G,
    task: &impl Task,
    schedule: &Schedule,
    mut random: Random,
    state: &mut Checkpoint,
    observer: &mut dyn Observer,
) -> std::io::Result<()> {
    let diverged = || std::io::Error::other("the training diverged; lower `learning_rate`");
    let batches = task.batches(schedule.batch, &mut random);
    let slots = state.weights.values().zip(&state.moments);
    let mut slots: Vec<Slot<G>> =
        slots.map(|(values, [a, b])| [values, a, b].map(|it| graph.upload(it))).collect();
    let (mut losses, mut total) = (Vec::new(), 0.0);
    for (index, batch) in batches.iter().enumerate() {
        let parameters = slots.iter().map(|slot| graph.parameter(&slot[0]));
        let bound = Bound::new(graph, &state.best, parameters);
        let noise = Noise(Some((schedule.dropout, &mut random)));
        let loss = task.loss(&bound, batch, schedule.label_smoothing, noise);
        let (loss, gradients) = graph.gradients(loss, bound.into_tensors());
        let done =
            (state.epoch as f32 + index as f32 / batches.len() as f32) / schedule.epochs as f32;
        state.step += 1;
        let Schedule { optimizer, clip, weight_decay, .. } = *schedule;
        let (step, rate) = (state.step, schedule.rate(state.step, done));
        graph.update(Update { optimizer, step, rate, clip, weight_decay }, &mut slots, gradients);
        losses.push(loss);
        if losses.len() == REPORT || index == 0 || index + 1 == batches.len() {
            total += losses.drain(..).map(|loss| graph.download(&loss).values()[0]).sum::<f32>();
            if !total.is_finite() {
                return Err(diverged());
            }
            let (loss, accuracy) = (total / (index + 1) as f32, state.best_accuracy);
            observer.batch_done(Status { done, loss, accuracy });
        }
    }
    for ((values, [a, b]), slot) in state.weights.values_mut().zip(&mut state.moments).zip(slots) {
        [*values, *a, *b] = slot.map(|it| graph.download(&it));
    }
    let mut values = state.weights.values().flat_map(Matrix::values);
    if values.all(|value| value.is_finite()) { Ok(()) } else { Err(diverged()) }
}

/// Returns the weights of the epoch with the best dev accuracy, the latest among equals.
pub(crate) fn train(
    task: &impl Task,
    schedule: &Schedule,
    seed: u64,
    device: Device,
    observer: &mut dyn Observer,
) -> std::io::Result<Weights> {
    let mut random = Random::seed_from_u64(seed);
    let mut state = observer.resume().unwrap_or_else(|| {
        let best = task.layout().initialize(&mut random);
        let moments =
            best.0.values().map(|matrix| [matrix.zeros_like(), matrix.zeros_like()]).collect();
        Checkpoint { weights: best.0.clone(), moments, best, ..Checkpoint::default() }
    });
    while state.epoch < schedule.epochs && state.epoch - state.best_epoch < schedule.patience {
        let mut random = Random::seed_from_u64(seed);
        random.set_stream(state.epoch as u64 + 1);
        on_device!(device, |graph, _| epoch(&graph, task, schedule, random, &mut state, observer))?;
        state.epoch += 1;
        let weights = Weights(state.weights.clone());
        let accuracy =
            on_device!(device, |_, graph| task.accuracy(&Bound::constant(&graph, &weights)));
        if accuracy >= state.best_accuracy {
            (state.best, state.best_accuracy, state.best_epoch) = (weights, accuracy, state.epoch);
        }
        observer.epoch_done(&state)?;
    }
    Ok(state.best.rounded())
}
