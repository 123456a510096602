//! A learned choice among options: a softmax over the sum of a fixed offset, a small network over
//! measures, and weights for hashed facts.

use crate::words::features::Choice;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A choice with how often each option was right.
pub struct Example {
    pub choice: Choice,
    pub right: Vec<f32>,
}

impl Example {
    pub fn new(choice: Choice, right: usize, weight: f32) -> Self {
        Self {
            right: (0..choice.options())
                .map(|option| if option == right { weight } else { 0.0 })
                .collect(),
            choice,
        }
    }
}

/// How a ranker is trained.
#[derive(Clone, Copy)]
pub struct Hyperparameters {
    /// The width of the hidden layer; 0 makes the ranker linear.
    pub hidden: usize,
    /// The most hashed weights, a power of two.
    pub weights: usize,
    pub epochs: usize,
    /// The learning rates of the network and of the hashed weights.
    pub rates: [f32; 2],
    /// The share of the context that is hidden at each showing.
    pub dropout: f32,
    pub seed: u64,
}

/// Hashed weights, as multiples of [`HashedWeights::STEP`].
#[derive(Clone, Debug)]
pub(super) struct HashedWeights(pub Vec<i8>);

impl HashedWeights {
    const STEP: f32 = 1.0 / 64.0;

    fn new(weights: &[f32]) -> Self {
        Self(weights.iter().map(|weight| (weight / Self::STEP).round() as i8).collect())
    }

    fn sum(&self, choice: &Choice, option: usize) -> f32 {
        let mut steps = 0;
        choice.places(option, self.0.len(), |place| steps += i32::from(self.0[place]));
        steps as f32 * Self::STEP
    }
}

/// Without training, it goes by the offsets alone.
#[derive(Clone, Debug)]
pub struct Ranker {
    /// The mean of each measure and the inverse of its spread.
    pub(super) scales: Vec<(f32, f32)>,
    /// A row for each measure and one for the bias, with a weight for each hidden unit and one
    /// for the direct path. The last row holds the output weights of the hidden units.
    pub(super) network: Vec<f32>,
    pub(super) table: HashedWeights,
}

impl Default for Ranker {
    fn default() -> Self {
        Self { scales: Vec::new(), network: vec![0.0; 2], table: HashedWeights(vec![0]) }
    }
}

/// Turns scores into log-probabilities.
pub fn normalize(scores: &mut [f32]) {
    let top = scores.iter().copied().fold(f32::MIN, f32::max);
    let total = top + scores.iter().map(|score| (score - top).exp()).sum::<f32>().ln();
    scores.iter_mut().for_each(|score| *score -= total);
}

/// The most hidden units, with the direct path.
pub(super) const MAX_WIDTH: usize = 65;

impl Ranker {
    pub(super) fn width(&self) -> usize {
        self.network.len() / (self.scales.len() + 2)
    }

    fn inputs(&self, measures: &[f32]) -> impl Iterator<Item = f32> {
        self.scales
            .iter()
            .zip(measures)
            .map(|((mean, scale), value)| ((value - mean) * scale).clamp(-6.0, 6.0))
            .chain([1.0])
    }

    /// The score without the hashed weights. Leaves the hidden layer's values, and last the direct
    /// path's, in `layer`.
    fn score(&self, choice: &Choice, option: usize, layer: &mut [f32]) -> f32 {
        // The sums stay in registers, so many at a time.
        const LANES: usize = 12;
        let (width, inputs) = (layer.len(), || self.inputs(choice.measures(option)));
        let (blocks, rest) = layer.as_chunks_mut::<LANES>();
        for (block, first) in blocks.iter_mut().zip((0..).step_by(LANES)) {
            *block = inputs().zip(self.network.chunks_exact(width)).fold(
                [0.0; LANES],
                |sums, (input, row)| {
                    let row = &row[first..first + LANES];
                    std::array::from_fn(|at| sums[at] + input * row[at])
                },
            );
        }
        for (sum, at) in rest.iter_mut().zip(width - width % LANES..) {
            let rows = inputs().zip(self.network.chunks_exact(width));
            *sum = rows.fold(0.0, |sum, (input, row)| sum + input * row[at]);
        }
        let outputs = &self.network[self.network.len() - layer.len()..];
        let (direct, hidden) = layer.split_last().expect("the direct path");
        choice.offset(option)
            + direct
            + hidden.iter().zip(outputs).map(|(value, weight)| value.max(0.0) * weight).sum::<f32>()
    }

    /// The log-probability of each option.
    pub fn rank(&self, choice: &Choice) -> Vec<f32> {
        let layer = &mut [0.0; MAX_WIDTH][..self.width().clamp(1, MAX_WIDTH)];
        let mut scores: Vec<f32> = (0..choice.options())
            .map(|option| self.score(choice, option, layer) + self.table.sum(choice, option))
            .collect();
        normalize(&mut scores);
        scores
    }

    fn untrained(
        examples: &[&Example],
        parameters: Hyperparameters,
        random: &mut ChaCha8Rng,
    ) -> Self {
        let rows = || {
            examples.iter().flat_map(|example| {
                (0..example.choice.options()).map(|option| example.choice.measures(option))
            })
        };
        let (count, measures) = (rows().count() as f64, examples[0].choice.measures(0).len());
        let mut sums = vec![(0.0, 0.0); measures];
        rows().for_each(|row| {
            sums.iter_mut()
                .zip(row)
                .for_each(|(sum, &x)| *sum = (sum.0 + f64::from(x), sum.1 + f64::from(x * x)))
        });
        let scale = |(sum, squares): (f64, f64)| {
            (
                (sum / count) as f32,
                ((squares / count - (sum / count).powi(2)).max(0.0) as f32 + 0.1).sqrt().recip(),
            )
        };
        let width = parameters.hidden + 1;
        let weight = |at: usize| {
            let is_hidden = at % width < parameters.hidden && at / width <= measures;
            if is_hidden {
                random.random_range(-1.0..1.0) / (measures as f32).max(1.0).sqrt()
            } else {
                0.0
            }
        };
        let hashes: usize = examples.iter().map(|example| example.choice.touched()).sum();
        Self {
            scales: sums.into_iter().map(scale).collect(),
            network: (0..(measures + 2) * width).map(weight).collect(),
            table: HashedWeights(vec![0; hashes.next_power_of_two().min(parameters.weights)]),
        }
    }

    /// Minimizes the cross-entropy with AdaGrad.
    pub fn train(examples: &[&Example], parameters: Hyperparameters) -> Self {
        let mut examples: Vec<&Example> =
            examples.iter().copied().filter(|example| example.choice.options() > 1).collect();
        if examples.is_empty() {
            return Self::default();
        }
        let mut random = ChaCha8Rng::seed_from_u64(parameters.seed);
        let mut ranker = Self::untrained(&examples, parameters, &mut random);
        let (width, size) = (ranker.width(), ranker.table.0.len());
        let (mut gradient, mut layers, mut choice) =
            (vec![0.0; ranker.network.len()], Vec::new(), Choice::default());
        let mut table = vec![0.0f32; size];
        // Starting above zero keeps a fact that is seen once from getting a whole step.
        let (mut network_squares, mut table_squares) =
            (vec![1.0f32; gradient.len()], vec![0.5; size]);
        // A small corpus needs more epochs for as many updates.
        let stretch = (1000.0 / examples.len() as f32).sqrt().clamp(1.0, 4.0);
        let epochs = (parameters.epochs as f32 * stretch) as usize;
        for epoch in 0..epochs {
            examples.shuffle(&mut random);
            let [network_rate, table_rate] = parameters
                .rates
                .map(|rate| rate * (2.0 * (1.0 - epoch as f32 / epochs as f32)).min(1.0));
            for batch in examples.chunks(8) {
                for example in batch {
                    choice.clone_from(&example.choice);
                    choice.context.retain(|_| random.random::<f32>() >= parameters.dropout);
                    layers.resize(choice.options() * width, 0.0);
                    let scores =
                        layers.chunks_exact_mut(width).enumerate().map(|(option, layer)| {
                            let mut score = ranker.score(&choice, option, layer);
                            choice.places(option, size, |place| score += table[place]);
                            score
                        });
                    let mut scores: Vec<f32> = scores.collect();
                    normalize(&mut scores);
                    let weight: f32 = example.right.iter().sum();
                    for (option, layer) in layers.chunks_exact_mut(width).enumerate() {
                        let error = weight * scores[option].exp() - example.right[option];
                        if error.abs() < 2e-3 {
                            continue;
                        }
                        ranker.add_gradient(choice.measures(option), error, layer, &mut gradient);
                        choice.places(option, size, |place| {
                            table_squares[place] += error * error;
                            table[place] -= table_rate * error / table_squares[place].sqrt();
                        });
                    }
                }
                for ((weight, gradient), squares) in
                    ranker.network.iter_mut().zip(&mut gradient).zip(&mut network_squares)
                {
                    *squares += *gradient * *gradient;
                    *weight -= network_rate * std::mem::take(gradient) / squares.sqrt();
                }
            }
        }
        ranker.table = HashedWeights::new(&table);
        ranker
    }

    fn add_gradient(&self, measures: &[f32], error: f32, layer: &mut [f32], gradient: &mut [f32]) {
        let last_row = self.network.len() - layer.len();
        let (rows, of_outputs) = gradient.split_at_mut(last_row);
        let (direct, hidden) = layer.split_last_mut().expect("the direct path");
        *direct = error;
        for ((value, of_output), output) in
            hidden.iter_mut().zip(of_outputs).zip(&self.network[last_row..])
        {
            *of_output += error * value.max(0.0);
            *value = if *value > 0.0 { error * output } else { 0.0 };
        }
        for (input, row) in self.inputs(measures).zip(rows.chunks_exact_mut(layer.len())) {
            row.iter_mut()
                .zip(&*layer)
                .for_each(|(gradient, of_value)| *gradient += input * of_value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARAMETERS: Hyperparameters = Hyperparameters {
        hidden: 8,
        weights: 1 << 10,
        epochs: 40,
        rates: [0.2, 0.2],
        dropout: 0.0,
        seed: 1,
    };

    fn learn(choice: impl Fn(u64) -> Choice, right: impl Fn(u64) -> usize) -> Ranker {
        let examples: Vec<_> =
            (0..200).map(|case| Example::new(choice(case), right(case), 1.0)).collect();
        Ranker::train(&examples.iter().collect::<Vec<_>>(), PARAMETERS)
    }

    #[test]
    fn learns_what_no_linear_model_can() {
        let choice = |case: u64| {
            let mut choice = Choice::default();
            [0.0, 1.0]
                .into_iter()
                .for_each(|own| choice.push(&[own, (case % 2) as f32, (case / 2 % 2) as f32], &[]));
            choice
        };
        let right = |case: u64| ((case ^ (case / 2)) % 2) as usize;
        let ranker = learn(choice, right);
        assert!((0..4).all(|case| ranker.rank(&choice(case))[right(case)].exp() > 0.9));
    }

    #[test]
    fn probabilities_are_the_frequencies_in_each_context() {
        let choice = |case: u64| {
            let mut choice = Choice::default();
            choice.context.push(case % 2);
            [1, 2].into_iter().for_each(|own| choice.push(&[], &[own]));
            choice
        };
        let ranker = learn(choice, |case| usize::from(case % 2 == 0 || case % 8 == 1));
        assert!(ranker.rank(&choice(0))[1].exp() > 0.95);
        assert!((ranker.rank(&choice(1))[1].exp() - 0.25).abs() < 0.05);
    }
}
