//! Accuracy by the values of a column.

mod table;

use super::report::Share;
use super::rows::{Evaluation, Row};
use super::statistics::{interval, significance};
use crate::text::{compose, fold};
use crate::{Corpus, Error, Result};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

pub const METHOD: &str = "Intervals are 95% Wilson intervals, widened for clustering by segment. \
    p is from a two-sided paired randomization test over segments with 9,999 rounds, \
    not corrected for multiple tests.";
/// Where units have no value.
const NONE: &str = "(none)";

#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub value: String,
    /// For each system.
    pub scores: Vec<Share>,
    /// Of each further system against the first.
    pub p_values: Vec<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Groups {
    pub column: String,
    pub systems: Vec<String>,
    /// The largest first, and at the end all units together.
    pub groups: Vec<Group>,
}

impl Evaluation {
    /// Groups the units by their own value of this name, or else by their segment's.
    pub fn group_by(&mut self, gold: &Corpus, name: &str) -> Result<()> {
        let units = gold.segments.iter().flat_map(|segment| {
            let units = segment.units.iter().flatten().filter(|unit| unit.gold.is_some());
            units.map(|unit| unit.metadata.iter().chain(&segment.metadata))
        });
        let (wanted, mut names) = (fold(name), BTreeSet::new());
        for (row, mut metadata) in self.rows.iter_mut().zip(units) {
            names.extend(metadata.clone().map(|entry| entry.0.as_str()));
            row.group = metadata.find(|entry| fold(&entry.0) == wanted).map(|it| compose(&it.1));
        }
        if self.rows.iter().all(|row| row.group.is_none()) {
            let names = Vec::from_iter(names.into_iter().take(20)).join(", ");
            let others = if names.is_empty() { "none" } else { &names };
            let problem = format!("it has no column `{name}` (its other columns: {others})");
            return Err(Error::input(&gold.name, None, problem));
        }
        self.by = Some(name.into());
        Ok(())
    }

    fn group(&self, value: String, rows: &[usize]) -> Group {
        let windows = || rows.chunk_by(|&a, &b| self.rows[a].window == self.rows[b].window);
        let tallies = Vec::from_iter(self.columns.iter().map(|column| {
            let right =
                |rows: &[usize]| rows.iter().filter(|&&at| column.predictions[at].right).count();
            Vec::from_iter(windows().map(|rows| (right(rows), rows.len())))
        }));
        let share = |tallies: &Vec<(usize, usize)>| {
            let (right, units) = (tallies.iter().map(|it| it.0).sum(), rows.len());
            Share {
                units,
                right,
                accuracy: right as f64 / units as f64,
                interval: interval(tallies),
            }
        };
        let p_value = |other: &Vec<(usize, usize)>| {
            let both = other.iter().zip(&tallies[0]);
            significance(&Vec::from_iter(both.map(|(a, b)| a.0 as i64 - b.0 as i64)))
        };
        let p_values = tallies.iter().skip(1).map(p_value).collect();
        Group { value, scores: tallies.iter().map(share).collect(), p_values }
    }

    /// By the column that was asked for, or else by category.
    pub fn groups(&self) -> Groups {
        let value = |row: &Row| match self.by {
            Some(_) => row.group.clone(),
            None => row.category.map(|category| format!("{category:?}")),
        };
        let mut members = BTreeMap::<String, Vec<usize>>::new();
        for (at, row) in self.rows.iter().enumerate() {
            members.entry(value(row).unwrap_or(NONE.into())).or_default().push(at);
        }
        let mut members = Vec::from_iter(members);
        members.sort_by_key(|(_, rows)| std::cmp::Reverse(rows.len()));
        members.push(("All".into(), (0..self.rows.len()).collect()));
        Groups {
            column: self.by.clone().unwrap_or("category".into()),
            systems: self.columns.iter().map(|column| column.name.clone()).collect(),
            groups: members.into_iter().map(|(value, rows)| self.group(value, &rows)).collect(),
        }
    }
}
