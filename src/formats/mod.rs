//! Users' files. Each format's reader yields [`Piece`]s, and a piece knows how to write itself back
//! with its normalization added, so a file streams through with all else that it held.

mod input;
mod jsonl;
mod pairs;
mod text;

pub use input::{Input, Line, Lines};
pub use pairs::write_gold as write_pairs;

use crate::text::{Normalized, Segment};
use crate::{Error, Result};
use std::io::{self, Write};
use std::path::Path;

/// Writes a segment in the format that it came in, with its normalization.
pub type Echo = Box<dyn FnOnce(&Normalized, &mut dyn Write) -> io::Result<()>>;

/// A stretch of a file.
pub enum Piece {
    Segment(Segment, Echo),
    /// What stands between segments.
    Verbatim(String),
}

pub type Pieces<'a> = Box<dyn Iterator<Item = Result<Piece>> + 'a>;

/// Why a file is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// Gold forms are not needed.
    #[default]
    Normalize,
    /// Every unit needs a gold form.
    Gold,
    /// Every unit needs the form that a tool gave it.
    Predicted,
}

/// How a file is read.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// If none, the file's extension decides.
    pub format: Option<Format>,
    /// If none, UTF-8, or UTF-16 with a byte order mark.
    pub encoding: Option<&'static encoding_rs::Encoding>,
    pub purpose: Purpose,
    /// Whether forms that a file already has may be replaced.
    pub overwrite: bool,
}

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// A message a line
    Text,
    /// A unit a line, `source<TAB>target`, and a blank line between segments
    Pairs,
    /// A JSON object a line, with `text`
    Jsonl,
}

impl Format {
    /// What a file's extension says.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "tsv" | "norm" => Some(Self::Pairs),
            "jsonl" | "ndjson" => Some(Self::Jsonl),
            _ => None,
        }
    }

    pub fn read<'a>(self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        match self {
            Self::Text if options.purpose != Purpose::Normalize => Err(Error::input(
                input.name,
                None,
                "plain text holds no normalized forms; name another format with --from",
            )),
            Self::Text => Ok(text::read(input.lines(options))),
            Self::Pairs => Ok(pairs::read(input.lines(options), options.purpose)),
            Self::Jsonl => Ok(jsonl::read(input.lines(options), options)),
        }
    }

    /// Writes a result that came in another format.
    pub fn write(self, result: &Normalized, output: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Text => text::write(result, output),
            Self::Pairs => pairs::write(result, output),
            Self::Jsonl => jsonl::write(result, output),
        }
    }
}

impl ReadOptions {
    /// The format of a file. Where nothing tells, it is text, or pairs if forms are needed.
    pub fn format_of(&self, path: &Path) -> Format {
        let usual = if self.purpose == Purpose::Normalize { Format::Text } else { Format::Pairs };
        self.format.or(Format::of(path)).unwrap_or(usual)
    }
}

/// All segments of a file.
pub fn read_segments(path: &Path, options: &ReadOptions) -> Result<Vec<Segment>> {
    let pieces = options.format_of(path).read(Input::open(path)?, options)?;
    let segments = pieces.filter_map(|piece| match piece {
        Ok(Piece::Segment(segment, _)) => Some(Ok(segment)),
        Ok(_) => None,
        Err(error) => Some(Err(error)),
    });
    segments.collect()
}
