//! Plain text: a message a line.

use super::{Line, Lines, Piece, Pieces};
use crate::text::{Normalized, Segment};
use std::io::{self, Write};

pub fn read(lines: Lines) -> Pieces {
    Box::new(lines.map(|line| {
        let Line { text, ending, number } = line?;
        let echo = move |result: &Normalized, output: &mut dyn Write| {
            write!(output, "{}{ending}", result.normalized)
        };
        Ok(Piece::Segment(Segment::raw(text, number), Box::new(echo)))
    }))
}

pub fn write(result: &Normalized, output: &mut dyn Write) -> io::Result<()> {
    writeln!(output, "{}", result.normalized.replace("\r\n", " ").replace(['\r', '\n'], " "))
}
