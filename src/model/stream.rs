//! Normalizing a file of any size in chunks, in order.

use super::{Normalizer, Options};
use crate::formats::{Echo, Format, Piece, Pieces};
use crate::text::{Normalized, Segment};
use crate::{Error, Result};
use std::io::{self, Write};

/// What is to be written for a piece.
enum Slot {
    Result(Echo),
    Verbatim(String),
}

/// Where the results go.
pub struct Sink<'a> {
    pub name: &'a str,
    pub output: &'a mut dyn Write,
    /// If none, the input's format, with all else that the input held.
    pub format: Option<Format>,
}

impl Sink<'_> {
    fn write(&mut self, slots: Vec<Slot>, results: Vec<Normalized>) -> Result<()> {
        let mut results = results.iter();
        let mut next = || results.next().expect("a result for each segment");
        let written: io::Result<()> =
            slots.into_iter().try_for_each(|slot| match (slot, self.format) {
                (Slot::Result(echo), None) => echo(next(), self.output),
                (Slot::Result(_), Some(format)) => format.write(next(), self.output),
                (Slot::Verbatim(text), None) => self.output.write_all(text.as_bytes()),
                (Slot::Verbatim(_), Some(_)) => Ok(()),
            });
        written.and_then(|()| self.output.flush()).map_err(Error::io(self.name))
    }
}

/// The bytes of text in a chunk. Each piece counts a few more, so that empty ones end it too.
const CHUNK: usize = 1 << 19;

fn read(pieces: &mut Pieces, size: usize) -> Result<(Vec<Slot>, Vec<Segment>)> {
    let (mut slots, mut segments, mut bytes) = (Vec::new(), Vec::new(), 0);
    while bytes < size
        && let Some(piece) = pieces.next()
    {
        match piece? {
            Piece::Segment(segment, echo) => {
                bytes += 16 + segment.text.len();
                slots.push(Slot::Result(echo));
                segments.push(segment);
            }
            Piece::Verbatim(text) => {
                bytes += 1 + text.len() / 16;
                slots.push(Slot::Verbatim(text));
            }
        }
    }
    Ok((slots, segments))
}

impl Normalizer {
    /// While one chunk is normalized, the one before is written and the next is read. If
    /// `interactive`, each piece is answered before the next is read.
    pub(crate) fn stream(
        &self,
        pieces: Pieces,
        mut sink: Sink,
        options: &Options,
        interactive: bool,
    ) -> Result<()> {
        self.check(options)?;
        let mut pieces: Pieces = Box::new(pieces.fuse());
        let (mut current, mut done) =
            (read(&mut pieces, if interactive { 1 } else { CHUNK })?, (Vec::new(), Vec::new()));
        while !current.0.is_empty() {
            let ((slots, segments), mut results) = (current, Ok(Vec::new()));
            if interactive {
                sink.write(slots, self.run(&segments, options)?)?;
                current = read(&mut pieces, 1)?;
                continue;
            }
            current = rayon::in_place_scope(|scope| {
                scope.spawn(|_| results = self.run(&segments, options));
                sink.write(done.0, done.1).and_then(|()| read(&mut pieces, CHUNK))
            })?;
            done = (slots, results?);
        }
        sink.write(done.0, done.1)
    }
}
