//! A network's named tensors: on the host, in a model file, and in a graph.

use crate::Random;
use crate::graph::Graph;
use crate::matrix::Matrix;
use crate::ops::Linear;
use half::f16;
use half::slice::HalfFloatSliceExt;
use half::vec::HalfFloatVecExt;
use rand::Rng;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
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

/// A network's tensors by name. They are serialized as safetensors in half precision.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Weights(pub(crate) BTreeMap<String, Matrix>);

impl Weights {
    /// Adds a tensor from its values in half precision, each with its low byte first.
    pub fn insert(&mut self, name: String, shape: [usize; 2], bytes: &[u8]) -> Result<(), String> {
        let halves: Vec<f16> =
            bytes.as_chunks().0.iter().copied().map(f16::from_le_bytes).collect();
        let values = ndarray::ArcArray2::from_shape_vec(shape, halves.to_f32_vec());
        self.0.insert(name, Matrix(values.map_err(|error| error.to_string())?));
        Ok(())
    }

    pub fn to_safetensors(&self) -> Vec<u8> {
        let halves = |matrix: &Matrix| {
            Vec::from_f32_slice(matrix.values()).into_iter().flat_map(f16::to_le_bytes).collect()
        };
        let bytes: Vec<Vec<u8>> = self.0.values().map(halves).collect();
        let views = self.0.iter().zip(&bytes).map(|((name, matrix), bytes)| {
            let view = TensorView::new(Dtype::F16, matrix.0.shape().into(), bytes);
            (name, view.expect("two bytes a value"))
        });
        safetensors::serialize(views, None).expect("plain matrices")
    }

    fn from_safetensors(bytes: &[u8]) -> Result<Self, String> {
        let (mut weights, file) = (Self::default(), SafeTensors::deserialize(bytes));
        for (name, tensor) in file.map_err(|error| error.to_string())?.tensors() {
            let (Dtype::F16, &[rows, columns]) = (tensor.dtype(), tensor.shape()) else {
                return Err(format!("`{name}` is no matrix in half precision"));
            };
            weights.insert(name, [rows, columns], tensor.data())?;
        }
        Ok(weights)
    }

    /// The values that a model file would give back.
    pub(crate) fn rounded(mut self) -> Self {
        for value in self.0.values_mut().flat_map(Matrix::values_mut) {
            *value = f16::from_f32(*value).to_f32();
        }
        self
    }

    pub fn count(&self) -> usize {
        self.0.values().map(|matrix| matrix.values().len()).sum()
    }
}

impl Serialize for Weights {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.to_safetensors())
    }
}

impl<'de> Deserialize<'de> for Weights {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_safetensors(&serde_bytes::ByteBuf::deserialize(deserializer)?)
            .map_err(D::Error::custom)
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
