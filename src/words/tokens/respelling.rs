//! Finding the known word that an unknown spelling stands for.

use crate::text::case::Shape;
use crate::text::spelling::{APOSTROPHES, is_vowel, plain, with_umlauts};
use crate::text::{fold, squeeze};
use crate::words::knowledge::Knowledge;

/// A source that was seen this often can be an article or a preposition.
const FREQUENT: f32 = 5.0;

/// The spelling to look up in place of `word`, if another is better. `has_umlauts` says that its
/// writer can type them, so that `ue` is two vowels.
pub fn respell(knowledge: &Knowledge, word: &str, has_umlauts: bool) -> Option<String> {
    let seen = |word: &str| knowledge.lexicon.seen(&fold(word));
    if seen(word) > 0.0 {
        return None;
    }
    let plain = plain(word);
    let key = fold(&plain);
    let mut spellings = vec![plain.clone(), plain.replace('\'', "’")];
    if !knowledge.is_standard(&key) {
        spellings.push(plain.replace('\'', ""));
    }
    let mut short = [squeeze(&plain, 2), squeeze(&plain, 1)];
    short.sort_by(|a, b| seen(b).total_cmp(&seen(a)));
    let readings = short.iter().flat_map(|word| with_umlauts(word));
    let readings = readings.filter(|word| !(has_umlauts && word.contains(['ü', 'Ü'])));
    let readings: Vec<String> = readings
        .filter(|word| !knowledge.is_standard(&key) || knowledge.is_standard(&fold(word)))
        .collect();
    spellings.extend(short.into_iter().chain(readings));
    let known = spellings.into_iter().find(|spelling| seen(spelling) > 0.0);
    // A doubled vowel may well be meant, so only a very frequent word is taken for it.
    let mut single: Vec<char> = plain.chars().collect();
    single.dedup_by(|a, b| a == b && is_vowel(*a));
    let single = Some(String::from_iter(single))
        .filter(|it| seen(it) >= 10.0 * FREQUENT && !knowledge.is_standard(&key));
    known.or(single).or((plain != word && !plain.is_empty()).then_some(plain))
}

/// Whether these letters are what is left of a frequent word once its vowel is gone, like `d`.
fn is_elided(knowledge: &Knowledge, letters: &str) -> bool {
    let (key, lexicon) = (fold(letters), &knowledge.lexicon);
    let changes = |key: &str| {
        let forms = lexicon.forms(key).iter();
        forms.filter(|form| form.text != key).map(|form| form.count).sum::<f32>()
    };
    (1..=2).contains(&key.len())
        && !key.contains(|c: char| is_vowel(c) || !c.is_alphabetic())
        && changes(&key) + changes(&format!("{key}'")) >= FREQUENT
}

/// Where an unknown token such as `d'Stadt` or `dStadt` parts into an elided word and another.
pub fn elision(knowledge: &Knowledge, token: &str) -> Option<usize> {
    let (at, sign) = token
        .char_indices()
        .skip(1)
        .take(2)
        .find(|it| APOSTROPHES.contains(&it.1) || it.1.is_uppercase())?;
    let end = if sign.is_uppercase() { at } else { at + sign.len_utf8() };
    let (rest, key) = (&token[end..], fold(&plain(token)));
    let is_word = match sign.is_uppercase() {
        true => {
            Shape::of(&token[..at]) == Shape::Lower
                && Shape::of(rest) == Shape::Title
                && rest.len() > 2
        }
        false => rest.chars().count() > 1 && rest.starts_with(char::is_alphabetic),
    };
    let is_known = knowledge.lexicon.seen(&key) + knowledge.lexicon.seen(&fold(token)) > 0.0;
    let is_whole = !sign.is_uppercase() && (is_known || knowledge.is_standard(&key));
    (is_word && !is_whole && is_elided(knowledge, &token[..at])).then_some(end)
}

/// Whether two tokens that touch are an elided word with its apostrophe, as in `d' Sunne` or
/// `'s isch`. `around` are the characters on either side.
pub fn has_apostrophe(
    knowledge: &Knowledge,
    [first, second]: [&str; 2],
    around: [Option<char>; 2],
) -> bool {
    let is_sign = |token: &str| token.chars().count() == 1 && token.starts_with(APOSTROPHES);
    let is_free =
        |c: Option<char>| c.is_none_or(|c| !c.is_alphanumeric() && !APOSTROPHES.contains(&c));
    let letters = if is_sign(second) { first } else { second };
    (is_sign(first) || is_sign(second))
        && around.into_iter().all(is_free)
        && is_elided(knowledge, letters)
}
