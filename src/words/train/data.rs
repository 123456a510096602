//! The training and dev sentences, and how much each corpus counts.

use crate::engine::Corpus;
use crate::text::Sentence;
use crate::words::lexicon::Lexicon;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// More dev units than this tune no better.
const MOST_HELD_OUT: usize = 10_000;
/// A corpus with fewer sentences is cut into shorter ones, so that it spreads over the folds.
const FEWEST_SENTENCES: usize = 40;
const WEIGHTS: [f32; 3] = [0.3, 0.1, 0.03];

pub struct Data {
    /// The sentences of each corpus.
    pub corpora: Vec<Vec<Sentence>>,
    pub dev: Vec<Sentence>,
}

pub fn units(sentences: &[Sentence]) -> usize {
    sentences.iter().map(|sentence| sentence.pairs.len()).sum()
}

fn sentences(corpus: &Corpus) -> Vec<Sentence> {
    let sentences = corpus.sentences();
    if sentences.len() >= FEWEST_SENTENCES {
        return sentences;
    }
    let length = (units(&sentences) / FEWEST_SENTENCES).max(5);
    let cut = |sentence: &Sentence| {
        sentence
            .pairs
            .chunks(length)
            .map(|pairs| Sentence { pairs: pairs.to_vec(), ..*sentence })
            .collect::<Vec<_>>()
    };
    sentences.iter().flat_map(cut).collect()
}

impl Data {
    /// Without a dev set, a tenth of each corpus is held out.
    pub fn new(corpora: &[Corpus], dev: Option<&Corpus>, seed: u64) -> Self {
        let mut data = Self {
            corpora: corpora.iter().map(sentences).collect(),
            dev: dev.map(Corpus::sentences).unwrap_or_default(),
        };
        if dev.is_none() {
            let every = (data.corpora.iter().map(|corpus| units(corpus)).sum::<usize>()
                / MOST_HELD_OUT)
                .max(10);
            for corpus in &mut data.corpora {
                let mut held: Vec<bool> = (1..=corpus.len()).map(|at| at % every == 0).collect();
                held.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
                let mut held = held.into_iter();
                data.dev.extend(corpus.extract_if(.., |_| held.next() == Some(true)));
            }
        }
        data
    }

    pub fn train(&self) -> Vec<&Sentence> {
        self.corpora.iter().flatten().collect()
    }

    /// For each dev unit, whether the most frequent form is right.
    fn baseline(&self) -> Vec<bool> {
        let lexicon = Lexicon::train(&self.train());
        let pairs = self.dev.iter().flat_map(|sentence| &sentence.pairs);
        pairs
            .map(|pair| lexicon.forms(&pair.key).first().is_some_and(|form| form.text == pair.form))
            .collect()
    }

    /// Lowers the weight of each corpus whose forms disagree with the dev set, where the gain is
    /// more than chance.
    pub fn weigh(&mut self) {
        if self.corpora.len() < 2 {
            return;
        }
        let mut best = self.baseline();
        for number in 0..self.corpora.len() {
            let mut chosen = 1.0;
            for weight in WEIGHTS {
                self.corpora[number].iter_mut().for_each(|sentence| sentence.weight = weight);
                let right = self.baseline();
                let count = |now: bool| {
                    right.iter().zip(&best).filter(|&(&new, &old)| new == now && old != now).count()
                        as f32
                };
                let (won, lost) = (count(true), count(false));
                if won - lost > 2.0 * (won + lost).sqrt() {
                    (best, chosen) = (right, weight);
                }
            }
            self.corpora[number].iter_mut().for_each(|sentence| sentence.weight = chosen);
        }
    }
}
