//! The choice of letter case for a form.
//!
//! Every fact is tied to the shape of the source. For a shape that the corpus lacks, nothing is
//! learned, and the rule of `Lexicon::recase` holds.

use super::ranker::Choice;
use super::{Proposer, Token};
use crate::search::language_model::Level;
use crate::text::case::{Shape, capitalize, ends_sentence};
use crate::text::{compose, hash, mix, prefix, suffix};
use normwerk_lm::UNKNOWN;

/// The head start of the rule's spelling.
const RULE: f32 = 3.0;
/// The tokens on each side that show how a writer uses capitals.
const REACH: usize = 20;

/// In which way a token opens a sentence, or 0.
pub fn opening(tokens: &[Token], at: usize) -> u64 {
    match at.checked_sub(1).map(|at| &tokens[at]) {
        None => 1,
        Some(before) if ends_sentence(before.source) => 2,
        Some(_) if at <= 4 && tokens[..at].iter().all(|token| token.copied) => 3,
        Some(_) => 0,
    }
}

/// How many other words have a capital inside a sentence, and how many lack the one that they
/// usually have, each up to two.
fn habit(proposer: &Proposer, tokens: &[Token], at: usize) -> [u64; 2] {
    let near = (at.saturating_sub(REACH)..tokens.len().min(at + REACH))
        .filter(|&other| other != at && !tokens[other].copied);
    let raised = near.clone().filter(|&other| {
        Shape::of(tokens[other].source) == Shape::Title && opening(tokens, other) == 0
    });
    let spellings =
        |other: usize| proposer.knowledge.lexicon.capitals.spellings(&tokens[other].key);
    let lowered = near.filter(|&other| {
        tokens[other].source == tokens[other].key
            && spellings(other).first().is_some_and(|usual| usual.text != tokens[other].key)
    });
    [raised.take(2).count() as u64, lowered.take(2).count() as u64]
}

/// The usual case of a word in the targets, and how firm that is; 0 if it is not there.
fn usual(proposer: &Proposer, word: &str) -> u64 {
    let known = proposer.knowledge.lexicon.capitals.spellings(word);
    let total: f32 = known.iter().map(|spelling| spelling.count).sum();
    known.first().map_or(0, |usual| {
        1 + Shape::of(&usual.text) as u64 + 4 * (usual.count / (total + 0.5) * 4.0) as u64
    })
}

/// What tells the class of a word that the targets lack: the case of its last part, if that is a
/// word, the case of its stem, and which other endings make a known word of it.
fn kin(proposer: &Proposer, word: &str) -> Vec<u64> {
    let length = word.chars().count();
    let case = |part: &str| {
        Some(usual(proposer, part)).filter(|&usual| usual > 0).map(|usual| 1 + (usual - 1) % 4)
    };
    let head = (4..length.saturating_sub(1)).rev().find_map(|count| case(suffix(word, count)));
    let stem =
        (length.saturating_sub(3).max(3)..length).rev().find_map(|count| case(prefix(word, count)));
    let mut facts = vec![mix(1, head.unwrap_or(0)), mix(2, stem.unwrap_or(0))];
    let models = proposer
        .models
        .iter()
        .filter_map(|model| model.ngrams())
        .filter(|ngrams| ngrams.level == Level::Word);
    if let Some(largest) = models.max_by_key(|ngrams| ngrams.model.order() == 1) {
        facts.push(mix(3, u64::from(largest.id(word) == UNKNOWN)));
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

/// The spellings of a form for `unit`, which starts at `tokens[at]`, and the choice among them.
/// `typed` is false for a lesson whose capitals were taken away.
pub fn choice(
    proposer: &Proposer,
    tokens: &[Token],
    at: usize,
    unit: &Token,
    form: &str,
    typed: bool,
) -> (Vec<String>, Choice) {
    let lexicon = &proposer.knowledge.lexicon;
    let taught = lexicon.capitals.taught(&unit.key, form);
    let own = (form == unit.key).then(|| compose(unit.source));
    let ways = [
        Some(lexicon.recase(unit.source, &unit.key, form)),
        own,
        Some(capitalize(&taught)),
        Some(form.into()),
        Some(taught),
    ];

    let word = form.split(' ').next().unwrap_or_default();
    let (opens, usual) = (opening(tokens, at), usual(proposer, word));
    let (before, after) = (at.checked_sub(1).map(|at| &tokens[at]), tokens.get(at + 1));
    let mark =
        |token: Option<&Token>, length| token.map_or(0, |token| hash(suffix(&token.key, length)));
    let case = |token: Option<&Token>| {
        token.map_or(99, |token| {
            if token.copied {
                98
            } else {
                self::usual(proposer, &token.key).min(1)
                    + 2 * (self::usual(proposer, &token.key) % 4)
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
    let [raised, lowered] = if typed { habit(proposer, tokens, at) } else { [9, 9] };
    let shape_of = |token: Option<&Token>| token.map_or(9, |token| Shape::of(token.source) as u64);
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

    let (mut spellings, mut choice) = (Vec::<String>::new(), Choice::default());
    let shape = Shape::of(unit.source) as u64;
    choice
        .context
        .extend(facts.into_iter().zip(1..).map(|(fact, kind)| mix(mix(kind, shape), fact)));
    if usual < 9 && opens == 0 && unit.source == unit.key {
        choice.context.extend(kin(proposer, word));
    }
    for spelling in ways.iter().flatten() {
        if !spellings.contains(spelling) {
            let is = |way: usize| u64::from(ways[way].as_ref() == Some(spelling));
            let first = Shape::of(spelling.split(' ').next().unwrap_or_default()) as u64;
            choice.push(RULE * is(0) as f32, &[], &[mix(1, first), mix(2, is(0))], &[]);
            spellings.push(spelling.clone());
        }
    }
    (spellings, choice)
}
