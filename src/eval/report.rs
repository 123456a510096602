//! The figures of an evaluation. Shares are between 0 and 1.

use super::groups::{Groups, METHOD};
use super::rows::{Alignment, Column, Evaluation, Row};
use super::statistics::{calibration_error, interval, significance};
use crate::text::Category;
use crate::text::edit_distance;
use serde::Serialize;
use std::collections::BTreeMap;

const COVERAGES: [f64; 6] = [0.5, 0.7, 0.8, 0.9, 0.95, 1.0];

/// The figures of one or more systems on a corpus. It prints as tables, and serializes to what
/// `normwerk evaluate --json` writes.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub(crate) units: usize,
    pub(crate) segments: usize,
    /// The accuracy of leaving every unit as it is.
    pub(crate) copy_accuracy: f64,
    pub(crate) systems: Vec<Scores>,
    pub(crate) comparisons: Vec<Overlap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) by: Option<Groups>,
    /// How the intervals and p-values come about.
    pub(crate) method: &'static str,
}

impl Report {
    /// The share of units that the first system got right.
    pub fn accuracy(&self) -> f64 {
        self.systems.first().map_or(0.0, |scores| scores.all.accuracy)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Share {
    pub units: usize,
    pub right: usize,
    pub accuracy: f64,
    /// At 95%.
    pub interval: [f64; 2],
}

/// The accuracy of the most confident share of the units.
#[derive(Clone, Debug, Serialize)]
pub struct Coverage {
    pub coverage: f64,
    pub accuracy: f64,
    pub min_confidence: f32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Scores {
    pub name: String,
    #[serde(flatten)]
    pub all: Share,
    pub categories: BTreeMap<Category, Share>,
    pub alignments: BTreeMap<Alignment, Share>,
    /// Over copying. None if copying makes no error.
    pub error_reduction: Option<f64>,
    pub character_error_rate: f64,
    /// Of the changes that were made, and of those that were needed.
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub calibration_error: Option<f64>,
    pub coverage: Vec<Coverage>,
}

/// How the errors of two systems overlap (Lusetti 2018, Table 9).
#[derive(Clone, Debug, Serialize)]
pub struct Overlap {
    pub first: String,
    pub second: String,
    pub only_first_wrong: usize,
    pub only_second_wrong: usize,
    pub same_error: usize,
    pub different_errors: usize,
    pub p_value: f64,
}

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl Evaluation {
    fn windows(&self) -> usize {
        self.rows.last().map_or(0, |row| row.window + 1)
    }

    fn shares<K: Ord>(
        &self,
        column: &Column,
        key: impl Fn(&Row) -> Option<K>,
    ) -> BTreeMap<K, Share> {
        let mut tallies = BTreeMap::new();
        for (row, prediction) in self.rows.iter().zip(&column.predictions) {
            if let Some(key) = key(row) {
                let group = &mut tallies.entry(key).or_insert_with(|| vec![(0, 0); self.windows()])
                    [row.window];
                *group = (group.0 + usize::from(prediction.right), group.1 + 1);
            }
        }
        let share = |groups: Vec<(usize, usize)>| {
            let (right, units) =
                groups.iter().fold((0, 0), |sum, group| (sum.0 + group.0, sum.1 + group.1));
            Share { units, right, accuracy: ratio(right, units), interval: interval(&groups) }
        };
        tallies.into_iter().map(|(key, groups)| (key, share(groups))).collect()
    }

    fn scores(&self, column: &Column, needed: usize) -> Scores {
        let (mut edits, mut characters, mut made, mut made_right) = (0, 0, 0, 0);
        for (row, prediction) in self.rows.iter().zip(&column.predictions) {
            let [source, gold, form] =
                [&row.source, &row.gold, &prediction.form].map(|text| self.scoring.plain(text));
            edits += edit_distance(&gold, &form);
            characters += gold.chars().count();
            made += usize::from(form != source);
            made_right += usize::from(form != source && prediction.right);
        }
        let cases = column
            .predictions
            .iter()
            .map(|prediction| Some((prediction.confidence?, prediction.right)));
        let mut cases: Vec<(f32, bool)> = cases.collect::<Option<_>>().unwrap_or_default();
        cases.sort_by(|a, b| b.0.total_cmp(&a.0));
        let cover = |coverage: f64| {
            let covered = &cases[..(coverage * cases.len() as f64).ceil() as usize];
            Some(Coverage {
                coverage,
                accuracy: ratio(covered.iter().filter(|case| case.1).count(), covered.len()),
                min_confidence: covered.last()?.0,
            })
        };
        let all = self.shares(column, |_| Some(())).remove(&()).expect("a corpus has units");
        Scores {
            name: column.name.clone(),
            categories: self.shares(column, |row| row.category),
            alignments: self.shares(column, |row| Some(row.alignment)),
            error_reduction: (needed > 0).then(|| 1.0 - ratio(all.units - all.right, needed)),
            character_error_rate: ratio(edits, characters),
            precision: ratio(made_right, made),
            recall: ratio(made_right, needed),
            f1: ratio(2 * made_right, made + needed),
            calibration_error: (!cases.is_empty()).then(|| calibration_error(&cases)),
            coverage: COVERAGES.into_iter().filter_map(cover).collect(),
            all,
        }
    }

    fn compare(&self, first: &Column, second: &Column) -> Overlap {
        let (mut counts, mut differences) = ([0; 4], vec![0; self.windows()]);
        for (row, (a, b)) in self.rows.iter().zip(first.predictions.iter().zip(&second.predictions))
        {
            differences[row.window] += i64::from(a.right) - i64::from(b.right);
            match (a.right, b.right) {
                (true, true) => {}
                (false, true) => counts[0] += 1,
                (true, false) => counts[1] += 1,
                (false, false) => {
                    counts[2 + usize::from(
                        self.scoring.plain(&a.form) != self.scoring.plain(&b.form),
                    )] += 1
                }
            }
        }
        let [only_first_wrong, only_second_wrong, same_error, different_errors] = counts;
        let (first, second) = (first.name.clone(), second.name.clone());
        Overlap {
            first,
            second,
            only_first_wrong,
            only_second_wrong,
            same_error,
            different_errors,
            p_value: significance(&differences),
        }
    }

    pub fn report(&self) -> Report {
        let needed = self
            .rows
            .iter()
            .filter(|row| self.scoring.plain(&row.source) != self.scoring.plain(&row.gold))
            .count();
        let pairs = self.columns.iter().enumerate().flat_map(|(at, first)| {
            self.columns[at + 1..].iter().map(move |second| (first, second))
        });
        Report {
            by: self.by.as_ref().map(|_| self.groups()),
            method: METHOD,
            units: self.rows.len(),
            segments: self.rows.last().map_or(0, |row| row.segment + 1),
            copy_accuracy: 1.0 - ratio(needed, self.rows.len()),
            systems: self.columns.iter().map(|column| self.scores(column, needed)).collect(),
            comparisons: pairs.map(|(first, second)| self.compare(first, second)).collect(),
        }
    }
}
