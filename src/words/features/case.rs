//! What tells a form's letter case.
//!
//! Every fact is tied to the shape of the source. For a shape that the corpus lacks, nothing is
//! learned, and the rule of `Lexicon::recase` holds.

use super::registry::{FeatureGroup, FeatureSet};
use super::stages::ToRecase;
use crate::text::case::Shape;
use crate::text::{hash, mix, prefix, suffix};
use crate::words::knowledge::Sources;
use crate::words::knowledge::Token;

/// The tokens on each side that show how a writer uses capitals.
const REACH: usize = 20;

/// How many other words have a capital inside a sentence, and how many lack the one that they
/// usually have, each up to two.
fn habit(sources: &Sources, tokens: &[Token], at: usize) -> [u64; 2] {
    let near = (at.saturating_sub(REACH)..tokens.len().min(at + REACH))
        .filter(|&other| other != at && !tokens[other].copied);
    let raised = near.clone().filter(|&other| {
        Shape::of(&tokens[other].source) == Shape::Title && ToRecase::opening(tokens, other) == 0
    });
    let spellings = |other: usize| sources.knowledge.lexicon.capitals.spellings(&tokens[other].key);
    let lowered = near.filter(|&other| {
        tokens[other].source == tokens[other].key
            && spellings(other).first().is_some_and(|usual| usual.text != tokens[other].key)
    });
    [raised.take(2).count() as u64, lowered.take(2).count() as u64]
}

/// The usual case of a word in the targets, and how firm that is; 0 if it is not there.
fn usual(sources: &Sources, word: &str) -> u64 {
    let known = sources.knowledge.lexicon.capitals.spellings(word);
    let total: f32 = known.iter().map(|spelling| spelling.count).sum();
    known.first().map_or(0, |usual| {
        1 + Shape::of(&usual.text) as u64 + 4 * (usual.count / (total + 0.5) * 4.0) as u64
    })
}

/// What tells the class of a word that the targets lack: the case of its last part, if that is a
/// word, the case of its stem, and which other endings make a known word of it.
fn kin(sources: &Sources, word: &str) -> Vec<u64> {
    let length = word.chars().count();
    let case = |part: &str| {
        Some(usual(sources, part)).filter(|&usual| usual > 0).map(|usual| 1 + (usual - 1) % 4)
    };
    let head = (4..length.saturating_sub(1)).rev().find_map(|count| case(suffix(word, count)));
    let stem =
        (length.saturating_sub(3).max(3)..length).rev().find_map(|count| case(prefix(word, count)));
    let mut facts = vec![mix(1, head.unwrap_or(0)), mix(2, stem.unwrap_or(0))];
    if let Some(largest) = sources.vocabularies().max_by_key(|words| words.is_unigrams()) {
        facts.push(mix(3, u64::from(!largest.has(word))));
        for cut in (0..=1).filter(|cut| length > cut + 2) {
            let endings = largest.endings(prefix(word, length - cut), 3);
            facts.extend(
                endings
                    .iter()
                    .take(12)
                    .map(|ending| mix(mix(4, hash(suffix(word, cut))), hash(ending))),
            );
        }
    }
    facts
}

fn facts(it: &ToRecase, all: &mut Vec<u64>) {
    let &ToRecase { sources, tokens, at, unit, form, typed } = it;
    let word = form.split(' ').next().unwrap_or_default();
    let (opens, usual) = (ToRecase::opening(tokens, at), usual(sources, word));
    let (before, after) = (at.checked_sub(1).map(|at| &tokens[at]), tokens.get(at + 1));
    let mark =
        |token: Option<&Token>, length| token.map_or(0, |token| hash(suffix(&token.key, length)));
    let case = |token: Option<&Token>| {
        token.map_or(99, |token| {
            if token.copied {
                98
            } else {
                self::usual(sources, &token.key).min(1) + 2 * (self::usual(sources, &token.key) % 4)
            }
        })
    };
    let rare = u64::from(usual < 13);
    let mut facts = vec![
        mix(opens, usual),
        mix(u64::from(opens > 0), hash(form)),
        mix(rare, mark(before, 20)),
        mix(rare, mark(after, 20)),
        mix(rare, mark(before, 2)),
        mix(mix(rare, case(before)), mark(before, 1)),
        mix(rare, case(after)),
        mix(mix(rare, case(after)), mark(before, 20)),
        mix(rare, hash(suffix(word, 1))),
        mix(rare, hash(suffix(word, 2))),
        mix(rare, hash(suffix(word, 3))),
        mix(rare, hash(prefix(word, 2))),
    ];
    // Facts of the text as it was typed.
    let [raised, lowered] = if typed { habit(sources, tokens, at) } else { [9, 9] };
    let shape_of = |token: Option<&Token>| token.map_or(9, |token| Shape::of(&token.source) as u64);
    let leader = before
        .and_then(|before| before.source.chars().next())
        .filter(|c| !c.is_alphabetic())
        .map_or(0, u64::from);
    let typed_facts = [
        opens,
        mix(opens, usual),
        mix(mix(rare, shape_of(before)), shape_of(after)),
        leader,
        mix(opens, raised),
        mix(raised, lowered),
        mix(usual, raised.min(1)),
    ];
    facts.extend(typed_facts.map(|fact| mix(fact, typed.into())));

    let shape = Shape::of(&unit.source) as u64;
    all.extend(facts.into_iter().zip(1..).map(|(fact, kind)| mix(mix(kind, shape), fact)));
    if usual < 9 && opens == 0 && unit.source == unit.key {
        all.extend(kin(sources, word));
    }
}

pub struct Case;

impl FeatureGroup for Case {
    fn register(&self, _: &Sources, set: &mut FeatureSet) {
        set.casing.unit_facts("case", facts);
        set.casing.traits("case.traits", |spelling, traits| {
            let first = Shape::of(spelling.text.split(' ').next().unwrap_or_default());
            traits.extend([mix(1, first as u64), mix(2, spelling.by_rule.into())]);
        });
    }
}
