//! A network's named tensors: on the host, in a model file, and in a graph.

use crate::Random;
use crate::graph::{Graph, Inference};
use crate::matrix::Matrix;
use half::f16;
use half::slice::HalfFloatSliceExt;
use half::vec::HalfFloatVecExt;
use rand::Rng;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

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
        let expected = self.0.iter().map(|(name, slot)| (name, [slot.rows, slot.columns]));
        expected.eq(weights.0.iter().map(|(name, matrix)| (name, matrix.shape())))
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
        self.0.insert(name, Matrix::checked(shape, halves.to_f32_vec())?);
        Ok(())
    }

    pub fn to_safetensors(&self) -> Vec<u8> {
        let halves = |matrix: &Matrix| {
            Vec::from_f32_slice(matrix.values()).into_iter().flat_map(f16::to_le_bytes).collect()
        };
        let bytes: Vec<Vec<u8>> = self.0.values().map(halves).collect();
        let views = self.0.iter().zip(&bytes).map(|((name, matrix), bytes)| {
            let view = TensorView::new(Dtype::F16, matrix.shape().into(), bytes);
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

/// A tensor, and what it becomes once it is used as a weight.
struct Entry<G: Graph> {
    name: String,
    tensor: G::Tensor,
    weight: OnceLock<Arc<G::Weight>>,
}

/// Weights as tensors of a graph.
pub(crate) struct Bound<G: Graph> {
    pub graph: G,
    /// Sorted by name.
    entries: Vec<Entry<G>>,
}

impl<G: Graph> Bound<G> {
    /// There is a tensor for each of the weights, in their order.
    pub fn new(graph: &G, weights: &Weights, tensors: impl Iterator<Item = G::Tensor>) -> Self {
        let entry = |(name, tensor)| Entry { name, tensor, weight: OnceLock::new() };
        let entries = weights.0.keys().cloned().zip(tensors).map(entry);
        Self { graph: graph.clone(), entries: entries.collect() }
    }

    pub fn constant(graph: &G, weights: &Weights) -> Self {
        Self::new(graph, weights, weights.0.values().map(|matrix| graph.constant(matrix)))
    }

    pub fn into_tensors(self) -> Vec<G::Tensor> {
        self.entries.into_iter().map(|entry| entry.tensor).collect()
    }

    fn find(&self, name: &str) -> Option<&Entry<G>> {
        let index = self.entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok()?;
        Some(&self.entries[index])
    }

    pub fn tensor(&self, name: &str) -> G::Tensor {
        self.find(name).expect("the weights fit the layout").tensor.clone()
    }

    pub fn layer(&self, name: &str) -> Layer<G> {
        let Entry { tensor, weight, .. } =
            self.find(&[name, ".weight"].concat()).expect("the weights fit the layout");
        Layer {
            graph: self.graph.clone(),
            weight: weight.get_or_init(|| self.graph.weight(tensor).into()).clone(),
            bias: self.find(&[name, ".bias"].concat()).map(|bias| bias.tensor.clone()),
        }
    }
}

/// A trained network's weights as each device holds them, from their first use there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Resident(Arc<Mutex<Vec<Arc<dyn Any + Send + Sync>>>>);

impl Resident {
    pub fn on<G: Inference>(&self, graph: &G, weights: &Weights) -> Arc<Bound<G>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.iter().find_map(|bound| bound.clone().downcast().ok()).unwrap_or_else(|| {
            let bound = Arc::new(Bound::constant(graph, weights));
            all.push(bound.clone());
            bound
        })
    }
}

/// It holds only copies.
impl PartialEq for Resident {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// A linear layer or a projection.
pub(crate) struct Layer<G: Graph> {
    graph: G,
    weight: Arc<G::Weight>,
    bias: Option<G::Tensor>,
}

impl<G: Graph> Layer<G> {
    pub fn apply(&self, x: &G::Tensor) -> G::Tensor {
        self.add_to(self.bias.as_ref().expect("a linear layer has a bias"), x)
    }

    /// `sum + x * weight`.
    pub fn add_to(&self, sum: &G::Tensor, x: &G::Tensor) -> G::Tensor {
        self.graph.linear(x, &self.weight, sum)
    }
}
