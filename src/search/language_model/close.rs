//! The words of a model that are spelled much like a given one.

use super::{Ngrams, Spellings};
use crate::search::{Symbol, spell, symbols};
use normwerk_lm::{Model, UNKNOWN};

impl Spellings {
    fn walk(&self, node: u32, symbols: &[Symbol]) -> Option<u32> {
        symbols.iter().try_fold(node, |node, &symbol| self.follow(node, symbol))
    }
}

impl Ngrams {
    /// What a word becomes when a letter is added, left out, replaced or swapped with the next, or
    /// when it is split in two, if the model knows the result. Each comes with its unigram score.
    pub fn close_words(&self, word: &str) -> Vec<(String, f32)> {
        let (trie, word, mut found) =
            (self.spellings(), symbols(word).collect::<Vec<_>>(), Vec::new());
        let score = |node: u32| {
            Some(trie.nodes[node as usize].0)
                .filter(|&id| id != UNKNOWN)
                .map(|id| self.model.score(Model::EMPTY, id).0)
        };
        for at in 0..=word.len() {
            let (start, rest) = word.split_at(at);
            let Some(node) = trie.walk(0, start) else { break };
            let mut offer = |from: Option<u32>, middle: &[Symbol], end: &[Symbol], extra: f32| {
                let own = from.and_then(|from| trie.walk(from, end)).and_then(score);
                found.extend(own.map(|own| (spell(&[start, middle, end].concat()), own + extra)));
            };
            for edge in trie.nodes[node as usize].1..trie.nodes[node as usize + 1].1 {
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
                    trie.walk(node, &[*second, *first]).filter(|_| first != second),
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
        let trie = self.spellings();
        let start = trie.walk(0, &symbols(stem).collect::<Vec<_>>());
        let (mut level, mut endings) =
            (Vec::from_iter(start.map(|node| (node, Vec::new()))), Vec::new());
        for _ in 0..longest {
            let edges = |node: u32| trie.nodes[node as usize].1..trie.nodes[node as usize + 1].1;
            let longer = level.iter().flat_map(|(node, ending)| {
                edges(*node).map(move |edge| {
                    (edge + 1, [&ending[..], &[trie.edges[edge as usize]]].concat())
                })
            });
            level = longer.collect();
            endings.extend(
                level
                    .iter()
                    .filter(|(node, _)| trie.nodes[*node as usize].0 != UNKNOWN)
                    .map(|(_, ending)| spell(ending)),
            );
        }
        endings
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Level, Ngrams, Orthography};
    use normwerk_lm::Estimator;

    #[test]
    fn finds_each_kind_of_edit_and_nothing_further() {
        let mut estimator = Estimator::default();
        estimator.add(["haus", "hause", "aus", "maus", "huas", "ha", "us", "hose", "häuser"], 1);
        let ngrams = Ngrams::new(Level::Word, estimator.estimate(1), Orthography::default());
        let mut close: Vec<_> =
            ngrams.close_words("haus").into_iter().map(|close| close.0).collect();
        close.sort();
        assert_eq!(close, ["aus", "ha us", "hause", "huas", "maus"]);
        assert_eq!(ngrams.endings("hau", 3), ["s", "se"]);
    }
}
