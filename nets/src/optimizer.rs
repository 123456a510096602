//! Update rules.

use crate::matrix::vectorized;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Optimizer {
    /// With decay rates of 0.9 and 0.98.
    Adam,
    /// With a decay rate of 0.95 and an epsilon of 1e-6. Its usual learning rate is 1.
    AdaDelta,
    /// Gradient descent with a momentum of 0.9.
    Momentum,
}

/// What all values share in one update.
#[derive(Clone, Copy)]
pub(crate) struct Update {
    pub optimizer: Optimizer,
    /// Counted from 1.
    pub step: usize,
    pub rate: f32,
    /// The greatest norm of the gradient.
    pub clip: f32,
    pub weight_decay: f32,
}

impl Update {
    /// The share of a value that weight decay leaves.
    pub fn keep(&self) -> f32 {
        1.0 - self.rate * self.weight_decay
    }

    /// Adam's rate, which makes up for averages that start at zero.
    pub fn corrected_rate(&self) -> f32 {
        let step = self.step as f32;
        self.rate * (1.0 - 0.98f32.powf(step)).sqrt() / (1.0 - 0.9f32.powf(step))
    }
}

vectorized! {
    pub(crate) fn update(update: Update, scale: f32, gradient: &[f32], slot: [&mut [f32]; 3]) {
        let (Update { optimizer, rate, .. }, [values, first, second]) = (update, slot);
        let cells = values.iter_mut().zip(gradient).zip(first.iter_mut().zip(second));
        let keep = update.keep();
        // Averages that decay for long would turn subnormal, which is very slow.
        let flushed = |x: f32| if x.abs() < 1e-30 { 0.0 } else { x };
        match optimizer {
            Optimizer::Adam => {
                let rate = update.corrected_rate();
                for ((value, gradient), (mean, square)) in cells {
                    let gradient = gradient * scale;
                    *mean = flushed(0.9 * *mean + 0.1 * gradient);
                    *square = flushed(0.98 * *square + 0.02 * gradient * gradient);
                    *value = keep * *value - rate * *mean / (square.sqrt() + 1e-9);
                }
            }
            Optimizer::AdaDelta => {
                for ((value, gradient), (past_steps, square)) in cells {
                    let gradient = gradient * scale;
                    *square = flushed(0.95 * *square + 0.05 * gradient * gradient);
                    let step = ((*past_steps + 1e-6) / (*square + 1e-6)).sqrt() * gradient;
                    *past_steps = flushed(0.95 * *past_steps + 0.05 * step * step);
                    *value = keep * *value - rate * step;
                }
            }
            Optimizer::Momentum => {
                for ((value, gradient), (velocity, _)) in cells {
                    *velocity = flushed(0.9 * *velocity + rate * gradient * scale);
                    *value = keep * *value - *velocity;
                }
            }
        }
    }
}
