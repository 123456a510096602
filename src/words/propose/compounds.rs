//! A new word as two known ones, each with its own form.

use super::word::{Proposer, Word};

const MOST: usize = 4;
/// The fewest letters of a part.
const SHORTEST: usize = 3;

pub struct Compounds;

impl Proposer for Compounds {
    fn name(&self) -> &'static str {
        "compounds"
    }

    fn propose(&self, word: &Word) -> Vec<String> {
        let Some(list) = word.sources.list.filter(|_| word.known.is_empty()) else {
            return Vec::new();
        };
        let lexicon = &word.sources.knowledge.lexicon;
        let forms = |part: &str| -> Vec<String> {
            let known = lexicon.forms(part).iter().take(2).map(|form| form.text.clone());
            known
                .chain(word.sources.is_word(part).then(|| part.into()))
                .filter(|form| form.len() >= SHORTEST && !form.contains(' '))
                .collect()
        };
        let (key, mut found) = (word.key, Vec::<(f32, String)>::new());
        let places = key.char_indices().skip(SHORTEST - 1).map(|letter| letter.0);
        for (first, head) in
            places.map(|at| key.split_at(at)).filter(|parts| parts.1.chars().count() >= SHORTEST)
        {
            let heads = forms(head);
            // The first part may end in a letter that links it to the head.
            let linked = first.strip_suffix(['s', '-']).map(|stem| (stem, &first[stem.len()..]));
            for (stem, link) in
                [(first, "")].into_iter().chain(linked).filter(|_| !heads.is_empty())
            {
                for (start, head) in
                    forms(stem).iter().flat_map(|start| heads.iter().map(move |head| (start, head)))
                {
                    let text = format!("{start}{link}{head}");
                    let listed = list.get(&text).map(|listed| listed.score());
                    found.extend(
                        listed
                            .or_else(|| Some(list.compound(&text)?.0 - 4.0))
                            .map(|score| (score, text)),
                    );
                }
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        found.dedup_by(|a, b| a.1 == b.1);
        found.into_iter().take(MOST).map(|form| form.1).collect()
    }
}
