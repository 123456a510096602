//! Character-level statistical machine translation (Lusetti 2018, section 6.3).

#[cfg(test)]
mod tests;

use crate::search::language_model::{LanguageModel, Level};
use crate::search::mert::Weight;
use crate::search::{
    END, Frontier, Growth, Hypothesis, Key, Limits, SPACE, Search, Successor, Symbol, dot,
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
            Level::Word => weights.extend([0.03, 0.5].map(Weight::positive)),
        }
    }
    weights
}

/// A phrase that applies to the word at hand.
struct Choice {
    places: Range<usize>,
    symbols: Range<usize>,
    features: Features,
    score: f32,
}

/// All phrases that apply to one word. A hypothesis grows by one of them, and its key is the
/// number of places that it has covered.
#[derive(Default)]
struct ByPhrase {
    /// Sorted by their places, then the best first.
    choices: Vec<Choice>,
    symbols: Vec<Symbol>,
    /// For each place, and one more, the first choice that starts there.
    starts: Vec<usize>,
}

impl ByPhrase {
    fn prepare(&mut self, table: &Table, weights: &[f32], text: &str) {
        let (word, characters) = (Word::new(text), text.chars().collect::<Vec<_>>());
        self.choices.clear();
        self.symbols.clear();
        self.starts.clear();
        for start in 0..word.places() {
            let first = self.choices.len();
            self.starts.push(first);
            let mut add = |end: usize, target: &[char], [a, b, c, d]: [f32; 4]| {
                let spaces = target.iter().filter(|&&c| c == ' ').count();
                let features = [a, b, c, d, 1.0, target.len() as f32, spaces as f32];
                let from = self.symbols.len();
                self.symbols.extend(
                    target
                        .iter()
                        .map(|&c| Symbol::from(c))
                        .chain((end == word.places()).then_some(END)),
                );
                self.choices.push(Choice {
                    places: start..end,
                    symbols: from..self.symbols.len(),
                    features,
                    score: dot(&features, weights),
                });
            };
            let mut single = false;
            for (end, phrases) in table.matches(&word, start) {
                single |= end == start + 1;
                phrases.iter().for_each(|phrase| add(end, table.target(phrase), phrase.scores()));
            }
            if !single {
                add(
                    start + 1,
                    characters.get(start.wrapping_sub(1)..start).unwrap_or(&[]),
                    [COPY_SCORE; 4],
                );
            }
            self.choices[first..]
                .sort_by(|a, b| a.places.end.cmp(&b.places.end).then(b.score.total_cmp(&a.score)));
        }
        self.starts.push(self.choices.len());
    }

    fn at(&self, place: usize) -> &[Choice] {
        &self.choices[self.starts[place]..self.starts[place + 1]]
    }
}

impl Growth for ByPhrase {
    fn grow(&mut self, frontier: &mut Frontier) {
        let mut hopeless = 0;
        for Choice { places, symbols, features, .. } in self.at(frontier.key as usize) {
            if places.end != hopeless
                && !frontier.offer(Successor {
                    symbols: &self.symbols[symbols.clone()],
                    features,
                    key: places.end as Key,
                })
            {
                hopeless = places.end;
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
        Self { table, weights, search, growth: ByPhrase::default() }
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
        let mut best: Vec<Option<(f32, Features)>> = vec![None; (places + 1) * width];
        best[0] = Some((0.0, Features::default()));
        for (place, written) in
            (0..places).flat_map(|place| (0..target.len()).map(move |written| (place, written)))
        {
            let Some((score, features)) = best[place * width + written] else { continue };
            for choice in self.growth.at(place) {
                let symbols = &self.growth.symbols[choice.symbols.clone()];
                if symbols.first().is_none_or(|&first| first == target[written])
                    && target[written..].starts_with(symbols)
                {
                    let cell = &mut best[choice.places.end * width + written + symbols.len()];
                    if cell.is_none_or(|(known, _)| known < score + choice.score) {
                        *cell = Some((
                            score + choice.score,
                            std::array::from_fn(|at| features[at] + choice.features[at]),
                        ));
                    }
                }
            }
        }
        best.pop()?.map(|(_, features)| features)
    }
}
