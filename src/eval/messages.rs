//! Scores of whole rewritten messages (Bravin 2020, section 4.2). Shares are between 0 and 1.

use crate::eval::metrics::{NumberScores, corpus_bleu, number_scores, rouge, sentence_bleu};
use crate::notam::Message;
use crate::text::edit_distance;
use crate::text::grid::grid;
use rayon::prelude::*;
use serde::Serialize;
use std::fmt;
use std::ops::RangeInclusive;

/// Classes of the edit distance between a message and its gold form.
pub(super) const DISTANCES: [(&str, RangeInclusive<usize>); 6] = [
    ("0", 0..=0),
    ("1", 1..=1),
    ("2-5", 2..=5),
    ("6-20", 6..=20),
    ("21-50", 21..=50),
    ("51+", 51..=usize::MAX),
];

/// In characters, with single spaces between words.
pub(super) fn distance(a: &str, b: &str) -> usize {
    let [a, b] = [a, b].map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
    edit_distance(&a, &b)
}

#[derive(Serialize)]
struct Subset {
    name: &'static str,
    messages: usize,
    sequence_accuracy: f64,
    corpus_bleu: f64,
    sentence_bleu: f64,
    /// Each is the mean F1.
    rouge_1: f64,
    rouge_2: f64,
    rouge_l: f64,
}

#[derive(Serialize)]
pub(super) struct Scores {
    pub name: String,
    #[serde(skip)]
    pub outputs: Vec<String>,
    /// All, changed and unchanged messages, where there are any.
    subsets: Vec<Subset>,
    by_edit_distance: Vec<Subset>,
    numbers: NumberScores,
    /// The characters of the outputs over those of the inputs.
    length_ratio: f64,
}

/// The figures of systems on pairs of messages. The first system is copying.
#[derive(Serialize)]
pub struct MessageReport {
    messages: usize,
    pub(super) systems: Vec<Scores>,
    /// Each message, its gold form, and the edit distance between them.
    #[serde(skip)]
    pub(super) pairs: Vec<(String, String, usize)>,
}

impl MessageReport {
    pub(super) const SUMMARY: &'static [&'static str] =
        &["Sentence BLEU", "Corpus BLEU", "ROUGE-2", "Unchanged", "Changed", "All"];

    /// Each message has a gold form.
    pub fn new(messages: &[Message]) -> Self {
        let pairs = messages.par_iter().map(|Message { text, gold, .. }| {
            let gold = gold.as_deref().unwrap_or_default();
            (text.clone(), gold.into(), distance(text, gold))
        });
        let mut report =
            Self { messages: messages.len(), systems: Vec::new(), pairs: pairs.collect() };
        report.add("copy", messages.iter().map(|message| message.text.clone()).collect());
        report
    }

    /// Scores a system's output for each message.
    pub fn add(&mut self, name: impl fmt::Display, outputs: Vec<String>) {
        let pair = |at: usize| (outputs[at].as_str(), self.pairs[at].1.as_str());
        let figures = (0..self.messages).into_par_iter().map(pair).map(|(output, gold)| {
            let (right, rouge) = (Message::same(output, gold), rouge(output, gold));
            let bleu = sentence_bleu(output, gold);
            [f64::from(right), bleu, rouge.rouge_1.f1, rouge.rouge_2.f1, rouge.rouge_l.f1]
        });
        let figures: Vec<_> = figures.collect();
        let subset = |(name, distances): (&'static str, RangeInclusive<usize>)| {
            let members = || (0..self.messages).filter(|&at| distances.contains(&self.pairs[at].2));
            let messages = members().count();
            let mean =
                |of: usize| members().map(|at| figures[at][of]).sum::<f64>() / messages as f64;
            (messages > 0).then(|| Subset {
                name,
                messages,
                sequence_accuracy: mean(0),
                corpus_bleu: corpus_bleu(members().map(pair)),
                sentence_bleu: mean(1),
                rouge_1: mean(2),
                rouge_2: mean(3),
                rouge_l: mean(4),
            })
        };
        let subsets = [("all", 0..=usize::MAX), ("changed", 1..=usize::MAX), ("unchanged", 0..=0)];
        let before: usize = self.pairs.iter().map(|pair| pair.0.chars().count()).sum();
        let after: usize = outputs.iter().map(|output| output.chars().count()).sum();
        let scores = Scores {
            name: name.to_string(),
            subsets: subsets.into_iter().filter_map(subset).collect(),
            by_edit_distance: DISTANCES.into_iter().filter_map(subset).collect(),
            numbers: number_scores((0..self.messages).map(pair)),
            length_ratio: after as f64 / before as f64,
            outputs,
        };
        self.systems.push(scores);
    }

    /// Of the first system after copying.
    pub fn accuracy(&self) -> f64 {
        self.systems.get(1).map_or(0.0, |scores| scores.subsets[0].sequence_accuracy)
    }

    /// The figures of [`Self::SUMMARY`] for a system.
    pub(super) fn summary(&self, name: &str) -> Vec<Option<f64>> {
        let subsets =
            &self.systems.iter().find(|it| it.name == name).expect("it was added").subsets;
        let accuracy = |name| {
            subsets.iter().find(|subset| subset.name == name).map(|subset| subset.sequence_accuracy)
        };
        let all = &subsets[0];
        let overlaps = [all.sentence_bleu, all.corpus_bleu, all.rouge_2].map(Some);
        [overlaps, ["unchanged", "changed", "all"].map(accuracy)].concat()
    }

    fn row(&self, name: &str, messages: usize, figure: impl Fn(&Scores) -> f64) -> Vec<String> {
        let cells = self.systems.iter().map(|scores| format!("{:.2}", 100.0 * figure(scores)));
        [name.into(), messages.to_string()].into_iter().chain(cells).collect()
    }
}

impl fmt::Display for MessageReport {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        type Figure = fn(&Subset) -> f64;
        const FIGURES: [(&str, Figure); 6] = [
            ("sequence accuracy", |subset| subset.sequence_accuracy),
            ("corpus BLEU", |subset| subset.corpus_bleu),
            ("sentence BLEU", |subset| subset.sentence_bleu),
            ("ROUGE-1", |subset| subset.rouge_1),
            ("ROUGE-2", |subset| subset.rouge_2),
            ("ROUGE-L", |subset| subset.rouge_l),
        ];
        let names = self.systems.iter().map(|scores| scores.name.clone());
        let mut rows = vec![["%".into(), "messages".into()].into_iter().chain(names).collect()];
        for (at, subset) in self.systems[0].subsets.iter().enumerate() {
            rows.extend(FIGURES.map(|(name, figure)| {
                let name = format!("{}: {name}", subset.name);
                self.row(&name, subset.messages, |scores| figure(&scores.subsets[at]))
            }));
            rows.push(Vec::new());
        }
        for (at, subset) in self.systems[0].by_edit_distance.iter().enumerate() {
            let name = format!("edit distance {}: sequence accuracy", subset.name);
            let figure = |scores: &Scores| scores.by_edit_distance[at].sequence_accuracy;
            rows.push(self.row(&name, subset.messages, figure));
        }
        rows.extend([
            Vec::new(),
            self.row("numbers: BLEU", self.messages, |scores| scores.numbers.bleu),
            self.row("numbers: accuracy", self.messages, |scores| scores.numbers.accuracy),
            self.row("numbers: Jaccard", self.messages, |scores| scores.numbers.jaccard),
            self.row("length against the input", self.messages, |scores| scores.length_ratio),
        ]);
        formatter.write_str(&grid(&rows, 1))
    }
}
