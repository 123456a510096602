//! A report as text.

use super::report::{Report, Scores, Share};
use crate::text::grid::grid;
use std::fmt;

fn percent(share: f64) -> String {
    format!("{:.2}", 100.0 * share)
}

impl Report {
    fn accuracies<'a>(
        &'a self,
        name: String,
        share: impl Fn(&'a Scores) -> &'a Share,
    ) -> Vec<String> {
        let units = share(&self.systems[0]).units;
        let cells = self.systems.iter().map(share).map(|share| {
            let [low, high] = share.interval.map(|bound| 100.0 * bound);
            format!("{} [{low:.1}, {high:.1}]", percent(share.accuracy))
        });
        [name, units.to_string(), percent(units as f64 / self.units as f64)]
            .into_iter()
            .chain(cells)
            .collect()
    }

    fn figures(&self, name: &str, figure: impl Fn(&Scores) -> Option<f64>) -> Vec<String> {
        let cells = self.systems.iter().map(|scores| figure(scores).map_or("-".into(), percent));
        [name, "", ""].map(String::from).into_iter().chain(cells).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            formatter,
            "{} units in {} segments. Copying is right for {}%.\n",
            self.units,
            self.segments,
            percent(self.copy_accuracy)
        )?;
        let Some(first) = self.systems.first() else { return Ok(()) };
        let names = self.systems.iter().map(|scores| scores.name.clone());
        let mut rows = vec![
            ["accuracy, % [95% interval]", "units", "share"]
                .map(String::from)
                .into_iter()
                .chain(names)
                .collect(),
        ];
        rows.extend(first.categories.keys().map(|category| {
            self.accuracies(format!("{category:?}"), |scores| &scores.categories[category])
        }));
        rows.extend([self.accuracies("All".into(), |scores| &scores.all), Vec::new()]);
        rows.extend(first.alignments.keys().map(|alignment| {
            self.accuracies(alignment.to_string(), |scores| &scores.alignments[alignment])
        }));
        rows.extend([
            Vec::new(),
            self.figures("error reduction", |scores| scores.error_reduction),
            self.figures("character error rate", |scores| Some(scores.character_error_rate)),
            self.figures("precision of changes", |scores| Some(scores.precision)),
            self.figures("recall of changes", |scores| Some(scores.recall)),
            self.figures("F1 of changes", |scores| Some(scores.f1)),
        ]);
        if let Some(sure) = self.systems.iter().find(|scores| !scores.coverage.is_empty()) {
            rows.push(self.figures("calibration error", |scores| scores.calibration_error));
            for (at, point) in
                sure.coverage.iter().enumerate().filter(|(_, point)| point.coverage < 1.0)
            {
                rows.push(
                    self.figures(&format!("the surest {:.0}%", 100.0 * point.coverage), |scores| {
                        Some(scores.coverage.get(at)?.accuracy)
                    }),
                );
            }
        }
        formatter.write_str(&grid(&rows, 1))?;
        self.by.iter().try_for_each(|groups| write!(formatter, "\n{}", groups.text()))?;
        if self.comparisons.is_empty() {
            return Ok(());
        }
        let mut rows = vec![
            [
                "first",
                "second",
                "only first wrong",
                "only second wrong",
                "same error",
                "different errors",
                "p",
            ]
            .map(String::from)
            .to_vec(),
        ];
        rows.extend(self.comparisons.iter().map(|pair| {
            let counts = [
                pair.only_first_wrong,
                pair.only_second_wrong,
                pair.same_error,
                pair.different_errors,
            ]
            .map(|count| count.to_string());
            [pair.first.clone(), pair.second.clone()]
                .into_iter()
                .chain(counts)
                .chain([format!("{:.4}", pair.p_value)])
                .collect()
        }));
        writeln!(formatter, "\n{}\n{}", grid(&rows, 2), self.method)
    }
}

impl fmt::Display for super::rows::Alignment {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        serde::Serialize::serialize(self, formatter)
    }
}
