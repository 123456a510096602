//! Moses' text format: `source ||| target ||| four probabilities`, a token for each character.
//! A word's edges are `<w>` and `</w>`, a space is `<sp>`, and the characters that Moses reserves
//! are written as it escapes them.

use crate::Symbol;
use crate::table::{END_BYTE, START_BYTE, Table, TableBuilder};
use fst::Streamer;
use std::io::{self, BufRead, Write};

const TOKENS: [(Symbol, &str); 9] = [
    (Symbol::Start, "<w>"),
    (Symbol::End, "</w>"),
    (Symbol::Character(' '), "<sp>"),
    (Symbol::Character('|'), "&#124;"),
    (Symbol::Character('['), "&#91;"),
    (Symbol::Character(']'), "&#93;"),
    (Symbol::Character('<'), "&lt;"),
    (Symbol::Character('>'), "&gt;"),
    (Symbol::Character('&'), "&amp;"),
];

/// Why a line of a phrase table could not be read.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {problem}")]
#[non_exhaustive]
pub struct MosesError {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong with it.
    pub problem: String,
}

fn token(symbol: Symbol) -> String {
    match (TOKENS.iter().find(|known| known.0 == symbol), symbol) {
        (None, Symbol::Character(c)) => c.into(),
        (known, _) => known.expect("both edges have a token").1.into(),
    }
}

fn parse_side(side: &str) -> Result<Vec<Symbol>, String> {
    let symbol = |token: &str| match TOKENS.iter().find(|known| known.1 == token) {
        Some(known) => Ok(known.0),
        None => token
            .parse()
            .map(Symbol::Character)
            .map_err(|_| format!("`{token}` is not one character")),
    };
    side.split_ascii_whitespace().map(symbol).collect()
}

fn parse_line(line: &str, builder: &mut TableBuilder) -> Result<(), String> {
    let [source, target, scores, ..] = line.split("|||").collect::<Vec<_>>()[..] else {
        return Err("expected `source ||| target ||| scores`".into());
    };
    let scores = scores
        .split_ascii_whitespace()
        .map_while(|score| score.parse().ok().filter(|p| (0.0..=1.0).contains(p)));
    let scores = scores
        .take(4)
        .collect::<Vec<f32>>()
        .try_into()
        .map_err(|_| "expected four probabilities")?;
    builder.add(parse_side(source)?.into_iter(), parse_side(target)?.into_iter(), scores);
    Ok(())
}

impl Table {
    /// Reads Moses' text format. Fields after the scores are ignored.
    pub fn read_moses(input: impl BufRead) -> Result<Self, MosesError> {
        let mut builder = TableBuilder::default();
        for (text, line) in input.lines().zip(1..) {
            let outcome = match text {
                Ok(text) if text.trim().is_empty() => Ok(()),
                Ok(text) => parse_line(text.trim_start_matches('\u{feff}'), &mut builder),
                Err(error) => Err(error.to_string()),
            };
            outcome.map_err(|problem| MosesError { line, problem })?;
        }
        Ok(builder.finish(usize::MAX))
    }

    /// Writes Moses' text format.
    pub fn write_moses(&self, mut output: impl Write) -> io::Result<()> {
        let mut sources = self.sources.stream();
        while let Some((key, source)) = sources.next() {
            let start = key.starts_with(&[START_BYTE]).then_some(Symbol::Start);
            let end = key.ends_with(&[END_BYTE]).then_some(Symbol::End);
            let side = |characters: &[char]| {
                let symbols = start
                    .into_iter()
                    .chain(characters.iter().copied().map(Symbol::Character))
                    .chain(end);
                symbols.map(token).collect::<Vec<_>>().join(" ")
            };
            let characters: Vec<char> =
                key.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).collect();
            for phrase in self.group(source.value()) {
                let [a, b, c, d] = phrase.scores().map(f32::exp);
                writeln!(
                    output,
                    "{} ||| {} ||| {a:e} {b:e} {c:e} {d:e}",
                    side(&characters),
                    side(self.target(phrase))
                )?;
            }
        }
        Ok(())
    }
}
