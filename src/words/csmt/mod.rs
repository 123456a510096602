//! Character-level statistical machine translation (Lusetti 2018, section 6.3).

#[cfg(test)]
mod tests;

use super::settings::Full;
use crate::search::language_model::{LanguageModel, Level};
use crate::search::mert::Weight;
use crate::search::{
    END, Frontier, Growth, Hypothesis, Key, Limits, SPACE, Search, Successor, Symbol, Verdict, dot,
};
use normwerk_phrase_tables::{Phrase, Table, Word};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The names of the features of a phrase. The language models' follow.
pub const FEATURES: [&str; 7] = [
    "inverse phrase",
    "inverse lexical",
    "direct phrase",
    "direct lexical",
    "phrases",
    "characters",
    "spaces",
];
type Features = [f32; FEATURES.len()];

/// The four scores of copying a character that has no phrase of its own.
const COPY_SCORE: f32 = -6.0;

/// The weights that tuning starts from.
pub fn first_weights(models: &[&LanguageModel]) -> Vec<Weight> {
    let mut weights = [0.25, 0.15, 0.35, 0.15].map(Weight::positive).to_vec();
    weights.extend([-0.1, 0.5, 0.0].map(Weight::free));
    let characters = models.iter().filter(|model| model.level() == Level::Character).count();
    for model in models {
        match model.level() {
            Level::Character => weights.push(Weight::positive(0.4 / characters as f32)),
            Level::Word | Level::Class => weights.extend([0.03, 0.5].map(Weight::positive)),
        }
    }
    weights
}

/// A target of a source phrase.
struct Choice {
    symbols: Range<usize>,
    /// The first of them, which rules out most choices for a given target.
    head: Option<Symbol>,
    features: Features,
    score: f32,
}

/// A source phrase in the word at hand.
struct Span {
    /// The place after it.
    end: usize,
    /// The best first.
    choices: Range<usize>,
}

/// All phrases that apply to one word. A hypothesis grows by one of them, and its key is the
/// number of places that it has covered.
#[derive(Default)]
struct ByPhrase {
    choices: Vec<Choice>,
    symbols: Vec<Symbol>,
    /// The choices of the source phrases that earlier words had, by their address in the table.
    scored: FxHashMap<*const Phrase, Range<usize>>,
    spans: Vec<Span>,
    /// For each place, and one more, the first span that starts there.
    starts: Vec<usize>,
    /// A hypothesis gives up on a source phrase once this many of its targets in a row were refused.
    patience: usize,
}

impl ByPhrase {
    /// With more choices than this, it forgets those of earlier words.
    const REMEMBERED: usize = 1 << 16;

    fn prepare(&mut self, table: &Table, weights: &[f32], text: &str) {
        let (word, characters) = (Word::new(text), text.chars().collect::<Vec<_>>());
        if self.choices.len() > Self::REMEMBERED {
            *self = Self { patience: self.patience, ..Self::default() };
        }
        self.spans.clear();
        self.starts.clear();
        for start in 0..word.places() {
            self.starts.push(self.spans.len());
            let mut single = false;
            for (end, phrases) in table.matches(&word, start).filter(|it| !it.1.is_empty()) {
                single |= end == start + 1;
                let targets = phrases.iter().map(|phrase| (table.target(phrase), phrase.scores()));
                let choices = self.scored.get(&phrases.as_ptr()).cloned().unwrap_or_else(|| {
                    let choices = self.add(end == word.places(), targets, weights);
                    self.scored.insert(phrases.as_ptr(), choices.clone());
                    choices
                });
                self.spans.push(Span { end, choices });
            }
            if !single {
                let (copy, end) = (characters.get(start.wrapping_sub(1)..start), start + 1);
                let copy = [(copy.unwrap_or(&[]), [COPY_SCORE; 4])];
                let choices = self.add(end == word.places(), copy, weights);
                self.spans.push(Span { end, choices });
            }
        }
        self.starts.push(self.spans.len());
    }

    /// Scores the targets of a source phrase.
    fn add<'t>(
        &mut self,
        last: bool,
        targets: impl IntoIterator<Item = (&'t [char], [f32; 4])>,
        weights: &[f32],
    ) -> Range<usize> {
        let first = self.choices.len();
        for (target, [a, b, c, d]) in targets {
            let spaces = target.iter().filter(|&&c| c == ' ').count();
            let features = [a, b, c, d, 1.0, target.len() as f32, spaces as f32];
            let from = self.symbols.len();
            self.symbols.extend(target.iter().map(|&c| Symbol::from(c)));
            self.symbols.extend(last.then_some(END));
            let (symbols, score) = (from..self.symbols.len(), dot(&features, weights));
            let head = self.symbols.get(from).copied();
            self.choices.push(Choice { symbols, head, features, score });
        }
        self.choices[first..].sort_by(|a, b| b.score.total_cmp(&a.score));
        first..self.choices.len()
    }

    /// The source phrases that start at a place, each with the place after it. There is at least one.
    fn at(&self, place: usize) -> impl Iterator<Item = (usize, &[Choice])> {
        let spans = self.spans[self.starts[place]..self.starts[place + 1]].iter();
        spans.map(|span| (span.end, &self.choices[span.choices.clone()]))
    }
}

impl Growth for ByPhrase {
    fn grow(&mut self, frontier: &mut Frontier) {
        for (end, choices) in self.at(frontier.key as usize) {
            let (key, mut refused) = (end as Key, 0);
            for Choice { symbols, features, .. } in choices {
                let symbols = &self.symbols[symbols.clone()];
                refused = match frontier.offer(Successor { symbols, features, key }) {
                    Verdict::Kept => 0,
                    Verdict::Refused => refused + 1,
                    Verdict::Hopeless => self.patience,
                };
                if refused == self.patience {
                    break;
                }
            }
        }
    }
}

/// A monotone decoder, for one word after another.
pub struct Decoder<'a> {
    table: &'a Table,
    weights: &'a [f32],
    search: Search<'a>,
    growth: ByPhrase,
}

impl<'a> Decoder<'a> {
    pub fn new(
        table: &'a Table,
        models: &[&'a LanguageModel],
        weights: &'a [f32],
        limits: Limits,
    ) -> Self {
        let search =
            Search::new(models.iter().map(|model| model.scorer(true)).collect(), weights, limits);
        let growth = ByPhrase { patience: (limits.beam / 2).max(1), ..ByPhrase::default() };
        Self { table, weights, search, growth }
    }

    /// As the system `full` runs it.
    pub fn proposing(
        table: &'a Table,
        models: &[&'a LanguageModel],
        weights: &'a [f32],
        &Full { beam, margin, patience, .. }: &Full,
    ) -> Self {
        let mut decoder = Self::new(table, models, weights, Limits { beam, margin, outputs: beam });
        if patience > 0 {
            decoder.growth.patience = patience;
        }
        decoder
    }

    /// The best distinct outputs that are words with single spaces between them.
    pub fn decode(&mut self, word: &str) -> Vec<Hypothesis> {
        self.growth.prepare(self.table, self.weights, word);
        let mut outputs = self.search.run(&mut self.growth, 1).swap_remove(0);
        outputs.retain(|output| {
            output.symbols.split(|&symbol| symbol == SPACE).all(|word| !word.is_empty())
        });
        outputs
    }

    /// The phrase features of the best way to turn the word that was decoded last into `target`.
    pub fn force(&self, target: &str) -> Option<Features> {
        let target: Vec<Symbol> = crate::search::symbols(target).chain([END]).collect();
        let (places, width) = (self.growth.starts.len() - 1, target.len() + 1);
        // For each place, the best way to each number of symbols written.
        let mut best: Vec<Option<(f32, Features)>> = vec![None; (places + 1) * width];
        best[0] = Some((0.0, Features::default()));
        for place in 0..places {
            for written in 0..target.len() {
                let Some((score, features)) = best[place * width + written] else { continue };
                for (end, choices) in self.growth.at(place) {
                    let fits =
                        |choice: &&Choice| choice.head.is_none_or(|it| it == target[written]);
                    for choice in choices.iter().filter(fits) {
                        let (symbols, rest) =
                            (&self.growth.symbols[choice.symbols.clone()], &target[written..]);
                        if symbols.len() > rest.len()
                            || symbols.iter().zip(rest).any(|(a, b)| a != b)
                        {
                            continue;
                        }
                        let cell = &mut best[end * width + written + symbols.len()];
                        if cell.is_none_or(|(known, _)| known < score + choice.score) {
                            let sums = std::array::from_fn(|at| features[at] + choice.features[at]);
                            *cell = Some((score + choice.score, sums));
                        }
                    }
                }
            }
        }
        best.pop()?.map(|(_, features)| features)
    }
}
