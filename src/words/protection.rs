//! Tokens that look like words, and that their shape or their place shows to be something else.
//!
//! They are copied, unless the training corpus changes that very token in such a place, or many
//! tokens of its kind.

use crate::text::Sentence;
use crate::text::case::{Shape, ends_sentence};
use crate::text::fold;
use crate::text::spelling::is_vowel;
use crate::words::lexicon::Lexicon;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The most letters before the period of an abbreviation.
pub const LONGEST_ABBREVIATION: usize = 5;

/// Symbols of units that are written alike in most languages.
const UNITS: &str = "m km cm mm dm µm μm nm g kg mg µg μg t l L dl cl ml hl s ms µs μs h min d \
    W kW MW GW V kV mV A mA Hz kHz MHz GHz B kB KB MB GB TB kb mb gb J kJ kcal N Pa hPa dB K C F \
    ppm px pt lb oz ft mph kmh x k";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// `Dr.`
    Abbreviation,
    /// `WM`, `GmbH`, `iPhone`
    Acronym,
    /// `AU6`, `20mg`, `user_name`
    Code,
    /// `NNN`
    Mask,
    /// `4 s`
    Unit,
    /// `Vitamin D`, `(y)`
    Letter,
}

/// Where a corpus overrules the protection.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Exceptions {
    kinds: BTreeSet<Kind>,
    tokens: BTreeSet<(Kind, String)>,
}

/// Whether a word in capitals is an ordinary one, and not an acronym.
fn is_shouted(lexicon: &Lexicon, token: &str) -> bool {
    if Shape::of(token) != Shape::Upper || token.contains(char::is_numeric) {
        return false;
    }
    let key = fold(token);
    let (length, seen) = (key.chars().count(), lexicon.seen(&key));
    let is_plain = |form: &str| {
        lexicon.capitals.spellings(form).iter().all(|it| Shape::of(&it.text) != Shape::Upper)
    };
    let main = lexicon.forms(&key).iter().filter(|form| form.text != key || is_plain(&key));
    let is_known = seen > 0.0
        && main.map(|form| form.count).sum::<f32>() >= 0.8 * seen
        && !lexicon.keeps(token);
    match length {
        ..=2 => false,
        3 => is_known && seen >= 3.0,
        4 | 5 => is_known || !key.is_ascii() || crate::text::squeeze(&key, 2) != key,
        _ => key.contains(is_vowel),
    }
}

fn is_unit(token: &str) -> bool {
    UNITS.split(' ').any(|unit| unit == token)
}

fn kind(lexicon: &Lexicon, tokens: &[&str], at: usize) -> Option<Kind> {
    let (token, before, after) =
        (tokens[at], at.checked_sub(1).map(|at| tokens[at]), tokens.get(at + 1).copied());
    let length = token.chars().filter(|&c| c.is_alphabetic()).count();
    let follows_number =
        before.is_some_and(|it| it.ends_with(|c: char| c.is_ascii_digit() || c == '°'));
    // In `at 8 s Znacht`, the symbol is an article.
    let is_article =
        || lexicon.seen(token) >= 20.0 && after.is_some_and(|it| Shape::of(it) == Shape::Title);
    // As in `km/h`.
    let is_divisor = matches!(tokens[..at], [.., unit, "/"] if is_unit(unit));
    if (follows_number || is_divisor) && is_unit(token) && !is_article() {
        return Some(Kind::Unit);
    }
    let is_lower = token.chars().all(char::is_lowercase);
    let first = token.chars().next().filter(|_| length > 0)?;
    if length > 2 && token.chars().all(|c| c == first) {
        return Some(Kind::Mask);
    }
    if is_lower && length > 1 {
        return None;
    }
    let near = &tokens[at.saturating_sub(3)..tokens.len().min(at + 4)];
    let shouts = |side: &mut dyn Iterator<Item = &&str>| {
        side.take_while(|it| !it.contains(char::is_lowercase)).any(|it| is_shouted(lexicon, it))
    };
    let own = at.min(3);
    let in_shout = || shouts(&mut near[..own].iter().rev()) || shouts(&mut near[own + 1..].iter());
    let has_word = || token.split(|c: char| !c.is_lowercase()).any(|run| run.chars().count() >= 4);
    match Shape::of(token) {
        _ if token.contains('_') || (token.contains(char::is_numeric) && !has_word()) => {
            Some(Kind::Code)
        }
        _ if token.ends_with('.') => (length <= LONGEST_ABBREVIATION).then_some(Kind::Abbreviation),
        _ if token.chars().count() == 1 => {
            let is_listed = after.is_some_and(|it| it.starts_with([')', ']']))
                && before.is_none_or(|it| ends_sentence(it) || !it.contains(char::is_alphabetic));
            let is_named = !is_lower
                && before
                    .is_some_and(|it| !ends_sentence(it) && it.contains(char::is_alphanumeric));
            (is_listed || (is_named && !in_shout())).then_some(Kind::Letter)
        }
        Shape::Upper if is_shouted(lexicon, token) => None,
        Shape::Upper => (lexicon.seen(&fold(token)) == 0.0 && length <= 3 || !in_shout())
            .then_some(Kind::Acronym),
        // A capital after a hyphen or an apostrophe starts another word.
        Shape::Mixed => {
            let mut parts = token.split(|c: char| !c.is_alphabetic());
            let is_mixed = parts.any(|part| Shape::of(part) == Shape::Mixed);
            (is_mixed && lexicon.seen(&fold(token)) == 0.0).then_some(Kind::Acronym)
        }
        Shape::Lower | Shape::Title => None,
    }
}

impl Exceptions {
    pub fn train(lexicon: &Lexicon, sentences: &[&Sentence]) -> Self {
        // How often it was changed, and how often kept.
        let mut tokens = BTreeMap::<(Kind, String), [f32; 2]>::new();
        let mut kinds = BTreeMap::<Kind, [f32; 2]>::new();
        for Sentence { pairs, weight, .. } in sentences {
            let sources: Vec<&str> = pairs.iter().map(|pair| pair.source.as_str()).collect();
            for (at, pair) in pairs.iter().enumerate() {
                if let Some(kind) = kind(lexicon, &sources, at) {
                    let kept = usize::from(pair.source == pair.target);
                    tokens.entry((kind, pair.source.clone())).or_default()[kept] += weight;
                    kinds.entry(kind).or_default()[kept] += weight;
                }
            }
        }
        kinds.retain(|_, [changed, kept]| *changed >= 20.0 && 2.0 * *changed > *kept);
        // A word that is spelled like a unit follows a number now and then by chance.
        let least = |kind: Kind| if kind == Kind::Unit { 5.0 } else { 0.0 };
        tokens.retain(|(kind, _), [changed, kept]| changed > kept && *changed >= least(*kind));
        Self { kinds: kinds.into_keys().collect(), tokens: tokens.into_keys().collect() }
    }

    /// Whether `tokens[at]` is to be copied.
    pub fn protects(&self, lexicon: &Lexicon, tokens: &[&str], at: usize) -> bool {
        let Some(kind) = kind(lexicon, tokens, at) else { return false };
        let key = fold(tokens[at]);
        // Letter case and place don't matter to these kinds, so the lexicon speaks for the corpus.
        let is_changed = matches!(kind, Kind::Abbreviation | Kind::Code | Kind::Mask)
            && lexicon.forms(&key).first().is_some_and(|form| form.text != key);
        !is_changed
            && !self.kinds.contains(&kind)
            && !self.tokens.contains(&(kind, tokens[at].into()))
    }
}
