//! Learning how far to trust a pretrained model, from decisions that were made without the answers.

use super::fold::Judged;
use crate::words::features::Choice;
use crate::words::pretrained::{Reading, Rescorer};
use crate::words::rank::{Calibration, Example, Hyperparameters, Ranker};
use normwerk_nets::Device;

/// More training units than this take long to read, and teach little more.
const MOST_UNITS: usize = 70_000;

/// For each unit in doubt, the example for the ranker and that for the head.
fn examples(rescorer: &Rescorer, sentences: &[Judged], device: Device) -> Vec<[Example; 2]> {
    let decided = Vec::from_iter(sentences.iter().map(|sentence| &sentence.decided));
    let example = |[sentence, unit]: [usize; 2], choices: [Choice; 2], _: &[Reading]| {
        let (Judged { decided, targets, weight }, none) =
            (&sentences[sentence], choices[0].options() - 1);
        let target = targets[unit]?;
        let right = decided.units[unit][..none].iter().position(|form| form.text == target);
        Some(choices.map(|choice| Example::new(choice, right.unwrap_or(none), *weight)))
    };
    rescorer.choices(&decided, device, example).into_iter().flatten().collect()
}

pub fn train(
    rescorer: Rescorer,
    train: &[Judged],
    dev: &[Judged],
    seed: u64,
    device: Device,
) -> Rescorer {
    let mut units = 0;
    let is_needed = |sentence: &&Judged| {
        units += sentence.targets.len();
        units <= MOST_UNITS
    };
    let train = &train[..train.iter().take_while(is_needed).count()];
    let (mut train, mut dev) =
        (examples(&rescorer, train, device), examples(&rescorer, dev, device));
    let learn = |examples: &[[Example; 2]], which: usize, (hidden, epochs, rate)| {
        let parameters =
            Hyperparameters { weights: 1, hidden, epochs, rates: [rate, 0.0], dropout: 0.0, seed };
        Ranker::train(&Vec::from_iter(examples.iter().map(|both| &both[which])), parameters)
    };
    let ranker = learn(&train, 0, (24, 8, 0.07));
    for [choice, states] in train.iter_mut().chain(&mut dev) {
        states.choice.start_from(&ranker.rank(&choice.choice));
    }
    let head = learn(&train, 1, (0, 3, 0.005));
    let [without, with] = [(0, &ranker), (1, &head)].map(|(which, ranker)| {
        let case = |Example { choice, right }: &Example| {
            (ranker.rank(choice), right.iter().position(|&weight| weight > 0.0).unwrap_or(0))
        };
        Vec::from_iter(dev.iter().map(|both| case(&both[which])))
    });
    let likelihood = |cases: &[(Vec<f32>, usize)]| -> f32 {
        cases.iter().map(|(scores, right)| scores[*right]).sum()
    };
    let head = (likelihood(&with) > likelihood(&without)).then_some(head);
    let calibration = Calibration::fit(if head.is_some() { &with } else { &without });
    Rescorer { ranker, head, calibration, ..rescorer }
}
