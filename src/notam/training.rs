//! Training a NOTAM model.

use super::messages::Message;
use super::model::NotamModel;
use super::nets;
use super::qcodes::QCodeClassifier;
use super::settings::Settings;
use super::task::Task;
use crate::engine::{Progress, TrainingRun};
use crate::{Error, Result};

/// Without a dev set, every tenth pair is held out, but no more than this.
const MOST_HELD_OUT: usize = 1000;

/// Trains one model for all the tasks.
pub fn train(
    tasks: &[Task],
    settings: &Settings,
    messages: &[Message],
    dev: Option<&[Message]>,
    run: &TrainingRun,
) -> Result<NotamModel> {
    settings.check().map_err(Error::Unsupported)?;
    let mut notam = NotamModel::builtin();
    if tasks.contains(&Task::Qcode) {
        (run.report)(Progress::Step("learning the Q-codes"));
        let examples: Vec<_> =
            messages.iter().filter_map(|message| Some((&message.text, message.qcode?))).collect();
        let trained = QCodeClassifier::train(&examples, run.seed).map_err(|error| {
            Error::Unsupported(format!(
                "{error}: give jsonl with `text` and `qcode`, or whole messages"
            ))
        });
        notam.qcodes = Some(trained?);
    }
    if tasks.iter().any(|&task| task != Task::Qcode) {
        let every = (messages.len() / MOST_HELD_OUT).max(10);
        let (mut train, mut held) = (Vec::new(), Vec::from_iter(dev.into_iter().flatten()));
        for (message, number) in messages.iter().zip(1..) {
            if dev.is_none() && number % every == 0 { &mut held } else { &mut train }.push(message);
        }
        notam.nets = Some(nets::train(tasks, settings, [train, held], run)?);
    }
    Ok(notam)
}
