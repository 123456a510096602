//! Plain text: a message a line.

use crate::{About, Definition, Input, Result, WriteOptions, Writer};
use crate::{Line, Piece, Pieces, ReadOptions};
use crate::{Normalized, Segment};
use std::io::{self, Write};

pub(crate) struct Text;

impl Definition for Text {
    fn about(&self) -> About {
        About { name: "text", description: "A message a line", extensions: &[], ..About::PLAIN }
    }

    fn read<'a>(&self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        Ok(Box::new(input.lines(options).map(|line| line.map(piece))))
    }

    fn writer(&self, _: WriteOptions) -> Option<Box<dyn Writer>> {
        Some(Box::new(Self))
    }
}

fn piece(Line { text, ending, number }: Line) -> Piece {
    let echo = move |result: &Normalized, output: &mut dyn Write| {
        write!(output, "{}{ending}", result.normalized)
    };
    Piece::Segment(Segment::raw(text, number), Box::new(echo))
}

impl Writer for Text {
    fn write(
        &mut self,
        _: &Segment,
        result: &Normalized,
        output: &mut dyn Write,
    ) -> io::Result<()> {
        writeln!(output, "{}", result.normalized.replace("\r\n", " ").replace(['\r', '\n'], " "))
    }
}
