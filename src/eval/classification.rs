//! What a NOTAM model's classifiers say of messages, and how often that is right.

use super::metrics::{RocPoint, binary_scores, roc};
use super::statistics::calibration_error;
use crate::notam::{Message, NotamModel, QCode, Task};
use crate::{Error, Normalizer, Result};
use normwerk_nets::Device;
use rayon::prelude::*;
use serde::Serialize;

/// The Q-codes that are listed for a message.
const BEST: usize = 3;

/// What a classifier says of a message.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Prediction {
    /// The Q-code that fits item E.
    #[non_exhaustive]
    QCode {
        /// The message's own.
        qcode: Option<String>,
        /// The one that fits best.
        predicted: String,
        /// What its subject means.
        subject: Option<String>,
        /// What its condition means.
        condition: Option<String>,
        /// `disagrees` if the text clearly contradicts the message's own code.
        flag: Option<&'static str>,
        /// The three best codes. Empty for a model that had too few messages to calibrate on.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        best: Vec<ProbableCode>,
    },
    /// Whether item E needs changing.
    #[non_exhaustive]
    Change {
        /// The answer.
        needs_changing: bool,
        /// The probability that it does, to four digits.
        probability: f64,
    },
}

/// A Q-code that may fit a text.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ProbableCode {
    /// Such as `QMRLC`.
    pub qcode: String,
    /// The probability that an office would issue it, to four digits.
    pub probability: f64,
    /// What its subject means.
    pub subject: Option<String>,
    /// What its condition means.
    pub condition: Option<String>,
}

/// A message with its prediction.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// Where the message starts in its file, or 0.
    pub line: usize,
    /// Its item E.
    pub text: String,
    /// What the classifier says.
    #[serde(flatten)]
    pub prediction: Prediction,
}

/// How a classifier does on the messages that have the right answer. Shares are between 0 and 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields have the usual names")]
pub enum ClassifierScores {
    #[non_exhaustive]
    QCode {
        messages: usize,
        subject_accuracy: f64,
        condition_accuracy: f64,
        code_accuracy: f64,
        disagreeing: usize,
        /// The share of messages whose code is among the three best.
        #[serde(skip_serializing_if = "Option::is_none")]
        top_three_accuracy: Option<f64>,
        /// The expected calibration error of the best code's probability, in ten bins.
        #[serde(skip_serializing_if = "Option::is_none")]
        calibration_error: Option<f64>,
    },
    #[non_exhaustive]
    Change {
        accuracy: f64,
        precision: f64,
        recall: f64,
        f1: f64,
        /// The area under the curve. Both need messages of either kind.
        auc: Option<f64>,
        messages: usize,
        roc: Option<Vec<RocPoint>>,
    },
}

/// The answers for some messages.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Classification {
    /// One for each message.
    pub answers: Vec<Answer>,
    /// None if no message has the right answer.
    pub scores: Option<ClassifierScores>,
}

type Predictions = (Vec<Prediction>, Option<ClassifierScores>);

fn qcodes(notam: &NotamModel, messages: &[Message]) -> Predictions {
    let classifier = notam.classifier();
    let readings = messages.par_iter().map(|it| (it.qcode, classifier.read(&it.text, it.qcode)));
    let readings: Vec<_> = readings.collect();
    let subject = |code| notam.rules.subject_name(code).map(String::from);
    let condition = |code| notam.rules.condition_name(code).map(String::from);
    let probable = |&(code, probability): &(QCode, f32)| ProbableCode {
        qcode: code.into(),
        probability: four_digits(probability),
        subject: subject(code),
        condition: condition(code),
    };
    let predictions = readings.iter().map(|(given, reading)| Prediction::QCode {
        qcode: given.map(String::from),
        predicted: reading.predicted.into(),
        subject: subject(reading.predicted),
        condition: condition(reading.predicted),
        flag: reading.disagrees().then_some("disagrees"),
        best: reading.probable.iter().take(BEST).map(probable).collect(),
    });
    let coded: Vec<_> = readings.iter().filter_map(|it| Some((it.0?, &it.1))).collect();
    let share = |count: usize| count as f64 / coded.len() as f64;
    let accuracy = |part: fn(&QCode) -> String| {
        share(coded.iter().filter(|(given, it)| part(given) == part(&it.predicted)).count())
    };
    let among_best = (coded.iter())
        .filter(|(given, it)| it.probable.iter().take(BEST).any(|best| best.0 == *given));
    let best = Vec::from_iter(coded.iter().filter_map(|(given, it)| {
        it.probable.first().map(|&(code, probability)| (probability, code == *given))
    }));
    let is_calibrated = !best.is_empty();
    let scores = (!coded.is_empty()).then(|| ClassifierScores::QCode {
        messages: coded.len(),
        subject_accuracy: accuracy(QCode::subject),
        condition_accuracy: accuracy(QCode::condition),
        code_accuracy: accuracy(QCode::to_string),
        disagreeing: readings.iter().filter(|it| it.1.disagrees()).count(),
        top_three_accuracy: is_calibrated.then(|| share(among_best.count())),
        calibration_error: is_calibrated.then(|| calibration_error(&best)),
    });
    (predictions.collect(), scores)
}

fn four_digits(probability: f32) -> f64 {
    (f64::from(probability) * 1e4).round() / 1e4
}

pub(super) fn changes(notam: &NotamModel, messages: &[Message], device: Device) -> Predictions {
    let probabilities = notam.needs_changing(&Message::texts(messages), device);
    let predictions = probabilities.iter().map(|&probability| Prediction::Change {
        needs_changing: probability >= 0.5,
        probability: four_digits(probability),
    });
    let cases: Vec<_> = (probabilities.iter().zip(messages))
        .filter_map(|(&probability, message)| Some((probability.into(), message.is_changed()?)))
        .collect();
    let scores = (!cases.is_empty()).then(|| {
        let scores = binary_scores(&cases, 0.5);
        let (auc, roc) = roc(&cases).map(|curve| (curve.auc, curve.points)).unzip();
        let (accuracy, precision, recall, f1) =
            (scores.accuracy, scores.precision, scores.recall, scores.f1);
        ClassifierScores::Change {
            accuracy,
            precision,
            recall,
            f1,
            auc,
            messages: cases.len(),
            roc,
        }
    });
    (predictions.collect(), scores)
}

impl Normalizer {
    /// Predicts the messages' Q-codes, or whether they need changing. Without a task, it is the
    /// former if the model has learned that itself. A model that has not predicts Q-codes with the
    /// built-in classifier. It needs a NOTAM model.
    pub fn classify(&self, messages: &[Message], task: Option<Task>) -> Result<Classification> {
        let notam = self.notam()?;
        let usual = if notam.qcodes.is_some() { Task::Qcode } else { Task::Change };
        let (predictions, scores) = match task.unwrap_or(usual) {
            Task::Qcode => qcodes(notam, messages),
            Task::Change => changes(notam, messages, self.device),
            Task::Rewrite => {
                return Err(Error::unsupported("the tasks to classify are `qcode` and `change`"));
            }
        };
        let answer = |(message, prediction): (&Message, _)| Answer {
            line: message.line,
            text: message.text.clone(),
            prediction,
        };
        Ok(Classification {
            answers: messages.iter().zip(predictions).map(answer).collect(),
            scores,
        })
    }
}
