//! Intervals, significance and calibration. Units of one segment are not independent, so segments
//! are what is sampled.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const Z_95: f64 = 1.959_964;
const ROUNDS: usize = 9_999;
const BINS: usize = 10;

/// The 95% Wilson interval of a share, with the sample size divided by the design effect. Each
/// group has its right units and all its units.
pub fn interval(groups: &[(usize, usize)]) -> [f64; 2] {
    let (right, total) = groups
        .iter()
        .fold((0.0, 0.0), |sum, group| (sum.0 + group.0 as f64, sum.1 + group.1 as f64));
    if total == 0.0 {
        return [0.0, 1.0];
    }
    let share = right / total;
    let variance =
        groups.iter().map(|group| (group.0 as f64 - share * group.1 as f64).powi(2)).sum::<f64>()
            / (total * total);
    let size = if variance > 0.0 { (share * (1.0 - share) / variance).min(total) } else { total };
    let (pull, spread) = (Z_95 * Z_95 / size, share * (1.0 - share) / size);
    [-1.0, 1.0].map(|side| {
        ((share + pull / 2.0 + side * Z_95 * (spread + pull / (4.0 * size)).sqrt()) / (1.0 + pull))
            .clamp(0.0, 1.0)
    })
}

/// The two-sided p-value of a paired randomization test, from each group's difference in right units.
pub fn significance(differences: &[i64]) -> f64 {
    let differences: Vec<i64> =
        differences.iter().copied().filter(|&difference| difference != 0).collect();
    let (seen, mut random) = (differences.iter().sum::<i64>().abs(), ChaCha8Rng::seed_from_u64(0));
    let mut flipped = || {
        let flip = |chunk: &[i64]| {
            let signs: u64 = random.random();
            chunk
                .iter()
                .enumerate()
                .map(
                    |(at, difference)| if signs >> at & 1 == 1 { *difference } else { -difference },
                )
                .sum::<i64>()
        };
        differences.chunks(64).map(flip).sum::<i64>().abs()
    };
    (1 + (0..ROUNDS).filter(|_| flipped() >= seen).count()) as f64 / (ROUNDS + 1) as f64
}

/// The expected calibration error over ten bins of equal width.
pub fn calibration_error(cases: &[(f32, bool)]) -> f64 {
    let mut gaps = [0.0; BINS];
    for &(confidence, right) in cases {
        gaps[((confidence * BINS as f32) as usize).min(BINS - 1)] +=
            f64::from(confidence) - f64::from(u8::from(right));
    }
    gaps.iter().map(|gap| gap.abs()).sum::<f64>() / cases.len().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn independent_units_get_the_textbook_interval_and_clustered_ones_a_wider() {
        let single: Vec<_> = (0..100).map(|at| (usize::from(at < 80), 1)).collect();
        let [low, high] = interval(&single);
        assert!((low - 0.7112).abs() < 1e-4 && (high - 0.8666).abs() < 1e-4);
        let clustered: Vec<_> = (0..10).map(|at| (10 * usize::from(at < 8), 10)).collect();
        assert!((interval(&clustered)[0] - 0.4902).abs() < 1e-4);
    }

    #[test]
    fn significance_agrees_with_the_sign_test() {
        // Nine wins and a loss: 2 * (1 + 10) / 1024.
        assert!((significance(&[1, 1, 1, 1, 1, 1, 1, 1, 1, -1, 0]) - 0.0215).abs() < 0.005);
        assert_eq!(significance(&[2, -2, 0]), 1.0);
    }

    #[test]
    fn calibration_error_weighs_each_bin_by_its_size() {
        let cases = [(0.75, true), (0.75, true), (0.75, true), (0.75, false), (1.0, false)];
        assert!((calibration_error(&cases) - 0.2).abs() < 1e-9);
    }
}
