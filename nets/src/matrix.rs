//! Row-major matrices on the host, and the arithmetic that the kernels share.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use std::sync::Arc;

/// A row-major matrix. Clones share their values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    height: usize,
    width: usize,
    values: Arc<Vec<f32>>,
}

impl Matrix {
    pub(crate) fn new(height: usize, width: usize, values: Vec<f32>) -> Self {
        Self::checked([height, width], values).expect("one value a cell")
    }

    pub(crate) fn checked([height, width]: [usize; 2], values: Vec<f32>) -> Result<Self, String> {
        match height.checked_mul(width) == Some(values.len()) {
            true => Ok(Self { height, width, values: values.into() }),
            false => Err(format!("{} values make no matrix of {height} by {width}", values.len())),
        }
    }

    pub(crate) fn zeros(rows: usize, columns: usize) -> Self {
        Self::new(rows, columns, vec![0.0; rows * columns])
    }

    pub(crate) fn zeros_like(&self) -> Self {
        Self::zeros(self.height(), self.width())
    }

    #[inline]
    pub fn height(&self) -> usize {
        self.height
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn shape(&self) -> [usize; 2] {
        [self.height, self.width]
    }

    #[inline]
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    pub(crate) fn values_mut(&mut self) -> &mut [f32] {
        Arc::make_mut(&mut self.values).as_mut_slice()
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values()[row * self.width()..][..self.width()]
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values().chunks_exact(self.width())
    }

    /// Matrices of these shapes and of one height. `fill` gets each row's number and its zeros, while
    /// they are still in the processor's cache.
    pub(crate) fn by_rows<const N: usize>(
        like: [&Self; N],
        mut fill: impl FnMut(usize, [&mut [f32]; N]),
    ) -> [Self; N] {
        let mut all = like.map(|like| (Vec::with_capacity(like.values.len()), like.width));
        for row in 0..like[0].height {
            let rows = all.each_mut().map(|(values, width)| {
                values.resize((row + 1) * *width, 0.0);
                &mut values[row * *width..]
            });
            fill(row, rows);
        }
        all.map(|(values, width)| Self::new(like[0].height, width, values))
    }

    /// The rows of at least one matrix.
    pub(crate) fn stack<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let parts = Vec::from_iter(parts);
        if let [only] = parts[..] {
            return only.clone();
        }
        let values = Vec::from_iter(parts.iter().map(|part| part.values())).concat();
        Self::new(values.len() / parts[0].width, parts[0].width, values)
    }

    pub(crate) fn part(&self, rows: std::ops::Range<usize>) -> Self {
        let values = &self.values[rows.start * self.width..rows.end * self.width];
        Self::new(rows.len(), self.width, values.into())
    }

    pub(crate) fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, f32> {
        let width = self.width();
        self.values_mut().chunks_exact_mut(width)
    }
}

impl Serialize for Matrix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.height(), self.width(), self.values()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Matrix {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (rows, columns, values) = Deserialize::deserialize(deserializer)?;
        Self::checked([rows, columns], values).map_err(D::Error::custom)
    }
}

/// Makes a closure one that runs once. Any other is called through a shim, which is not always
/// inlined, and is then compiled without the vector instructions.
#[inline(always)]
pub(crate) fn once<T, F: FnOnce() -> T>(closure: F) -> F {
    closure
}

/// Compiles a function for each width of vector instructions, to be chosen at run time.
macro_rules! vectorized {
    ($scope:vis fn $name:ident($($argument:ident: $kind:ty),*) $(-> $result:ty)? $body:block) => {
        $scope fn $name($($argument: $kind),*) $(-> $result)? {
            #[inline(always)]
            fn kernel($($argument: $kind),*) $(-> $result)? $body

            pulp::Arch::new().dispatch($crate::matrix::once(#[inline(always)] || kernel($($argument),*)))
        }
    };
}
pub(crate) use vectorized;

/// `e^x` to six digits, without branches or calls, so that loops over it are vectorized.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    // Adding this rounds to an integer and leaves that integer in the low bits.
    const ROUND: f32 = 1.5 * (1 << 23) as f32;
    let x = x.clamp(-80.0, 80.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUND;
    let r = x - (shifted - ROUND) * std::f32::consts::LN_2;
    let series =
        1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// The same for the logarithm of a positive, normal number.
#[inline(always)]
pub(crate) fn ln(x: f32) -> f32 {
    let power = (x.to_bits() as i32 - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let near_one = f32::from_bits((x.to_bits() as i32 - (power << 23)) as u32);
    let r = (near_one - 1.0) / (near_one + 1.0);
    let series = 2.0 + r * r * (2.0 / 3.0 + r * r * (2.0 / 5.0 + r * r * (2.0 / 7.0)));
    power as f32 * std::f32::consts::LN_2 + r * series
}

#[inline(always)]
pub(crate) fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub(crate) fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..16 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    let quarters: [f32; 4] =
        std::array::from_fn(|i| (lanes[i] + lanes[i + 8]) + (lanes[i + 4] + lanes[i + 12]));
    quarters.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// `sum += factor * values`.
#[inline(always)]
pub(crate) fn add_scaled(sum: &mut [f32], factor: f32, values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// Appends the weighted sum of rows that are `width` long and `stride` apart. `PART` of its columns at
/// a time stay in registers.
#[inline(always)]
pub(crate) fn blend<const PART: usize>(
    sums: &mut Vec<f32>,
    weights: &[f32],
    rows: &[f32],
    [width, stride]: [usize; 2],
) {
    for first in (0..width - width % PART).step_by(PART) {
        let mut sum = [0.0; PART];
        for (at, &weight) in weights.iter().enumerate() {
            let row: &[f32; PART] = rows[at * stride + first..].first_chunk().expect("whole rows");
            for lane in 0..PART {
                sum[lane] += weight * row[lane];
            }
        }
        sums.extend(sum);
    }
    for column in width - width % PART..width {
        let cells = weights.iter().zip(rows[column..].iter().step_by(stride));
        sums.push(cells.map(|(a, b)| a * b).sum());
    }
}

/// Folds in independent lanes, so that the loop is vectorized.
#[inline(always)]
fn reduce(values: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (blocks, rest) = values.as_chunks::<8>();
    let mut lanes = [start; 8];
    for block in blocks {
        for lane in 0..8 {
            lanes[lane] = join(lanes[lane], block[lane]);
        }
    }
    lanes.iter().chain(rest).copied().fold(start, join)
}

#[inline(always)]
pub(crate) fn sum(values: &[f32]) -> f32 {
    reduce(values, 0.0, |a, b| a + b)
}

/// The logarithm of the sum of the scores' exponentials.
#[inline(always)]
pub(crate) fn log_sum_exp(scores: &[f32]) -> f32 {
    let (top, mut powers) =
        (reduce(scores, f32::MIN, |a, b| if a > b { a } else { b }), [0.0; 256]);
    let mut total = 0.0;
    for part in scores.chunks(powers.len()) {
        powers.iter_mut().zip(part).for_each(|(power, score)| *power = exp(score - top));
        total += sum(&powers[..part.len()]);
    }
    top + total.ln()
}

/// Turns scores into probabilities, and returns the logarithm of the divisor.
#[inline(always)]
pub(crate) fn softmax(scores: &mut [f32]) -> f32 {
    let top = reduce(scores, f32::MIN, |a, b| if a > b { a } else { b });
    scores.iter_mut().for_each(|score| *score = exp(*score - top));
    let total = sum(scores);
    let share = total.recip();
    scores.iter_mut().for_each(|score| *score *= share);
    top + total.ln()
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_and_ln_have_six_digits() {
        for x in (-3000..3000).map(|step| step as f32 / 100.0) {
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
            assert!((super::ln(x.exp()) - x).abs() < 1e-5, "{x}");
        }
    }
}
