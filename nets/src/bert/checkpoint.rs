//! Reading BERT and DistilBERT as the library `transformers` saves them.

use super::{Bert, Block, Linear, Norm};
use crate::matrix::{Matrix, add_scaled};
use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;

/// What `config.json` says. The aliases are DistilBERT's names.
#[derive(Debug, Deserialize)]
pub struct BertConfig {
    #[serde(alias = "dim")]
    hidden_size: usize,
    #[serde(alias = "hidden_dim")]
    intermediate_size: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "activation")]
    hidden_act: String,
    max_position_embeddings: usize,
    vocab_size: usize,
    layer_norm_eps: Option<f32>,
    position_embedding_type: Option<String>,
}

/// Where an architecture keeps its tensors.
pub struct Architecture {
    /// As in `model_type`.
    name: &'static str,
    layers: &'static str,
    /// The query, key, value and output of the attention, and the two feed-forward layers.
    linear: [&'static str; 6],
    norms: [&'static str; 2],
    /// The layer before the prediction, its norm, the prediction if it is a layer of its own, and the
    /// bias that it has otherwise.
    head: [&'static str; 4],
}

const ARCHITECTURES: [Architecture; 2] = [
    Architecture {
        name: "bert",
        layers: "encoder.layer",
        linear: [
            "attention.self.query",
            "attention.self.key",
            "attention.self.value",
            "attention.output.dense",
            "intermediate.dense",
            "output.dense",
        ],
        norms: ["attention.output.LayerNorm", "output.LayerNorm"],
        head: [
            "cls.predictions.transform.dense",
            "cls.predictions.transform.LayerNorm",
            "cls.predictions.decoder",
            "cls.predictions.bias",
        ],
    },
    Architecture {
        name: "distilbert",
        layers: "transformer.layer",
        linear: [
            "attention.q_lin",
            "attention.k_lin",
            "attention.v_lin",
            "attention.out_lin",
            "ffn.lin1",
            "ffn.lin2",
        ],
        norms: ["sa_layer_norm", "output_layer_norm"],
        head: ["vocab_transform", "vocab_layer_norm", "vocab_projector", "vocab_projector.bias"],
    },
];

impl Architecture {
    /// By the `model_type` of `config.json`.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        let found = ARCHITECTURES.iter().find(|known| known.name == name);
        found.ok_or_else(|| format!("its type is `{name}`, and only bert and distilbert are read"))
    }
}

struct Tensors<'a> {
    file: SafeTensors<'a>,
    epsilon: f32,
}

impl Tensors<'_> {
    fn has(&self, name: &str) -> bool {
        self.file.tensor(name).is_ok()
    }

    fn values(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, String> {
        let tensor = self.file.tensor(name).map_err(|_| format!("it lacks the tensor `{name}`"))?;
        if tensor.shape() != shape {
            return Err(format!("the tensor `{name}` has another shape than config.json says"));
        }
        let halves = || tensor.data().as_chunks().0.iter().copied();
        let values: Vec<f32> = match tensor.dtype() {
            Dtype::F32 => {
                tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
            }
            Dtype::F16 => halves().map(|bytes| f16::from_le_bytes(bytes).into()).collect(),
            Dtype::BF16 => halves().map(|bytes| bf16::from_le_bytes(bytes).into()).collect(),
            other => return Err(format!("the tensor `{name}` holds {other:?}, and no floats")),
        };
        match values.iter().fold(true, |all, value| all & (value.abs() < 1e6)) {
            true => Ok(values),
            false => Err(format!("the tensor `{name}` is damaged")),
        }
    }

    fn matrix(&self, name: &str, [rows, columns]: [usize; 2]) -> Result<Matrix, String> {
        Ok(Matrix::new(rows, columns, self.values(name, &[rows, columns])?))
    }

    fn linear(&self, name: &str, shape: [usize; 2]) -> Result<Linear, String> {
        let weights = self.matrix(&format!("{name}.weight"), shape)?;
        Ok(Linear::new(&weights, self.values(&format!("{name}.bias"), &shape[..1])?))
    }

    fn norm(&self, name: &str, width: usize) -> Result<Norm, String> {
        // The first BERT checkpoints have TensorFlow's names.
        let parts =
            if self.has(&format!("{name}.gamma")) { ["gamma", "beta"] } else { ["weight", "bias"] };
        let [gain, bias] = parts.map(|part| self.values(&format!("{name}.{part}"), &[width]));
        Ok(Norm { gain: gain?, bias: bias?, epsilon: self.epsilon })
    }
}

impl Bert {
    /// Reads the bytes of `model.safetensors`. The error says what is wrong with the checkpoint.
    pub fn read(names: &Architecture, config: &BertConfig, bytes: &[u8]) -> Result<Self, String> {
        let (width, inner, heads) =
            (config.hidden_size, config.intermediate_size, config.num_attention_heads);
        let (symbols, places) = (config.vocab_size, config.max_position_embeddings);
        if [width, inner, heads, symbols, config.num_hidden_layers].contains(&0)
            || width % heads != 0
        {
            return Err("the sizes in config.json don't fit together".into());
        }
        if config.hidden_act != "gelu"
            || config.position_embedding_type.as_ref().is_some_and(|kind| kind != "absolute")
        {
            return Err("only the activation gelu and absolute positions are supported".into());
        }
        let file = SafeTensors::deserialize(bytes)
            .map_err(|error| format!("model.safetensors is damaged or cut short ({error})"))?;
        let tensors = Tensors { file, epsilon: config.layer_norm_eps.unwrap_or(1e-12) };
        let [transform, transform_norm, untied, bias] = names.head;
        if !tensors.has(bias) {
            return Err("it was saved without the layer that predicts masked words".into());
        }
        let embeddings = |part: &str| format!("{}.embeddings.{part}", names.name);
        let mut positions =
            tensors.matrix(&embeddings("position_embeddings.weight"), [places, width])?;
        let kinds = embeddings("token_type_embeddings.weight");
        if let Ok(kinds_tensor) = tensors.file.tensor(&kinds) {
            let count = kinds_tensor.shape().first().map_or(1, |&count| count.max(1));
            let kinds = tensors.matrix(&kinds, [count, width])?;
            positions.rows_mut().for_each(|row| add_scaled(row, 1.0, kinds.row(0)));
        }
        let block = |layer: usize| {
            let name = |part: &str| format!("{}.{}.{layer}.{part}", names.name, names.layers);
            let linear = |at: usize, shape| tensors.linear(&name(names.linear[at]), shape);
            Ok(Block {
                query: linear(0, [width; 2])?,
                key: linear(1, [width; 2])?,
                value: linear(2, [width; 2])?,
                output: linear(3, [width; 2])?,
                widen: linear(4, [inner, width])?,
                narrow: linear(5, [width, inner])?,
                attention_norm: tensors.norm(&name(names.norms[0]), width)?,
                output_norm: tensors.norm(&name(names.norms[1]), width)?,
            })
        };
        let (untied, own_bias) = (format!("{untied}.weight"), format!("{untied}.bias"));
        let bias = if tensors.has(&own_bias) { &own_bias } else { bias };
        let table = |name: &str| -> Result<_, String> {
            let weights = tensors.matrix(name, [symbols, width])?;
            Ok(Linear::new(&weights, tensors.values(bias, &[symbols])?))
        };
        Ok(Self {
            #[cfg(feature = "gpu")]
            on_gpu: Default::default(),
            heads,
            positions,
            embeddings: table(&embeddings("word_embeddings.weight"))?,
            embedding_norm: tensors.norm(&embeddings("LayerNorm"), width)?,
            blocks: (0..config.num_hidden_layers).map(block).collect::<Result<_, String>>()?,
            transform: tensors.linear(transform, [width; 2])?,
            transform_norm: tensors.norm(transform_norm, width)?,
            untied: tensors.has(&untied).then(|| table(&untied)).transpose()?,
        })
    }
}
