//! The inner loops of multi-head attention. The compiler vectorizes loops as short as a head badly,
//! so these name their vectors.

use super::Heads;
use crate::matrix::{Matrix, add_scaled, blend, vectorized};
use pulp::{Simd, WithSimd};

/// Heads of this size get a copy of the code without inner loops.
const USUAL_SIZE: usize = 16;

/// The products of each query with its keys, head by head.
pub struct Products<'a> {
    pub heads: &'a Heads,
    pub queries: &'a Matrix,
    pub keys: &'a Matrix,
}

impl Products<'_> {
    #[inline(always)]
    fn sized<S: Simd>(self, simd: S, size: usize) -> Matrix {
        let Self { heads, queries, keys } = self;
        let (longest, width, keys) = (heads.longest(), keys.width(), keys.values());
        let mut all = Matrix::zeros(queries.height(), heads.count * longest);
        for ((span, query), products) in heads.spans.iter().zip(queries.rows()).zip(all.rows_mut())
        {
            let keys = &keys[span.start * width..span.end * width];
            for (head, products) in products.chunks_exact_mut(longest).enumerate() {
                let (query, query_rest) = S::as_simd_f32s(&query[head * size..][..size]);
                for (at, product) in products[..span.len()].iter_mut().enumerate() {
                    let (key, key_rest) =
                        S::as_simd_f32s(&keys[at * width + head * size..][..size]);
                    let mut lanes = simd.splat_f32s(0.0);
                    for (&a, &b) in query.iter().zip(key) {
                        lanes = simd.mul_add_e_f32s(a, b, lanes);
                    }
                    let rest = query_rest.iter().zip(key_rest).map(|(a, b)| a * b);
                    *product = rest.fold(simd.reduce_sum_f32s(lanes), |sum, x| sum + x);
                }
            }
        }
        all
    }
}

impl WithSimd for Products<'_> {
    type Output = Matrix;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Matrix {
        match self.keys.width() / self.heads.count {
            USUAL_SIZE => self.sized(simd, USUAL_SIZE),
            size => self.sized(simd, size),
        }
    }
}

vectorized! {
    pub fn at_queries(heads: &Heads, weights: &Matrix, keys: &Matrix) -> Matrix {
        let (longest, width) = (heads.longest(), keys.width());
        let (size, mut sums) = (width / heads.count, Vec::with_capacity(weights.height() * width));
        for (span, weights) in heads.spans.iter().zip(weights.rows()) {
            for (head, weights) in weights.chunks_exact(longest).enumerate() {
                let rows = &keys.values()[span.start * width + head * size..];
                blend::<USUAL_SIZE>(&mut sums, &weights[..span.len()], rows, [size, width]);
            }
        }
        Matrix::new(weights.height(), width, sums)
    }
}

/// Adds each weight times its query's row to its key's row.
pub struct Spread<'a> {
    pub heads: &'a Heads,
    pub weights: &'a Matrix,
    pub from: &'a Matrix,
    pub to: Matrix,
}

impl Spread<'_> {
    #[inline(always)]
    fn sized<S: Simd>(self, simd: S, size: usize) -> Matrix {
        let Self { heads, weights, from, to: mut sums } = self;
        let (longest, width, from, to) =
            (heads.longest(), from.width(), from.values(), sums.values_mut());
        for (query, (span, weights)) in heads.spans.iter().zip(weights.rows()).enumerate() {
            for (at, key) in span.clone().enumerate() {
                let read = from[query * width..][..width].chunks_exact(size);
                let written = to[key * width..][..width].chunks_exact_mut(size);
                for (head, (written, read)) in written.zip(read).enumerate() {
                    let weight = weights[head * longest + at];
                    let ((sums, sums_rest), (values, rest)) =
                        (S::as_mut_simd_f32s(written), S::as_simd_f32s(read));
                    for (sum, &value) in sums.iter_mut().zip(values) {
                        *sum = simd.mul_add_e_f32s(simd.splat_f32s(weight), value, *sum);
                    }
                    add_scaled(sums_rest, weight, rest);
                }
            }
        }
        sums
    }
}

impl WithSimd for Spread<'_> {
    type Output = Matrix;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Matrix {
        match self.from.width() / self.heads.count {
            USUAL_SIZE => self.sized(simd, USUAL_SIZE),
            size => self.sized(simd, size),
        }
    }
}
