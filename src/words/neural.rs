//! The character-level encoder-decoder ensemble (Lusetti 2018, section 6.4).

use crate::engine::TrainingRun;
use crate::search::language_model::{LanguageModel, Level};
use crate::search::mert::Weight;
use crate::search::{
    BySymbol, Hypothesis, Limits, NetScorer, SPACE, Scorer, Search, Symbol, symbols,
};
use crate::{Error, Result};
use normwerk_nets::{Device, Example, Rnn, RnnShape, Schedule};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The weights that tuning starts from.
pub fn first_weights(models: &[&LanguageModel]) -> Vec<Weight> {
    let mut weights = vec![Weight::free(0.0), Weight::free(0.0), Weight::positive(1.0)];
    for model in models {
        match model.level() {
            Level::Character => weights.push(Weight::positive(0.05)),
            Level::Word | Level::Class => weights.extend([0.05, 0.3].map(Weight::positive)),
        }
    }
    weights
}

/// Networks whose log-probabilities are averaged.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ensemble {
    /// The sorted characters of both sides. The networks number them from 1.
    pub alphabet: Vec<Symbol>,
    pub nets: Vec<Rnn>,
}

/// The ensemble, with the weights of the system `nmt`.
#[derive(Serialize, Deserialize)]
pub struct Tuned {
    pub ensemble: Ensemble,
    pub weights: Vec<f32>,
}

/// Words with their forms and weights.
pub type Spellings<'a> = [(&'a str, &'a str, f32)];

impl Ensemble {
    /// Trains `size` networks side by side, each from its own seed.
    pub fn train(
        data: [&Spellings; 2],
        size: usize,
        shape: RnnShape,
        schedule: &Schedule,
        run: &TrainingRun,
    ) -> Result<Self> {
        let mut alphabet: Vec<Symbol> =
            data[0].iter().flat_map(|pair| symbols(pair.0).chain(symbols(pair.1))).collect();
        alphabet.sort_unstable();
        alphabet.dedup();
        let mut ensemble = Self { alphabet, nets: Vec::new() };
        let [train, dev] = data.map(|pairs| {
            let example = |&(source, target, weight): &(&str, &str, f32)| {
                Some(Example {
                    source: ensemble.encode(source)?,
                    target: ensemble.encode(target)?,
                    weight,
                })
            };
            pairs.iter().filter_map(example).collect::<Vec<_>>()
        });
        let symbols = ensemble.alphabet.len() + 1;
        let nets = (0..size).into_par_iter().with_max_len(1).map(|member| {
            let seed = crate::text::mix(run.seed, member as u64);
            let mut observer = run.observer(member, &(&train, &dev, shape, schedule, seed));
            Rnn::train(shape, symbols, [&train, &dev], schedule, seed, run.device, &mut observer)
                .map_err(|error| Error::Unsupported(format!("training a network failed: {error}")))
        });
        ensemble.nets = nets.collect::<Result<_>>()?;
        Ok(ensemble)
    }

    /// Whether an ensemble that was read from a file is whole.
    pub fn is_whole(&self) -> bool {
        !self.nets.is_empty() && self.nets.iter().all(|net| net.fits(self.alphabet.len() + 1))
    }

    pub fn knows(&self, character: char) -> bool {
        self.alphabet.binary_search(&character.into()).is_ok()
    }

    fn encode(&self, text: &str) -> Option<Vec<Symbol>> {
        symbols(text)
            .map(|symbol| self.alphabet.binary_search(&symbol).ok().map(|at| at as Symbol + 1))
            .collect()
    }

    /// For each character of `target`, the first network's attention on each of `source`.
    pub fn attention(&self, source: &str, target: &str) -> Option<Vec<Vec<f32>>> {
        let mut rows = self.nets[0].attention(&self.encode(source)?, &self.encode(target)?);
        rows.iter_mut().for_each(|row| row.truncate(row.len() - 1));
        Some(rows)
    }
}

/// The ensemble with its language models and their weights.
#[derive(Clone, Copy)]
pub struct Decoder<'a> {
    pub ensemble: &'a Ensemble,
    /// Those of its networks that are asked.
    pub nets: &'a [Rnn],
    pub models: &'a [&'a LanguageModel],
    pub weights: &'a [f32],
    pub limits: Limits,
    pub device: Device,
}

impl<'a> Decoder<'a> {
    /// The words in one matrix product.
    pub const BATCH: usize = 64;

    fn sources(&self, words: &[&str]) -> Vec<Vec<Symbol>> {
        words.iter().map(|word| self.ensemble.encode(word).expect("known characters")).collect()
    }

    /// The best outputs of each word. There is at least one, and the ensemble knows all characters.
    pub fn search(&self, words: &[&str]) -> Vec<Vec<Hypothesis>> {
        let (alphabet, sources) = (&self.ensemble.alphabet, self.sources(words));
        let nets = Rnn::decoder(self.nets, &sources, self.device);
        let nets: Box<dyn Scorer> =
            Box::new(NetScorer::new(nets, alphabet, words.len(), self.limits.beam + 1));
        let scorers =
            [nets].into_iter().chain(self.models.iter().map(|model| model.scorer(false))).collect();
        let longest = sources.iter().map(|source| 2 * source.len() + 12).collect();
        Search::new(scorers, self.weights, self.limits)
            .run(&mut BySymbol::new(Some(SPACE), longest), words.len())
    }

    /// The log-probability of each form, which comes with the number of its word among such words.
    pub fn score(&self, words: &[&str], forms: &[(usize, &str)]) -> Vec<f32> {
        /// The score of a form with a character that the networks don't have.
        const IMPOSSIBLE: f32 = -1e4;
        let targets = Vec::from_iter(
            forms
                .iter()
                .map(|&(word, form)| (word, self.ensemble.encode(form).unwrap_or_default())),
        );
        let scores = Rnn::score(self.nets, &self.sources(words), &targets, self.device);
        let is_known = |form: &str| form.chars().all(|c| self.ensemble.knows(c));
        let scores = forms.iter().zip(scores);
        scores.map(|(form, score)| if is_known(form.1) { score } else { IMPOSSIBLE }).collect()
    }

    /// The best outputs of any words. Characters that the ensemble has never seen are copied, and
    /// the stretches between them are decoded on their own.
    pub fn decode(&self, words: &[&str]) -> Vec<Vec<Hypothesis>> {
        let unknown = |c| !self.ensemble.knows(c);
        let pieces: Vec<&str> = words
            .iter()
            .flat_map(|word| word.split(unknown))
            .filter(|piece| !piece.is_empty())
            .collect();
        let mut lists = pieces.chunks(Self::BATCH).flat_map(|pieces| self.search(pieces));
        let join = |word: &&str| {
            if !word.is_empty() && !word.contains(unknown) {
                return lists.next().expect("a list for each piece");
            }
            let mut whole = Hypothesis {
                symbols: Vec::new(),
                features: vec![0.0; self.weights.len()],
                score: 0.0,
            };
            for (piece, copied) in word.split(unknown).zip(word.matches(unknown).chain([""])) {
                let best = (!piece.is_empty()).then(|| lists.next()?.into_iter().next()).flatten();
                whole
                    .symbols
                    .extend(best.map_or_else(|| symbols(piece).collect(), |best| best.symbols));
                whole.symbols.extend(symbols(copied));
            }
            vec![whole]
        };
        words.iter().map(join).collect()
    }
}
