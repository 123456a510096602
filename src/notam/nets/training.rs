//! Training the subwords and the networks.

use super::networks::Nets;
use crate::engine::{Progress, TrainingRun};
use crate::notam::messages::Message;
use crate::notam::rules::split_pair;
use crate::notam::settings::Settings;
use crate::notam::task::Task;
use crate::text::bpe::Subwords;
use crate::{Error, Result};
use normwerk_nets::{Classifier, Example, Transformer};
use rayon::prelude::*;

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

/// `data` has the training and the dev messages.
pub fn train(
    tasks: &[Task],
    settings: &Settings,
    data: [Vec<&Message>; 2],
    run: &TrainingRun,
) -> Result<Nets> {
    let TrainingRun { seed, device, report, .. } = run;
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
        let mut observer = run.observer(0, &(&train, &dev, shape, schedule, seed));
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
        let mut observer = run.observer(0, &(&train, &dev, shape, schedule, seed));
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
