//! `normwerk classify`

use super::inspect::lines;
use super::shared::{Model, Reading, print, print_json};
use crate::formats::Purpose;
use crate::metrics::{binary_scores, roc};
use crate::model::notam::{Message, Notam};
use crate::notam::QCode;
use crate::{Error, Result};
use normwerk_nets::Device;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Question {
    /// Which Q-code fits item E, and whether the message's own disagrees
    Qcode,
    /// Whether item E needs changing
    Change,
}

/// Predict the Q-codes of NOTAMs, or whether they need changing
#[derive(clap::Args)]
#[command(
    mut_arg("model", |model| model.default_value("notam").help("A NOTAM model")),
    after_help = "Examples:
  normwerk train messages.jsonl --task qcode -o qcodes.model
  normwerk classify briefing.txt --from notam -m qcodes.model
  normwerk classify pairs.jsonl --task change --summary --json

Where the file has the right answers, the scores follow on standard error."
)]
pub struct Arguments {
    /// The messages; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    model: Model,
    /// What to predict [default: qcode if the model has learned it, else change]
    #[arg(long, ignore_case = true)]
    task: Option<Question>,
    /// Print only the scores
    #[arg(long)]
    summary: bool,
    /// Print JSON: an object a line, or the scores with their ROC curve
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

/// A record for each message, and the scores if the file has right answers.
type Answers = (Vec<Value>, Option<Value>);

fn qcodes(notam: &Notam, messages: &[Message]) -> Result<Answers> {
    let Some(classifier) = &notam.qcodes else {
        let problem = "the model knows no Q-codes; make one with `normwerk train --task qcode`";
        return Err(Error::Unsupported(problem.into()));
    };
    let answers = messages.par_iter().map(|Message { text, qcode, .. }| {
        let check = qcode.map(|given| classifier.check(text, given));
        let predicted = check.map_or_else(|| classifier.predict(text), |check| check.predicted);
        (*qcode, predicted, check.is_some_and(|check| check.disagrees()))
    });
    let answers: Vec<_> = answers.collect();
    let records = answers.iter().map(|&(given, predicted, disagrees)| {
        json!({
            "qcode": given,
            "predicted": predicted,
            "subject": notam.rules.subject_name(predicted),
            "condition": notam.rules.condition_name(predicted),
            "flag": disagrees.then_some("disagrees"),
        })
    });
    let coded: Vec<_> = answers.iter().filter_map(|answer| Some((answer.0?, answer.1))).collect();
    let accuracy = |part: fn(&QCode) -> String| {
        coded.iter().filter(|(a, b)| part(a) == part(b)).count() as f64 / coded.len() as f64
    };
    let scores = (!coded.is_empty()).then(|| {
        json!({
            "messages": coded.len(),
            "subject_accuracy": accuracy(QCode::subject),
            "condition_accuracy": accuracy(QCode::condition),
            "code_accuracy": accuracy(QCode::to_string),
            "disagreeing": answers.iter().filter(|answer| answer.2).count(),
        })
    });
    Ok((records.collect(), scores))
}

fn changes(notam: &Notam, messages: &[Message], device: Device, with_curve: bool) -> Answers {
    let texts: Vec<&str> = messages.iter().map(|message| &*message.text).collect();
    let probabilities = notam.needs_changing(&texts, device);
    let records = probabilities.iter().map(|&probability| {
        let rounded = (f64::from(probability) * 1e4).round() / 1e4;
        json!({"needs_changing": probability >= 0.5, "probability": rounded})
    });
    let cases: Vec<_> = (probabilities.iter().zip(messages))
        .filter_map(|(&probability, message)| Some((probability.into(), message.is_changed()?)))
        .collect();
    let scores = (!cases.is_empty()).then(|| {
        let (mut scores, curve) = (json!(binary_scores(&cases, 0.5)), roc(&cases));
        scores["auc"] = json!(curve.as_ref().map(|curve| curve.auc));
        scores["messages"] = json!(cases.len());
        if with_curve {
            scores["roc"] = json!(curve.map(|curve| curve.points));
        }
        scores
    });
    (records.collect(), scores)
}

/// Tab-separated, under a header. There is at least one record.
fn table(records: &[Value]) -> String {
    let fields = |at: usize| records[at].as_object().into_iter().flatten();
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let header: Vec<_> = fields(0).map(|field| field.0.clone()).collect();
    let rows = (0..records.len()).map(|at| fields(at).map(|field| cell(field.1)).collect());
    [header].into_iter().chain(rows).map(|row| row.join("\t") + "\n").collect()
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let model = self.model.open()?;
        let notam = model.notam()?;
        let messages = super::notam::messages(&self.file, &self.reading, Purpose::Normalize)?;
        let usual = if notam.qcodes.is_some() { Question::Qcode } else { Question::Change };
        let (mut records, scores) = match self.task.unwrap_or(usual) {
            Question::Qcode => qcodes(notam, &messages)?,
            Question::Change => changes(notam, &messages, model.device, self.summary && self.json),
        };
        if self.summary {
            let problem = "it has no right answers: Q-codes, or rewritten forms for --task change";
            let scores = scores.ok_or_else(|| Error::input(self.file.display(), None, problem))?;
            return if self.json { print_json(&scores) } else { print(lines(&scores)) };
        }
        for (record, message) in records.iter_mut().zip(&messages) {
            let fields = record.as_object_mut().expect("an object");
            fields.shift_insert(0, "line".into(), json!(message.line));
            if self.json {
                fields.shift_insert(1, "text".into(), json!(message.text));
            }
        }
        match self.json {
            true => print(records.iter().map(|record| format!("{record}\n")).collect::<String>())?,
            false => print(table(&records))?,
        }
        scores.iter().for_each(|scores| super::tell(lines(scores).trim_end()));
        Ok(())
    }
}
