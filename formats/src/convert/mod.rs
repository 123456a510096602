//! New files, made of results that came in any format: [`table`]s, and the corpus formats.

pub mod conllu;
pub mod table;
pub mod tei;
pub mod vrt;

use crate::parts::to_field;
use crate::{Normalized, Segment};
use std::io::{self, Write};

/// What a new table or JSONL file holds beside the text and its normalization.
#[derive(Clone, Copy, Debug, Default)]
pub struct WriteOptions {
    pub metadata: bool,
    /// Whether a table has a row for each unit.
    pub token_sheet: bool,
}

/// Makes a new file. Each call gets the same output.
pub trait Writer {
    fn start(&mut self, _output: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }

    fn write(
        &mut self,
        segment: &Segment,
        result: &Normalized,
        output: &mut dyn Write,
    ) -> io::Result<()>;

    fn finish(&mut self, _output: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}

/// A unit on one line.
struct Token {
    source: String,
    /// Empty if it has none.
    form: String,
    /// Whether the next one follows without a space.
    is_joined: bool,
}

/// The units that hold something. A NOTAM's units are only its edits, so it is one token.
fn tokens(result: &Normalized) -> Vec<Token> {
    let token = |source: &str, form: &str, is_joined| Token {
        source: to_field(source),
        form: if form.trim().is_empty() { String::new() } else { to_field(form) },
        is_joined,
    };
    if result.account.is_some() && !result.text.trim().is_empty() {
        return vec![token(&result.text, &result.normalized, false)];
    }
    let starts = result.units.iter().skip(1).map(|next| Some(next.start)).chain([None]);
    let units = result.units.iter().zip(starts).filter(|(unit, _)| !unit.source.trim().is_empty());
    units.map(|(it, next)| token(&it.source, &it.normalized, next == Some(it.end))).collect()
}

/// A segment's metadata, each on one line and under a distinct name of ASCII letters, digits and `_`.
fn attributes(segment: &Segment) -> Vec<(String, String)> {
    use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
    let mut all = Vec::<(String, String)>::new();
    for (name, value) in segment.metadata.iter().filter(|entry| !entry.1.trim().is_empty()) {
        let letters = name.trim().nfd().filter(|&c| !is_combining_mark(c));
        let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
        let mut name: String = letters.map(plain).collect();
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            name.insert_str(0, "column_");
        }
        while all.iter().any(|other| other.0 == name) {
            name.push('_');
        }
        all.push((name, to_field(value)));
    }
    all
}
