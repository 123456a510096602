//! A network's named tensors: on the host, in a model file, and in a graph.

use crate::Random;
use crate::graph::Graph;
use crate::matrix::Matrix;
use crate::ops::Linear;
use half::f16;
use half::slice::HalfFloatSliceExt;
use half::vec::HalfFloatVecExt;
use rand::Rng;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use std::collections::BTreeMap;

/// The name and shape of each tensor that a network has.
#[derive(Default)]
pub(crate) struct Layout(BTreeMap<String, Slot>);

struct Slot {
    rows: usize,
    columns: usize,
    /// First values are uniform within this distance of zero.
    spread: f32,
}

impl Layout {
    pub fn tensor(&mut self, name: &str, rows: usize, columns: usize, spread: f32) {
        self.0.insert(name.into(), Slot { rows, columns, spread });
    }

    /// A weight without a bias.
    pub fn projection(&mut self, name: &str, inputs: usize, outputs: usize) {
        self.tensor(&format!("{name}.weight"), inputs, outputs, (inputs as f32).sqrt().recip());
    }

    pub fn linear(&mut self, name: &str, inputs: usize, outputs: usize) {
        self.projection(name, inputs, outputs);
        self.tensor(&format!("{name}.bias"), 1, outputs, 0.0);
    }

    pub fn initialize(&self, random: &mut Random) -> Weights {
        let tensors = self.0.iter().map(|(name, slot)| {
            let values =
                (0..slot.rows * slot.columns).map(|_| random.random_range(-1.0..1.0) * slot.spread);
            (name.clone(), Matrix::new(slot.rows, slot.columns, values.collect()))
        });
        Weights(tensors.collect())
    }

    pub fn fits(&self, weights: &Weights) -> bool {
        let expected = self.0.iter().map(|(name, slot)| (name, (slot.rows, slot.columns)));
        expected.eq(weights.0.iter().map(|(name, matrix)| (name, matrix.0.dim())))
    }
}

/// Serialized in half precision, which halves a model file.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Weights(pub BTreeMap<String, Matrix>);

impl Weights {
    /// The values that a model file would give back.
    pub fn rounded(mut self) -> Self {
        for value in self.0.values_mut().flat_map(Matrix::values_mut) {
            *value = f16::from_f32(*value).to_f32();
        }
        self
    }

    pub fn count(&self) -> usize {
        self.0.values().map(|matrix| matrix.values().len()).sum()
    }
}

/// Rows, columns, and each value's two bytes, the low one first.
type Stored = (usize, usize, Vec<[u8; 2]>);

impl Serialize for Weights {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, matrix)| {
            let bytes = Vec::from_f32_slice(matrix.values()).into_iter().map(f16::to_le_bytes);
            (name, (matrix.height(), matrix.width(), bytes.collect::<Vec<_>>()))
        }))
    }
}

impl<'de> Deserialize<'de> for Weights {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut weights = Self::default();
        for (name, (rows, columns, bytes)) in BTreeMap::<String, Stored>::deserialize(deserializer)?
        {
            let halves: Vec<f16> = bytes.into_iter().map(f16::from_le_bytes).collect();
            let values = ndarray::ArcArray2::from_shape_vec((rows, columns), halves.to_f32_vec());
            weights.0.insert(name, Matrix(values.map_err(D::Error::custom)?));
        }
        Ok(weights)
    }
}

/// Weights as tensors of a graph.
pub(crate) struct Bound<G: Graph> {
    pub graph: G,
    names: Vec<String>,
    pub tensors: Vec<G::Tensor>,
}

impl<G: Graph> Bound<G> {
    pub fn new(graph: &G, weights: &Weights, bind: fn(&G, &Matrix) -> G::Tensor) -> Self {
        let tensors = weights.0.values().map(|matrix| bind(graph, matrix)).collect();
        Self { graph: graph.clone(), names: weights.0.keys().cloned().collect(), tensors }
    }

    fn find(&self, name: &str) -> Option<G::Tensor> {
        let index = self.names.binary_search_by(|known| known.as_str().cmp(name)).ok()?;
        Some(self.tensors[index].clone())
    }

    pub fn tensor(&self, name: &str) -> G::Tensor {
        self.find(name).expect("the weights fit the layout")
    }

    pub fn layer(&self, name: &str) -> Layer<G> {
        let (weight, bias) =
            (self.tensor(&format!("{name}.weight")), self.find(&format!("{name}.bias")));
        Layer { graph: self.graph.clone(), op: Linear::default(), weight, bias }
    }
}

/// A linear layer or a projection.
pub(crate) struct Layer<G: Graph> {
    graph: G,
    op: Linear,
    weight: G::Tensor,
    bias: Option<G::Tensor>,
}

impl<G: Graph> Layer<G> {
    pub fn apply(&self, x: &G::Tensor) -> G::Tensor {
        self.add_to(self.bias.as_ref().expect("a linear layer has a bias"), x)
    }

    /// `sum + x * weight`.
    pub fn add_to(&self, sum: &G::Tensor, x: &G::Tensor) -> G::Tensor {
        self.graph.apply(self.op.clone(), [x, &self.weight, sum])
    }
}
