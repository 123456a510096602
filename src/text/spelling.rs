//! Small facts about how a word is spelled.

/// Cuts runs of a letter down to `most`, where they are longer than two.
pub fn squeeze(word: &str, most: usize) -> String {
    let characters: Vec<char> = word.chars().collect();
    let runs = characters.chunk_by(|a, b| a == b);
    runs.flat_map(|run| if run.len() > 2 && run[0].is_alphabetic() { &run[..most] } else { run })
        .collect()
}

/// Whether a form has all of a word's numbers of several digits.
pub fn keeps_numbers(key: &str, form: &str) -> bool {
    let numbers =
        |text| str::split(text, |c: char| !c.is_ascii_digit()).filter(|run| run.len() > 1);
    numbers(key).all(|number| numbers(form).any(|kept| kept == number))
}
/// What people and their devices type for an apostrophe. The plain one comes first.
pub const APOSTROPHES: [char; 6] = ['\'', '’', '‘', '`', '´', 'ʼ'];

/// Soft hyphens, zero-width spaces and joiners, and marks of direction.
pub fn is_invisible(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// A word with plain apostrophes and hyphens, and without invisible characters.
pub fn plain(word: &str) -> String {
    let plain = |c| match c {
        _ if APOSTROPHES.contains(&c) => '\'',
        '‐' | '‑' => '-',
        _ => c,
    };
    word.chars().filter(|&c| !is_invisible(c)).map(plain).collect()
}

pub fn is_vowel(letter: char) -> bool {
    let base = unicode_normalization::UnicodeNormalization::nfd(letter).next().unwrap_or(letter);
    // Of other scripts, no letter is known to be a consonant.
    !base.is_ascii() && base != 'ß' || "aeiouy".contains(base.to_ascii_lowercase())
}

/// The ways to read a word's `ae`, `oe` and `ue` as umlauts, with the most umlauts first.
pub fn with_umlauts(word: &str) -> Vec<String> {
    const MOST: usize = 3;
    let umlaut = |letter| "äöüÄÖÜ".chars().nth("aouAOU".find(letter)?);
    let places = word.char_indices().filter_map(|(at, letter)| {
        word[at + letter.len_utf8()..]
            .starts_with(['e', 'E'])
            .then(|| Some((at, umlaut(letter)?)))?
    });
    let places: Vec<(usize, char)> = places.take(MOST).collect();
    let mut sets: Vec<u32> = (1..1 << places.len()).collect();
    sets.sort_by_key(|set| std::cmp::Reverse(set.count_ones()));
    let spell = |set: u32| {
        let mut word = word.to_string();
        for (_, (at, umlaut)) in places.iter().enumerate().rev().filter(|it| set >> it.0 & 1 == 1) {
            word.replace_range(*at..at + 2, umlaut.encode_utf8(&mut [0; 4]));
        }
        word
    };
    sets.into_iter().map(spell).collect()
}
