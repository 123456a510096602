//! The letter case of words.

/// A word's pattern of capitals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// No capital.
    Lower,
    /// One capital, which is the first letter.
    Title,
    /// Several capitals and no small letter.
    Upper,
    Mixed,
}

impl Shape {
    pub fn of(word: &str) -> Self {
        // `ß` has no usual capital, so it stands among capitals too.
        let mut letters =
            word.chars().filter(|&c| c.is_uppercase() || (c.is_lowercase() && c != 'ß'));
        let first_is_capital = letters.next().is_some_and(char::is_uppercase);
        let (capitals, small) =
            letters.fold((0, 0), |(capitals, small), c| match c.is_uppercase() {
                true => (capitals + 1, small),
                false => (capitals, small + 1),
            });
        match (first_is_capital, capitals, small) {
            (false, 0, _) => Self::Lower,
            (true, 0, _) => Self::Title,
            (true, _, 0) => Self::Upper,
            _ => Self::Mixed,
        }
    }
}

/// With its first letter as a capital.
pub fn capitalize(word: &str) -> String {
    match word.char_indices().find(|(_, c)| c.is_alphanumeric()) {
        Some((at, c)) => {
            format!("{}{}{}", &word[..at], c.to_uppercase(), &word[at + c.len_utf8()..])
        }
        None => word.into(),
    }
}

/// Gives `form` the capitals that `shape` has, and keeps its own.
pub fn raise(form: &str, shape: Shape) -> String {
    match shape {
        Shape::Title => capitalize(form),
        Shape::Upper => form.to_uppercase(),
        Shape::Lower | Shape::Mixed => form.into(),
    }
}

/// Whether a sentence starts after this unit.
pub fn ends_sentence(unit: &str) -> bool {
    let is_abbreviation = unit.ends_with('.') && unit.starts_with(char::is_alphabetic);
    !is_abbreviation && unit.ends_with(['.', '!', '?', ':', '…', '"', '«', '„'])
        || !unit.contains(|c: char| c < '\u{2000}')
}
