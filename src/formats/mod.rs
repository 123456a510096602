//! Users' files. Each format's reader yields [`Piece`]s, and a piece knows how to write itself back
//! with its normalization added, so a file streams through with all else that it held.

mod archive;
mod columns;
mod conllu;
mod csv;
mod input;
mod jsonl;
pub mod notam;
mod pairs;
pub mod parallel;
mod parts;
#[cfg(any(test, fuzzing))]
pub mod round_trip;
mod table;
mod tei;
#[cfg(test)]
mod tests;
mod text;
mod vrt;
mod whatsapp;
mod xlsx;
mod xml;

pub use columns::{Column, Condition, TableOptions};
pub use input::{Input, Line, Lines};
pub use pairs::write_gold as write_pairs;

use crate::text::{Normalized, Segment};
use crate::{Error, Result};
use std::fmt::Display;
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
    pub table: TableOptions,
    /// The name of the form in CoNLL-U's MISC column, or among the attributes of TEI's `<w>`.
    pub key: Option<String>,
    /// Whether a chat that comes in a zip file is written back as one, and not as text.
    pub repack: bool,
    /// Who is told of what is doubtful and no error.
    pub on_warning: Option<fn(&dyn Display)>,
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
    /// A table as text, with a header
    Csv,
    /// An Excel workbook
    Xlsx,
    /// CoNLL-U, with `CorrectForm` in MISC
    Conllu,
    /// TEI, with `<w norm>` or `<choice>`
    Tei,
    /// The Corpus Workbench's vertical text
    Vrt,
    /// A WhatsApp export from Android or iOS, as .txt or .zip
    Whatsapp,
    /// ICAO messages and briefings, of which only item E is rewritten
    Notam,
}

impl Display for Format {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Format {
    /// What a file's extension says.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "tsv" | "norm" => Some(Self::Pairs),
            "jsonl" | "ndjson" => Some(Self::Jsonl),
            "csv" => Some(Self::Csv),
            "xlsx" | "xlsm" | "xls" | "ods" => Some(Self::Xlsx),
            "conllu" => Some(Self::Conllu),
            "xml" | "tei" => Some(Self::Tei),
            "vrt" => Some(Self::Vrt),
            "zip" => Some(Self::Whatsapp),
            "notam" => Some(Self::Notam),
            _ => None,
        }
    }

    /// The extension of a format that any input can be written in. The others only add to a file
    /// of their own kind.
    pub fn plain_extension(self) -> Option<&'static str> {
        match self {
            Self::Text => Some("txt"),
            Self::Pairs => Some("tsv"),
            Self::Jsonl => Some("jsonl"),
            Self::Csv => Some("csv"),
            Self::Xlsx => Some("xlsx"),
            _ => None,
        }
    }

    pub fn is_table(self) -> bool {
        matches!(self, Self::Csv | Self::Xlsx)
    }

    pub fn read<'a>(self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        let TableOptions { source, target, only, .. } = &options.table;
        if !self.is_table() && !only.is_empty() {
            let problem =
                format!("--only needs a table, and this is read as {self}; try --from csv");
            return Err(Error::input(input.name, None, problem));
        }
        if !self.is_table() && self != Self::Vrt && (source.is_some() || target.is_some()) {
            let message = format!("read as {self}, which has no columns to choose; try --from csv");
            options.warn(&input.name, None, message);
        }
        match self {
            Self::Text | Self::Whatsapp | Self::Notam if options.purpose != Purpose::Normalize => {
                Err(Error::input(
                    input.name,
                    None,
                    format!(
                        "the format {self} holds no normalized forms; name another with --from"
                    ),
                ))
            }
            Self::Text => Ok(text::read(input.lines(options), options)),
            Self::Pairs => Ok(pairs::read(input.lines(options), options)),
            Self::Jsonl => Ok(jsonl::read(input.lines(options), options)),
            Self::Csv => csv::read(input, options),
            Self::Xlsx => xlsx::read(input, options),
            Self::Conllu => Ok(conllu::read(input.lines(options), options)),
            Self::Tei => tei::read(input, options),
            Self::Vrt => Ok(vrt::read(input.lines(options), options)),
            Self::Whatsapp => whatsapp::read(input, options),
            Self::Notam => Ok(notam::read(notam::Briefing::new(input, options))),
        }
    }

    /// Writes a result that came in another format. A table needs [`Self::enclose`] around all.
    pub fn write(self, result: &Normalized, output: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Text => text::write(result, output),
            Self::Pairs => pairs::write(result, output),
            Self::Jsonl => jsonl::write(result, output),
            Self::Csv => csv::write(result, output),
            Self::Xlsx => xlsx::write(result, output),
            _ => Err(io::Error::other(format!("only {self} input can be written as {self}"))),
        }
    }

    /// Makes a whole file of the results that `results` writes.
    pub fn enclose(
        self,
        name: &str,
        output: &mut dyn Write,
        results: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Csv => {
                csv::write_header(output).map_err(Error::io(name))?;
                results(output)
            }
            Self::Xlsx => {
                let mut rows = Vec::new();
                results(&mut rows)?;
                let written = xlsx::write_workbook(&rows, output).and_then(|()| output.flush());
                written.map_err(Error::io(name))
            }
            _ => results(output),
        }
    }
}

impl ReadOptions {
    /// The format of a file. Where nothing tells, it is text, or pairs if forms are needed.
    pub fn format_of(&self, path: &Path) -> Format {
        let usual = if self.purpose == Purpose::Normalize { Format::Text } else { Format::Pairs };
        self.format.or(Format::of(path)).unwrap_or(usual)
    }

    /// A unit's gold form, if it is read for that.
    fn gold(&self, form: String) -> Option<String> {
        (self.purpose != Purpose::Normalize).then_some(form)
    }

    /// Fails if writing would replace `what` without leave.
    fn may_replace(&self, what: impl Display) -> Result<(), String> {
        match self.purpose == Purpose::Normalize && !self.overwrite {
            true => {
                Err(format!("it already has {what}; to replace what is there, say --overwrite"))
            }
            false => Ok(()),
        }
    }

    fn warn(&self, file: impl Display, line: impl Into<Option<usize>>, message: impl Display) {
        if let Some(tell) = self.on_warning {
            tell(&Error::input(file, line, message));
        }
    }

    fn warn_unlabelled(&self, file: impl Display, count: usize, what: &str) {
        if count > 0 {
            self.warn(file, None, format_args!("{what} left out for lack of a target: {count}"));
        }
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
