//! Training a NOTAM model.

use super::{Message, Nets, Notam, Settings};
use crate::neural::{Progress, Workshop};
use crate::notam::{QCodeClassifier, split_pair};
use crate::text::bpe::Subwords;
use crate::{Error, Result};
use normwerk_nets::{Classifier, Example, Transformer};
use rayon::prelude::*;

/// Without a dev set, every tenth pair is held out, but no more than this.
const MOST_HELD_OUT: usize = 1000;

/// What can be learned about NOTAMs.
#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Task {
    /// To rewrite item E, with a transformer
    Rewrite,
    /// Whether item E needs changing
    Change,
    /// The Q-code that fits item E
    Qcode,
}

/// Trains one model for all the tasks.
pub fn train(
    tasks: &[Task],
    settings: &Settings,
    messages: &[Message],
    dev: Option<&[Message]>,
    workshop: &Workshop,
) -> Result<Notam> {
    settings.check().map_err(Error::Unsupported)?;
    let mut notam = Notam::builtin();
    if tasks.contains(&Task::Qcode) {
        (workshop.report)(Progress::Step("learning the Q-codes"));
        let examples: Vec<_> =
            messages.iter().filter_map(|message| Some((&message.text, message.qcode?))).collect();
        let trained = QCodeClassifier::train(&examples, workshop.seed).map_err(|error| {
            Error::Unsupported(format!(
                "{error}: give jsonl with `text` and `qcode`, or whole messages with --from notam"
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
        notam.nets = Some(train_nets(tasks, settings, [train, held], workshop)?);
    }
    Ok(notam)
}

fn gold(message: &Message) -> &str {
    message.gold.as_deref().unwrap_or_default().trim()
}

/// A message's pieces, cut as they will be for rewriting.
fn pieces(message: &Message, Nets { settings, subwords, .. }: &Nets) -> Vec<Example> {
    let [text, gold] = [message.text.trim(), gold(message)];
    if settings.changed_only && Message::same(text, gold) {
        return Vec::new();
    }
    let mut pairs = split_pair(text, gold, settings.longest);
    pairs.retain(|[_, target]| target.chars().count() <= 2 * settings.longest);
    let example = |[source, target]: [&str; 2]| {
        // A network can't tell the last piece from the others, so all end as the message does.
        let period =
            if gold.ends_with('.') && target.ends_with(char::is_alphanumeric) { "." } else { "" };
        Example {
            source: subwords.encode(source),
            target: subwords.encode(&[target, period].concat()),
            weight: 1.0,
        }
    };
    pairs.into_iter().map(example).collect()
}

fn train_nets(
    tasks: &[Task],
    settings: &Settings,
    data: [Vec<&Message>; 2],
    workshop: &Workshop,
) -> Result<Nets> {
    let Workshop { seed, device, report, .. } = workshop;
    let failed = |error| Error::Unsupported(format!("training a network failed: {error}"));
    report(Progress::Step("learning the subwords"));
    let texts = data[0].iter().flat_map(|message| [message.text.trim(), gold(message)]);
    let subwords = Subwords::train(texts, settings.vocabulary);
    let symbols = subwords.symbols();
    let mut nets = Nets {
        settings: settings.clone(),
        subwords,
        transformer: None,
        classifier: None,
        only: None,
    };

    if tasks.contains(&Task::Change) {
        report(Progress::Step("training the classifier"));
        let example = |message: &&Message| Example {
            source: nets.outline(&message.text),
            target: vec![(message.is_changed() == Some(true)).into()],
            weight: 1.0,
        };
        let [train, dev] =
            data.each_ref().map(|part| part.par_iter().map(example).collect::<Vec<_>>());
        let (shape, schedule) = (settings.classifier, &settings.classifier_schedule);
        let mut observer = workshop.observer(0, &(&train, &dev, shape, schedule, seed));
        let net = Classifier::train(
            shape,
            symbols,
            [&train, &dev],
            schedule,
            *seed,
            *device,
            &mut observer,
        );
        nets.classifier = Some(net.map_err(failed)?);
    }
    if tasks.contains(&Task::Rewrite) {
        report(Progress::Step("training the transformer"));
        let [train, dev] = data.each_ref().map(|part| {
            part.par_iter().flat_map_iter(|message| pieces(message, &nets)).collect::<Vec<_>>()
        });
        if train.is_empty() {
            return Err(Error::Unsupported(
                "no pair is left by `longest` and `changed_only`".into(),
            ));
        }
        report(Progress::Note(format!("{} messages give {} pieces", data[0].len(), train.len())));
        let (shape, schedule) = (settings.transformer, &settings.schedule);
        let mut observer = workshop.observer(0, &(&train, &dev, shape, schedule, seed));
        let net = Transformer::train(
            shape,
            symbols,
            [&train, &dev],
            schedule,
            *seed,
            *device,
            &mut observer,
        );
        nets.transformer = Some(net.map_err(failed)?);
    }
    Ok(nets)
}
