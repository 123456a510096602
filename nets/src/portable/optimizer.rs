//! The update rules in burn's own operations. Nothing leaves the device.

use crate::optimizer::{Optimizer, Update};
use burn_tensor::{Tensor, backend::Backend};

pub fn update<B: Backend>(
    update: Update,
    slots: &mut [[Tensor<B, 2>; 3]],
    gradients: Vec<Option<Tensor<B, 2>>>,
) {
    let square = |x: &Tensor<B, 2>| x.clone() * x.clone();
    let squares = gradients.iter().flatten().map(|gradient| square(gradient).sum());
    let Some(norm) = squares.reduce(|a, b| a + b).map(Tensor::sqrt) else { return };
    let scale = (norm.clamp_min(update.clip).recip() * update.clip).reshape([1, 1]);
    for ([values, first, second], gradient) in slots.iter_mut().zip(gradients) {
        let Some(gradient) = gradient.map(|gradient| gradient * scale.clone()) else { continue };
        let step = match update.optimizer {
            Optimizer::Adam => {
                *second = second.clone() * 0.98 + square(&gradient) * 0.02;
                *first = first.clone() * 0.9 + gradient * 0.1;
                first.clone() / (second.clone().sqrt() + 1e-9) * update.corrected_rate()
            }
            Optimizer::AdaDelta => {
                *second = second.clone() * 0.95 + square(&gradient) * 0.05;
                let step = ((first.clone() + 1e-6) / (second.clone() + 1e-6)).sqrt() * gradient;
                *first = first.clone() * 0.95 + square(&step) * 0.05;
                step * update.rate
            }
            Optimizer::Momentum => {
                *first = first.clone() * 0.9 + gradient * update.rate;
                first.clone()
            }
        };
        *values = values.clone() * update.keep() - step;
    }
}
