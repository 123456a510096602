//! Plain text: a message a line.

use crate::{About, Definition, Input, Result, Writer};
use crate::{Line, Lines, Piece, Pieces, ReadOptions, whatsapp};
use crate::{Normalized, Segment};
use std::io::{self, Write};

/// A chat export shows within this many lines.
const FIRST_LINES: usize = 5;

pub(crate) struct Text;

impl Definition for Text {
    fn about(&self) -> About {
        About { name: "text", description: "A message a line", extensions: &[], ..About::PLAIN }
    }

    fn read<'a>(&self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        Ok(read(input.lines(options), options))
    }

    fn writer(&self) -> Option<Box<dyn Writer>> {
        Some(Box::new(Self))
    }
}

fn read<'a>(lines: Lines<'a>, options: &ReadOptions) -> Pieces<'a> {
    let (name, options) = (lines.name().to_string(), options.clone());
    let mut may_warn = true;
    Box::new(lines.map(move |line| {
        let Line { text, ending, number } = line?;
        if may_warn && number <= FIRST_LINES && whatsapp::is_stamped(&text) {
            let message = "this looks like a chat export; --from whatsapp keeps names and dates";
            options.warn(&name, number, message);
            may_warn = false;
        }
        let echo = move |result: &Normalized, output: &mut dyn Write| {
            write!(output, "{}{ending}", result.normalized)
        };
        Ok(Piece::Segment(Segment::raw(text, number), Box::new(echo)))
    }))
}

impl Writer for Text {
    fn write(&mut self, result: &Normalized, output: &mut dyn Write) -> io::Result<()> {
        writeln!(output, "{}", result.normalized.replace("\r\n", " ").replace(['\r', '\n'], " "))
    }
}
