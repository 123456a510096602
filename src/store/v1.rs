//! What version 1 of several parts has in common.

use super::Decoded;
use normwerk_nets::Weights;
use std::collections::BTreeMap;

/// Each tensor's rows, columns, and values in half precision.
pub type Tensors = BTreeMap<String, (usize, usize, Vec<[u8; 2]>)>;

pub fn weights(tensors: Tensors) -> Decoded<Weights> {
    let mut weights = Weights::default();
    for (name, (rows, columns, values)) in tensors {
        weights.insert(name, [rows, columns], values.as_flattened())?;
    }
    Ok(weights)
}
