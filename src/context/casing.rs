//! The choice of letter case for a form.
//!
//! Every fact is tied to the shape of the source. For a shape that the corpus lacks, nothing is
//! learned, and the rule of [`Lexicon::recase`] holds.

use super::Token;
use super::ranker::Choice;
use crate::lexicon::Lexicon;
use crate::text::case::{Shape, capitalize, ends_sentence};
use crate::text::{compose, hash, mix, suffix};

/// The head start of the rule's spelling.
const RULE: f32 = 3.0;

/// The spellings of a form for `unit`, which starts at `tokens[at]`, and the choice among them.
pub fn choice(
    lexicon: &Lexicon,
    tokens: &[Token],
    at: usize,
    unit: &Token,
    form: &str,
) -> (Vec<String>, Choice) {
    let taught = lexicon.capitals.taught(&unit.key, form);
    let typed = (form == unit.key).then(|| compose(unit.source));
    let ways = [
        Some(lexicon.recase(unit.source, &unit.key, form)),
        typed,
        Some(capitalize(&taught)),
        Some(form.into()),
        Some(taught),
    ];

    let before = at.checked_sub(1).map(|at| &tokens[at]);
    let opens = match before {
        None => 1,
        Some(before) if ends_sentence(before.source) => 2,
        Some(before) if before.copied && at == 1 => 3,
        Some(_) => 0,
    };
    let shape = Shape::of(unit.source) as u64;
    let shape_of = |token: Option<&Token>| token.map_or(9, |token| Shape::of(token.source) as u64);
    let known = lexicon.capitals.spellings(form.split(' ').next().unwrap_or_default());
    let total: f32 = known.iter().map(|spelling| spelling.count).sum();
    let usual = known.first().map_or(0, |usual| {
        1 + Shape::of(&usual.text) as u64 + 4 * (usual.count / (total + 0.5) * 4.0) as u64
    });
    let mark = |token: Option<&Token>| token.map_or(0, |token| hash(&token.key));
    let facts = [
        opens,
        mix(opens, usual),
        mix(u64::from(opens > 0), usual),
        mix(usual, mark(before)),
        mix(usual, mark(tokens.get(at + 1))),
        mix(mix(usual, shape_of(before)), shape_of(tokens.get(at + 1))),
        mix(
            usual,
            before
                .and_then(|before| before.source.chars().next())
                .filter(|c| !c.is_alphabetic())
                .map_or(0, u64::from),
        ),
        mix(usual, hash(suffix(form, 2))),
        mix(usual, hash(suffix(form, 3))),
        mix(u64::from(opens > 0), hash(form)),
    ];

    let (mut spellings, mut choice) = (Vec::<String>::new(), Choice::default());
    choice
        .context
        .extend(facts.into_iter().zip(1..).map(|(fact, kind)| mix(mix(kind, shape), fact)));
    for spelling in ways.iter().flatten() {
        if !spellings.contains(spelling) {
            let is = |way: usize| u64::from(ways[way].as_ref() == Some(spelling));
            let first = Shape::of(spelling.split(' ').next().unwrap_or_default()) as u64;
            choice.push(
                RULE * is(0) as f32,
                &[],
                &[mix(1, first), mix(2, is(0)), mix(3, is(4))],
                &[],
            );
            spellings.push(spelling.clone());
        }
    }
    (spellings, choice)
}
