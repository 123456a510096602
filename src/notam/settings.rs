//! The `[notam]` table of a configuration. `configs/notam.toml` explains every key.

use normwerk_nets::{ClassifierShape, Schedule, Stack, TransformerShape};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub vocabulary: usize,
    pub longest: usize,
    pub changed_only: bool,
    pub beam: usize,
    pub retry_beam: usize,
    pub length_penalty: f32,
    pub transformer: TransformerShape,
    pub schedule: Schedule,
    pub classifier: ClassifierShape,
    pub classifier_schedule: Schedule,
}

fn within(table: &str, limits: &[(&str, f32, f32, f32)]) -> Result<(), String> {
    match limits.iter().find(|(_, value, low, high)| !(low..=high).contains(&value)) {
        Some((key, value, low, high)) => {
            Err(format!("`{key}` in `[{table}]` is {value}, not in {low} to {high}"))
        }
        None => Ok(()),
    }
}

fn check_stack(table: &str, stack: Stack) -> Result<(), String> {
    within(
        table,
        &[
            ("layers", stack.layers as f32, 1.0, 24.0),
            ("width", stack.width as f32, 2.0, 2048.0),
            ("feed_forward", stack.feed_forward as f32, 1.0, 8192.0),
        ],
    )?;
    let divides = stack.width.is_multiple_of(stack.heads);
    divides.then_some(()).ok_or(format!("`heads` in `[{table}]` must divide `width`"))
}

fn check_schedule(table: &str, schedule: &Schedule) -> Result<(), String> {
    within(
        table,
        &[
            ("batch", schedule.batch as f32, 1.0, 1e5),
            ("epochs", schedule.epochs as f32, 1.0, 1e5),
            ("patience", schedule.patience as f32, 1.0, 1e5),
            ("learning_rate", schedule.learning_rate, 0.0, 10.0),
            ("weight_decay", schedule.weight_decay, 0.0, 1.0),
            ("clip", schedule.clip, 0.001, 1e6),
            ("dropout", schedule.dropout, 0.0, 0.9),
            ("label_smoothing", schedule.label_smoothing, 0.0, 0.9),
        ],
    )
}

/// A configuration of which only the table `[notam]` counts.
#[derive(Serialize, Deserialize)]
pub struct Configuration {
    pub notam: Settings,
}

impl Settings {
    pub fn to_toml(&self) -> String {
        toml::to_string(&Configuration { notam: self.clone() }).expect("plain data")
    }

    pub fn check(&self) -> Result<(), String> {
        let Self { transformer, classifier, .. } = self;
        within(
            "notam",
            &[
                ("vocabulary", self.vocabulary as f32, 257.0, 65_536.0),
                ("longest", self.longest as f32, 16.0, 2000.0),
                ("beam", self.beam as f32, 1.0, 16.0),
                ("retry_beam", self.retry_beam as f32, 1.0, 16.0),
                ("length_penalty", self.length_penalty, 0.0, 2.0),
            ],
        )?;
        within(
            "notam.transformer",
            &[
                ("gate", transformer.gate as f32, 1.0, 8192.0),
                ("coverage", transformer.coverage, 0.0, 100.0),
            ],
        )?;
        within(
            "notam.classifier",
            &[
                ("embedding", classifier.embedding as f32, 1.0, 2048.0),
                ("filters", classifier.filters as f32, 1.0, 2048.0),
                ("units", classifier.units as f32, 1.0, 2048.0),
                ("hidden", classifier.hidden as f32, 1.0, 8192.0),
            ],
        )?;
        check_stack("notam.transformer", transformer.stack)?;
        check_stack("notam.classifier", classifier.stack)?;
        check_schedule("notam.schedule", &self.schedule)?;
        check_schedule("notam.classifier_schedule", &self.classifier_schedule)
    }
}
