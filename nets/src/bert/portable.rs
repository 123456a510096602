//! The same model in burn's own operations, for a GPU.

use super::Row;
use crate::Symbol;
use crate::matrix::Matrix;
use crate::portable::{download, indices, pick, product, upload};
use burn_tensor::{Tensor, activation, backend::Backend};

fn vector<B: Backend>(values: &[f32]) -> Tensor<B, 2> {
    upload(&Matrix::new(1, values.len(), values.into()), &Default::default())
}

/// The weights have a row for each output.
#[derive(Clone)]
struct Linear<B: Backend>([Tensor<B, 2>; 2]);

impl<B: Backend> Linear<B> {
    fn new(super::Linear { weights, bias }: &super::Linear) -> Self {
        let values = Vec::from_iter((0..bias.len()).flat_map(|output| weights.line(output)));
        let weights = Matrix::new(bias.len(), values.len() / bias.len(), values);
        Self([upload(&weights, &Default::default()), vector(bias)])
    }

    fn apply(&self, x: &Tensor<B, 2>) -> Tensor<B, 2> {
        let [weights, bias] = self.0.clone();
        product(x.clone(), weights.transpose()) + bias
    }
}

struct Norm<B: Backend>([Tensor<B, 2>; 2], f32);

impl<B: Backend> Norm<B> {
    fn new(norm: &super::Norm) -> Self {
        Self([vector(&norm.gain), vector(&norm.bias)], norm.epsilon)
    }

    fn apply(&self, x: Tensor<B, 2>) -> Tensor<B, 2> {
        let ([gain, bias], centred) = (self.0.clone(), x.clone() - x.mean_dim(1));
        centred.clone() / ((centred.clone() * centred).mean_dim(1) + self.1).sqrt() * gain + bias
    }
}

type Block<B> = ([Linear<B>; 6], [Norm<B>; 2]);

pub struct Bert<B: Backend> {
    heads: usize,
    embeddings: Tensor<B, 2>,
    positions: Tensor<B, 2>,
    embedding_norm: Norm<B>,
    blocks: Vec<Block<B>>,
    transform: Linear<B>,
    transform_norm: Norm<B>,
    prediction: Linear<B>,
}

impl<B: Backend> From<&super::Bert> for Bert<B> {
    fn from(bert: &super::Bert) -> Self {
        let blocks = bert.blocks.iter().map(|it| {
            let layers = [&it.query, &it.key, &it.value, &it.output, &it.widen, &it.narrow];
            (layers.map(Linear::new), [&it.attention_norm, &it.output_norm].map(Norm::new))
        });
        let tied = Linear::new(&bert.embeddings);
        Self {
            heads: bert.heads,
            embeddings: tied.0[0].clone(),
            positions: upload(&bert.positions, &Default::default()),
            embedding_norm: Norm::new(&bert.embedding_norm),
            blocks: blocks.collect(),
            transform: Linear::new(&bert.transform),
            transform_norm: Norm::new(&bert.transform_norm),
            prediction: bert.untied.as_ref().map_or(tied, Linear::new),
        }
    }
}

impl<B: Backend> Bert<B> {
    /// All rows are one sequence here, and a mask hides what a row does not see.
    pub fn encode(&self, rows: &[Row], wanted: &[usize]) -> Matrix {
        let (device, count, width) =
            (self.positions.device(), rows.len(), self.positions.dims()[1]);
        let mut mask = Matrix::new(count, count, vec![-1e9; count * count]);
        for (mask, row) in mask.rows_mut().zip(rows) {
            row.sees.iter().for_each(|seen| mask[seen.clone()].fill(0.0));
        }
        let (mask, size) = (upload::<B>(&mask, &device).unsqueeze::<3>(), width / self.heads);
        let symbols = indices(rows.iter().map(|row| row.symbol as usize), &device);
        let places = indices(rows.iter().map(|row| row.place), &device);
        let embedded = self.embeddings.clone().select(0, symbols);
        let mut x = self.embedding_norm.apply(embedded + self.positions.clone().select(0, places));
        for ([query, key, value, output, widen, narrow], norms) in &self.blocks {
            // `[heads, rows, size]`
            let [queries, keys, values] = [query, key, value]
                .map(|layer| layer.apply(&x).reshape([count, self.heads, size]).swap_dims(0, 1));
            let scores =
                product(queries, keys.swap_dims(1, 2)) / (size as f32).sqrt() + mask.clone();
            let blended = product(activation::softmax(scores, 2), values).swap_dims(0, 1);
            x = norms[0].apply(output.apply(&blended.reshape([count, width])) + x);
            x = norms[1].apply(narrow.apply(&activation::gelu(widen.apply(&x))) + x);
        }
        download(x.select(0, indices(wanted.iter().copied(), &device)))
    }

    pub fn predict(&self, states: &Matrix, asked: &[Vec<Symbol>]) -> Vec<Vec<f32>> {
        let cells = asked
            .iter()
            .enumerate()
            .flat_map(|(row, symbols)| symbols.iter().map(move |&symbol| [row, symbol as usize]));
        let (cells, device) = (Vec::from_iter(cells), self.positions.device());
        if cells.is_empty() {
            return vec![Vec::new(); asked.len()];
        }
        let x = activation::gelu(self.transform.apply(&upload(states, &device)));
        let scores = self.prediction.apply(&self.transform_norm.apply(x));
        let shape = [cells.len(), scores.dims()[1]];
        let [rows, symbols] = [0, 1].map(|at| indices::<B>(cells.iter().map(|it| it[at]), &device));
        let all = indices::<B>(0..shape[1], &device).reshape([1, shape[1]]).expand(shape);
        let is_own = all.equal(symbols.reshape([shape[0], 1]).expand(shape));
        let others = scores.clone().select(0, rows).mask_fill(is_own, -1e9);
        let top = others.clone().max_dim(1);
        let odds = pick(scores, &cells) - top.clone() - (others - top).exp().sum_dim(1).log();
        let odds = download(odds);
        let mut odds = odds.values().iter().copied();
        asked.iter().map(|symbols| odds.by_ref().take(symbols.len()).collect()).collect()
    }
}
