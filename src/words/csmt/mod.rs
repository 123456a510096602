//! Character-level statistical machine translation (Lusetti 2018, section 6.3).

#[cfg(test)]
mod tests;

use crate::search::language_model::{LanguageModel, Level};
use crate::search::mert::Weight;
use crate::search::{
    END, Frontier, Growth, Hypothesis, Key, Limits, SPACE, Search, Successor, Symbol, Verdict, dot,
};
use normwerk_phrase_tables::{Table, Word};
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

/// A phrase that applies to the word at hand.
struct Choice {
    /// The place after it.
    end: usize,
    symbols: Range<usize>,
    features: Features,
    score: f32,
}

/// All phrases that apply to one word. A hypothesis grows by one of them, and its key is the
/// number of places that it has covered.
#[derive(Default)]
struct ByPhrase {
    choices: Vec<Choice>,
    /// The choices of each source phrase, the best first.
    spans: Vec<Range<usize>>,
    symbols: Vec<Symbol>,
    /// For each place, and one more, the first span that starts there.
    starts: Vec<usize>,
    /// A hypothesis gives up on a source phrase once this many of its targets in a row were refused.
    patience: usize,
}

impl ByPhrase {
    fn prepare(&mut self, table: &Table, weights: &[f32], text: &str) {
        let (word, characters) = (Word::new(text), text.chars().collect::<Vec<_>>());
        self.choices.clear();
        self.spans.clear();
        self.symbols.clear();
        self.starts.clear();
        for start in 0..word.places() {
            self.starts.push(self.spans.len());
            let mut single = false;
            for (end, phrases) in table.matches(&word, start) {
                single |= end == start + 1;
                let targets = phrases.iter().map(|phrase| (table.target(phrase), phrase.scores()));
                self.add(end, end == word.places(), targets, weights);
            }
            if !single {
                let copy = characters.get(start.wrapping_sub(1)..start).unwrap_or(&[]);
                self.add(start + 1, start + 1 == word.places(), [(copy, [COPY_SCORE; 4])], weights);
            }
        }
        self.starts.push(self.spans.len());
    }

    /// Adds the targets of a source phrase.
    fn add<'t>(
        &mut self,
        end: usize,
        last: bool,
        targets: impl IntoIterator<Item = (&'t [char], [f32; 4])>,
        weights: &[f32],
    ) {
        let first = self.choices.len();
        for (target, [a, b, c, d]) in targets {
            let spaces = target.iter().filter(|&&c| c == ' ').count();
            let features = [a, b, c, d, 1.0, target.len() as f32, spaces as f32];
            let from = self.symbols.len();
            self.symbols.extend(target.iter().map(|&c| Symbol::from(c)));
            self.symbols.extend(last.then_some(END));
            let (symbols, score) = (from..self.symbols.len(), dot(&features, weights));
            self.choices.push(Choice { end, symbols, features, score });
        }
        self.choices[first..].sort_by(|a, b| b.score.total_cmp(&a.score));
        self.spans.push(first..self.choices.len());
    }

    /// The source phrases that start at a place. There is at least one.
    fn at(&self, place: usize) -> &[Range<usize>] {
        &self.spans[self.starts[place]..self.starts[place + 1]]
    }
}

impl Growth for ByPhrase {
    fn grow(&mut self, frontier: &mut Frontier) {
        for choices in self.at(frontier.key as usize) {
            let mut refused = 0;
            for Choice { end, symbols, features, .. } in &self.choices[choices.clone()] {
                let symbols = &self.symbols[symbols.clone()];
                refused = match frontier.offer(Successor { symbols, features, key: *end as Key }) {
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
            let spans = self.growth.at(place);
            let choices = &self.growth.choices[spans[0].start..spans[spans.len() - 1].end];
            for written in 0..target.len() {
                let Some((score, features)) = best[place * width + written] else { continue };
                for choice in choices {
                    let (symbols, rest) =
                        (&self.growth.symbols[choice.symbols.clone()], &target[written..]);
                    if symbols.len() <= rest.len() && symbols.iter().zip(rest).all(|(a, b)| a == b)
                    {
                        let cell = &mut best[choice.end * width + written + symbols.len()];
                        if cell.is_none_or(|(known, _)| known < score + choice.score) {
                            *cell = Some((
                                score + choice.score,
                                std::array::from_fn(|at| features[at] + choice.features[at]),
                            ));
                        }
                    }
                }
            }
        }
        best.pop()?.map(|(_, features)| features)
    }
}
