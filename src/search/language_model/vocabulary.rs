//! The words of a model, and those among them that are spelled much like a given one.

use super::WordList;
use super::trie::Trie;
use crate::search::{Symbol, spell, symbols};
use normwerk_lm::{Model, State, UNKNOWN, WordId};

#[derive(Clone, Copy)]
pub(super) enum Scores<'a> {
    Ngrams(&'a Model),
    List(&'a WordList),
}

/// The folded words of an n-gram model or of a word list.
#[derive(Clone, Copy)]
pub struct Vocabulary<'a> {
    pub(super) trie: &'a Trie,
    pub(super) scores: Scores<'a>,
}

impl Vocabulary<'_> {
    /// A counted list's rarer words are mostly names, typos and words of other languages.
    const STANDARD: f32 = -6.3;

    #[inline]
    pub(super) fn score(&self, history: State, id: WordId) -> (f32, State) {
        match self.scores {
            Scores::Ngrams(model) => model.score(history, id),
            Scores::List(list) => (list.score(id), history),
        }
    }

    pub fn is_list(&self) -> bool {
        matches!(self.scores, Scores::List(_))
    }

    pub fn is_unigrams(&self) -> bool {
        !matches!(self.scores, Scores::Ngrams(model) if model.order() > 1)
    }

    /// Whether it has a word, and not just as a rarity.
    pub fn has(&self, word: &str) -> bool {
        match self.scores {
            Scores::Ngrams(_) => self.trie.id(symbols(word)) != UNKNOWN,
            Scores::List(list) => {
                list.get(word).is_some_and(|listed| listed.score() > Self::STANDARD)
            }
        }
    }

    /// What a word becomes when a letter is added, left out, replaced or swapped with the next, or
    /// when it is split in two, if the model knows the result. Each comes with its unigram score.
    pub fn close_words(&self, word: &str) -> Vec<(String, f32)> {
        let (trie, word, mut found) = (self.trie, symbols(word).collect::<Vec<_>>(), Vec::new());
        let score = |node: u32| {
            Some(trie.word(node))
                .filter(|&id| id != UNKNOWN)
                .map(|id| self.score(Model::EMPTY, id).0)
        };
        for at in 0..=word.len() {
            let (start, rest) = word.split_at(at);
            let Some(node) = trie.walk(0, start.iter().copied()) else { break };
            let mut offer = |from: Option<u32>, middle: &[Symbol], end: &[Symbol], extra: f32| {
                let own =
                    from.and_then(|from| trie.walk(from, end.iter().copied())).and_then(score);
                found.extend(own.map(|own| (spell(&[start, middle, end].concat()), own + extra)));
            };
            for edge in trie.edges_of(node) {
                let letter = trie.edges[edge as usize];
                if rest.first() != Some(&letter) {
                    offer(Some(edge + 1), &[letter], rest, 0.0);
                    rest.get(1..)
                        .into_iter()
                        .for_each(|end| offer(Some(edge + 1), &[letter], end, 0.0));
                }
            }
            rest.get(1..).into_iter().for_each(|end| offer(Some(node), &[], end, 0.0));
            if let [first, second, end @ ..] = rest {
                offer(
                    trie.walk(node, [*second, *first]).filter(|_| first != second),
                    &[*second, *first],
                    end,
                    0.0,
                );
                score(node)
                    .filter(|_| at > 1)
                    .into_iter()
                    .for_each(|own| offer(Some(0), &[crate::search::SPACE], rest, own / 2.0));
            }
        }
        found
    }

    /// The endings of up to `longest` letters that make a known word of `stem`, the shortest first.
    pub fn endings(&self, stem: &str, longest: usize) -> Vec<String> {
        let trie = self.trie;
        let start = trie.walk(0, symbols(stem));
        let (mut level, mut endings) =
            (Vec::from_iter(start.map(|node| (node, Vec::new()))), Vec::new());
        for _ in 0..longest {
            let longer = level.iter().flat_map(|(node, ending)| {
                trie.edges_of(*node).map(move |edge| {
                    (edge + 1, [&ending[..], &[trie.edges[edge as usize]]].concat())
                })
            });
            level = longer.collect();
            endings.extend(
                level
                    .iter()
                    .filter(|(node, _)| trie.word(*node) != UNKNOWN)
                    .map(|(_, ending)| spell(ending)),
            );
        }
        endings
    }
}

#[cfg(test)]
mod tests {
    use super::super::{LanguageModel, Level, Ngrams, Orthography};
    use normwerk_lm::Estimator;

    #[test]
    fn finds_each_kind_of_edit_and_nothing_further() {
        let mut estimator = Estimator::default();
        estimator.add(["haus", "hause", "aus", "maus", "huas", "ha", "us", "hose", "häuser"], 1);
        let model = LanguageModel::from(Ngrams::new(
            Level::Word,
            estimator.estimate(1),
            Orthography::default(),
        ));
        let ngrams = model.vocabulary().unwrap();
        let mut close: Vec<_> =
            ngrams.close_words("haus").into_iter().map(|close| close.0).collect();
        close.sort();
        assert_eq!(close, ["aus", "ha us", "hause", "huas", "maus"]);
        assert_eq!(ngrams.endings("hau", 3), ["s", "se"]);
    }
}
