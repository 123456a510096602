//! Matrix products in 16-bit integers.
//!
//! A processor multiplies twice as many of these as of floats, and they take half the memory. Each
//! line of either factor is scaled to the same length, so that no sum can overflow (Cauchy-Schwarz).
//! A product is good to about four digits of those lengths, and the same on every processor.

use crate::matrix::{Matrix, dot, vectorized};
use std::mem::MaybeUninit;

/// The length of a scaled line, which leaves room for rounding.
const LENGTH: f32 = 32_000.0;
/// The rows and the columns of the result whose sums stay in registers.
const BLOCK: usize = 6;
const PANEL: usize = 16;

/// Two neighbouring values of each of `N` lines.
type Pairs<const N: usize> = [[i16; 2]; N];
type Sums = [[i32; PANEL]; BLOCK];

/// A factor of a product, as its rounded lines. Each `N` of them are interleaved pair by pair.
pub(crate) struct Packed<const N: usize> {
    /// The values in a line.
    depth: usize,
    groups: Vec<Pairs<N>>,
    /// One for each line.
    scales: Vec<f32>,
}

/// Its lines give the rows of the result.
pub(crate) type Left = Packed<BLOCK>;
/// Its lines give the columns of the result.
pub(crate) type Right = Packed<PANEL>;

/// The size of a step in a line with this sum of squares. It is no number if the sum is none.
#[inline(always)]
fn scale(squares: f32) -> f32 {
    (squares + 1e-30).sqrt() / LENGTH
}

#[inline(always)]
fn round(x: f32) -> i16 {
    // Adding this rounds to an integer and leaves that integer in the low bits.
    const ROUND: f32 = 1.5 * (1 << 23) as f32;
    (x + ROUND).to_bits() as i16
}

vectorized! {
    fn round_rows(rows: &[f32], width: usize, steps: &mut [[i16; 2]], scales: &mut Vec<f32>) {
        for (row, steps) in rows.chunks_exact(width).zip(steps.chunks_exact_mut(width.div_ceil(2))) {
            let scale = scale(dot(row, row));
            let factor = scale.recip();
            steps.as_flattened_mut().iter_mut().zip(row).for_each(|(step, x)| *step = round(x * factor));
            scales.push(scale);
        }
    }
}

vectorized! {
    fn column_scales(rows: &[&[f32]]) -> Vec<f32> {
        let mut squares = vec![0.0; rows[0].len()];
        for &row in rows {
            squares.iter_mut().zip(row).for_each(|(sum, x)| *sum += x * x);
        }
        squares.iter_mut().for_each(|squares| *squares = scale(*squares));
        squares
    }
}

vectorized! {
    fn round_columns(rows: [&[f32]; 2], factors: &[f32], steps: &mut [[i16; 2]]) {
        for (((pair, factor), a), b) in steps.iter_mut().zip(factors).zip(rows[0]).zip(rows[1]) {
            *pair = [round(a * factor), round(b * factor)];
        }
    }
}

impl<const N: usize> Packed<N> {
    pub fn rows(matrix: &Matrix) -> Self {
        let (depth, pairs) = (matrix.width(), matrix.width().div_ceil(2));
        let mut groups = Vec::with_capacity(matrix.height().div_ceil(N) * pairs);
        let (mut steps, mut scales) =
            (vec![[0; 2]; N * pairs], Vec::with_capacity(matrix.height()));
        for rows in matrix.values().chunks(N * depth) {
            round_rows(rows, depth, &mut steps, &mut scales);
            let lines: [_; N] = std::array::from_fn(|line| &steps[line * pairs..][..pairs]);
            groups.extend((0..pairs).map(|at| std::array::from_fn(|line| lines[line][at])));
        }
        Self { depth, groups, scales }
    }

    /// The columns of at least one matrix, with each matrix above the next.
    pub fn columns<'a>(parts: impl IntoIterator<Item = &'a Matrix>) -> Self {
        let rows = Vec::from_iter(parts.into_iter().flat_map(Matrix::rows));
        let (scales, pairs) = (column_scales(&rows), rows.len().div_ceil(2));
        let (factors, zeros) =
            (Vec::from_iter(scales.iter().map(|scale| scale.recip())), vec![0.0; scales.len()]);
        let mut steps = vec![[[0; 2]; N]; scales.len().div_ceil(N)];
        let mut groups = vec![[[0; 2]; N]; steps.len() * pairs];
        for (at, two) in rows.chunks(2).enumerate() {
            let two = [two[0], two.get(1).unwrap_or(&&zeros[..])];
            round_columns(two, &factors, steps.as_flattened_mut());
            groups.chunks_exact_mut(pairs).zip(&steps).for_each(|(group, own)| group[at] = *own);
        }
        Self { depth: rows.len(), groups, scales }
    }

    pub fn lines(&self) -> usize {
        self.scales.len()
    }

    /// The values of one line.
    pub fn line(&self, line: usize) -> impl Iterator<Item = f32> {
        let group = &self.groups[line / N * self.depth.div_ceil(2)..];
        let steps = group.iter().flat_map(move |pairs| pairs[line % N]);
        steps.take(self.depth).map(move |step| f32::from(step) * self.scales[line])
    }

    #[inline(always)]
    fn groups(&self) -> impl Iterator<Item = (&[Pairs<N>], &[f32])> {
        self.groups.chunks_exact(self.depth.div_ceil(2)).zip(self.scales.chunks(N))
    }
}

/// A way to compute the sums of a block and a panel.
trait Kernel: Copy {
    fn multiply(self, block: &[Pairs<BLOCK>], panel: &[Pairs<PANEL>]) -> Sums;

    #[inline(always)]
    fn product(self, left: &Left, right: &Right, start: &[f32]) -> Matrix {
        assert_eq!(left.depth, right.depth);
        let (height, width) = (left.lines(), right.lines());
        // Clearing the result first would take a pass through memory that no arithmetic hides.
        let mut values = Vec::with_capacity(height * width);
        let result = values.spare_capacity_mut();
        let stride = if start.len() == width { 0 } else { width };
        for ((panel, own), first) in right.groups().zip((0..).step_by(PANEL)) {
            for ((block, scales), top) in left.groups().zip((0..).step_by(BLOCK)) {
                let sums = self.multiply(block, panel);
                for ((row, scale), sums) in (top..).zip(scales).zip(&sums) {
                    let cells = &mut result[row * width + first..][..own.len()];
                    let start = &start[row * stride + first..][..own.len()];
                    let cell =
                        |at: usize| MaybeUninit::new(start[at] + sums[at] as f32 * scale * own[at]);
                    // With a known length, the loop is two vectors long.
                    match cells.first_chunk_mut::<PANEL>() {
                        Some(cells) => *cells = std::array::from_fn(cell),
                        None => (0..own.len()).for_each(|at| cells[at] = cell(at)),
                    }
                }
            }
        }
        // SAFETY: each line is in one group, so the loops have written every cell.
        unsafe { values.set_len(height * width) };
        Matrix::new(height, width, values)
    }
}

#[derive(Clone, Copy)]
struct Plain;

impl Kernel for Plain {
    fn multiply(self, block: &[Pairs<BLOCK>], panel: &[Pairs<PANEL>]) -> Sums {
        let mut sums = Sums::default();
        for (rows, columns) in block.iter().zip(panel) {
            for (sums, [a, b]) in sums.iter_mut().zip(rows.map(|pair| pair.map(i32::from))) {
                for (sum, [c, d]) in sums.iter_mut().zip(columns) {
                    *sum = sum.wrapping_add(a * i32::from(*c)).wrapping_add(b * i32::from(*d));
                }
            }
        }
        sums
    }
}

#[cfg(target_arch = "x86_64")]
impl Kernel for pulp::x86::V3 {
    #[inline(always)]
    fn multiply(self, block: &[Pairs<BLOCK>], panel: &[Pairs<PANEL>]) -> Sums {
        use pulp::{cast, i16x16};
        let mut sums = [[self.splat_i32x8(0); 2]; BLOCK];
        for (rows, &columns) in block.iter().zip(panel) {
            let halves: [i16x16; 2] = cast(columns);
            for row in 0..BLOCK {
                let pair = cast(self.splat_i32x8(cast(rows[row])));
                for half in 0..2 {
                    let more = self.multiply_wrapping_add_adjacent_i16x16(pair, halves[half]);
                    sums[row][half] = self.wrapping_add_i32x8(sums[row][half], more);
                }
            }
        }
        cast(sums)
    }
}

#[cfg(target_arch = "aarch64")]
impl Kernel for pulp::aarch64::Neon {
    #[inline(always)]
    fn multiply(self, block: &[Pairs<BLOCK>], panel: &[Pairs<PANEL>]) -> Sums {
        use pulp::cast;
        use std::arch::aarch64::{int16x8_t, int32x4_t};
        let (neon, mut sums): (_, [[[int32x4_t; 2]; 2]; BLOCK]) =
            (self.neon, cast(Sums::default()));
        for (rows, &columns) in block.iter().zip(panel) {
            let halves: [[int16x8_t; 2]; 2] = cast(columns);
            for (half, [a, b]) in halves.into_iter().enumerate() {
                let (firsts, seconds) = (neon.vuzp1q_s16(a, b), neon.vuzp2q_s16(a, b));
                for (sums, &[first, second]) in sums.iter_mut().zip(rows) {
                    let [low, high] = &mut sums[half];
                    *low = neon.vmlal_n_s16(*low, neon.vget_low_s16(firsts), first);
                    *low = neon.vmlal_n_s16(*low, neon.vget_low_s16(seconds), second);
                    *high = neon.vmlal_high_n_s16(*high, firsts, first);
                    *high = neon.vmlal_high_n_s16(*high, seconds, second);
                }
            }
        }
        cast(sums)
    }
}

/// `start` plus the product of each line of `left` with each of `right`. `start` has one row, or one
/// for each line of `left`. A row of the result does not depend on the other lines of `left`.
pub(crate) fn product(left: &Left, right: &Right, start: &[f32]) -> Matrix {
    #[cfg(target_arch = "aarch64")]
    use pulp::aarch64::Neon as Simd;
    #[cfg(target_arch = "x86_64")]
    use pulp::x86::V3 as Simd;
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    if let Some(simd) = Simd::try_new() {
        return simd.vectorize(crate::matrix::once(
            #[inline(always)]
            || simd.product(left, right, start),
        ));
    }
    Plain.product(left, right, start)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng};

    fn turned(matrix: &Matrix) -> Matrix {
        let values = (0..matrix.width()).flat_map(|at| matrix.rows().map(move |row| row[at]));
        Matrix::new(matrix.width(), matrix.height(), values.collect())
    }

    #[test]
    fn agrees_with_floats_in_any_shape_and_with_outliers() {
        let mut random = crate::Random::seed_from_u64(1);
        for (rows, depth, columns) in [(1, 1, 1), (7, 33, 17), (13, 768, 40), (6, 3072, 16)] {
            let mut draw = |rows| {
                let values = (0..rows * depth).map(|_| random.random_range(-1.0f32..1.0).powi(15));
                Matrix::new(rows, depth, values.collect())
            };
            let (a, b, zeros) = (draw(rows), draw(columns), vec![0.0; columns]);
            let by_rows = (Left::rows(&a), Right::rows(&b));
            for (left, right) in
                [by_rows, (Left::columns([&turned(&a)]), Right::columns([&turned(&b)]))]
            {
                let result = product(&left, &right, &zeros);
                for (a, row) in a.rows().zip(result.rows()) {
                    for (b, cell) in b.rows().zip(row) {
                        let most = (dot(a, a) * dot(b, b)).sqrt();
                        assert!((cell - dot(a, b)).abs() <= 1e-4 * most + 1e-18);
                    }
                }
                assert_eq!(result, Plain.product(&left, &right, &zeros));
            }
        }
    }

    #[test]
    fn the_greatest_sum_does_not_overflow() {
        let ones = Matrix::new(1, 4096, vec![1.0; 4096]);
        let sum = product(&Left::rows(&ones), &Right::rows(&ones), &[0.5]).values()[0];
        assert!((sum - 4096.5).abs() < 8.0, "{sum}");
    }

    #[test]
    fn what_is_no_number_stays_none() {
        for odd in [f32::NAN, f32::INFINITY] {
            let [odd, even] = [odd, 1.0].map(|first| Matrix::new(1, 2, vec![first, 1.0]));
            let sum = product(&Left::rows(&odd), &Right::rows(&even), &[0.0]).values()[0];
            assert!(!sum.is_finite(), "{sum}");
        }
    }
}
