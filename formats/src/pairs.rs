//! A unit a line, `source<TAB>target`, and a blank line between segments.

use crate::Result;
use crate::columns::{NEW, SOURCES, TARGETS};
use crate::parts::LONGEST_SEGMENT;
use crate::spelling::{covers, fold};
use crate::{About, Definition, Input, Writer};
use crate::{Line, Lines, Piece, Pieces, Purpose, ReadOptions};
use crate::{Normalized, Segment};
use std::io::{self, Write};

struct Reader<'a> {
    lines: Lines<'a>,
    options: ReadOptions,
    /// The blank line that ended the last segment.
    blank: Option<Line>,
    /// The most tabs in a line so far.
    tabs: usize,
    /// Whether a line with a tab was read, so that no header can follow.
    started: bool,
    /// The columns of sources and of targets, if a header named them.
    header: Option<(usize, usize)>,
}

pub(crate) struct Pairs;

impl Definition for Pairs {
    fn about(&self) -> About {
        About {
            name: "pairs",
            description: "A unit a line, `source<TAB>target`, and a blank line between segments",
            extensions: &["tsv", "norm"],
            has_forms: true,
            joint: Some(2),
            ..About::PLAIN
        }
    }

    fn read<'a>(&self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        Ok(read(input.lines(options), options))
    }

    fn writer(&self) -> Option<Box<dyn Writer>> {
        Some(Box::new(Self))
    }
}

fn read<'a>(lines: Lines<'a>, options: &ReadOptions) -> Pieces<'a> {
    let mut reader = Reader {
        lines,
        options: options.clone(),
        header: None,
        blank: None,
        tabs: 0,
        started: false,
    };
    Box::new(std::iter::from_fn(move || reader.piece().transpose()))
}

impl Reader<'_> {
    fn piece(&mut self) -> Result<Option<Piece>> {
        let mut rows = Vec::new();
        while self.blank.is_none() && rows.len() < LONGEST_SEGMENT {
            match self.lines.next().transpose()? {
                Some(line) if line.text.trim().is_empty() => self.blank = Some(line),
                Some(line) if !self.started && header(&line.text).is_some() => {
                    (self.started, self.tabs) = (true, line.text.matches('\t').count());
                    self.header = header(&line.text);
                    // What stands above a header is a title.
                    let title = rows.into_iter().map(|row: Line| row.text + row.ending);
                    let header = format!("{}\t{NEW}{}", line.text, line.ending);
                    return Ok(Some(Piece::Verbatim(title.chain([header]).collect())));
                }
                Some(line) => {
                    self.started |= line.text.trim().contains('\t');
                    rows.push(line);
                }
                None => break,
            }
        }
        let Some(first) = rows.first() else {
            return Ok(self.blank.take().map(|line| Piece::Verbatim(line.text + line.ending)));
        };
        if let Some(doubt) = doubt(&first.text).filter(|_| first.number == 1) {
            let message = format_args!("{doubt}; for a table, say --from csv");
            self.options.warn(self.lines.name(), 1, message);
        }
        let mut units: Vec<(&str, Option<String>)> = Vec::new();
        for row in &rows {
            units.push(
                self.unit(&row.text, &units)
                    .map_err(|problem| self.lines.error(row.number, problem))?,
            );
        }
        let segment = Segment::from_units(units, first.number);
        let tabs = |row: &Line| row.text.matches('\t').count();
        self.tabs = rows.iter().map(tabs).fold(self.tabs, usize::max);
        let columns = self.tabs + 1;
        let echo = move |result: &Normalized, output: &mut dyn Write| {
            rows.iter().zip(&result.units).try_for_each(|(row, unit)| {
                let padding = "\t".repeat(columns - tabs(row));
                write!(output, "{}{padding}{}{}", row.text, unit.normalized, row.ending)
            })
        };
        Ok(Some(Piece::Segment(segment, Box::new(echo))))
    }

    fn unit<'t>(
        &self,
        row: &'t str,
        before: &[(&str, Option<String>)],
    ) -> Result<(&'t str, Option<String>), String> {
        let columns: Vec<&str> = row.split('\t').map(str::trim).collect();
        let (source, target) = self.header.unwrap_or((0, 1));
        let [source, target] = [source, target].map(|at| *columns.get(at).unwrap_or(&""));
        let filled =
            columns.iter().rposition(|column| !column.is_empty()).map_or(0, |last| last + 1);
        let target = match (self.options.purpose, columns.len()) {
            _ if source.is_empty() => return Err("the source column is empty".into()),
            (Purpose::Normalize, _) => return Ok((source, None)),
            (_, 1) if continues(before, source) => "",
            (_, 1) => return Err(
                "no tab: expected the source, a tab and the target (none, if the unit is dropped)"
                    .into(),
            ),
            (Purpose::Predicted, count) => columns[count - 1],
            (Purpose::Gold | Purpose::Overrides, _) if filled > 2 && self.header.is_none() => {
                return Err(format!(
                    "{filled} columns: expected the source, a tab and the target, or a header with `source` and `target`"
                ));
            }
            (Purpose::Gold | Purpose::Overrides, _) => target,
        };
        Ok((source, Some(target.into())))
    }
}

/// The columns of sources and of targets, if a line names both, as one from a spreadsheet does.
fn header(line: &str) -> Option<(usize, usize)> {
    let column = |names: &[&str]| line.split('\t').position(|cell| names.contains(&&*fold(cell)));
    column(&SOURCES).zip(column(&TARGETS))
}

/// Why a file that starts with this line may be a table of another kind.
fn doubt(line: &str) -> Option<&'static str> {
    let cells: Vec<&str> = line.trim_end().split('\t').collect();
    let is_quoted = |cell: &&str| cell.len() > 2 && cell.starts_with('"') && cell.ends_with('"');
    match cells[..] {
        _ if cells.iter().all(is_quoted) => Some("its quotes are read as text"),
        [cell] if cell.len() > 1 && cell.contains([';', ',']) => Some("only tabs part columns"),
        [cell] if cell.contains(' ') => Some("it is read as a unit, and not as a title"),
        [first, ref others @ ..]
            if others
                .iter()
                .any(|cell| fold(cell) != fold(first) && SOURCES.contains(&&*fold(cell))) =>
        {
            Some("it is read as a unit, and not as a header")
        }
        _ => None,
    }
}

/// Whether the last target before a token without one stands for that token too.
fn continues(before: &[(&str, Option<String>)], token: &str) -> bool {
    let recent = &before[before.len().saturating_sub(32)..];
    let head = recent.iter().rposition(|unit| unit.1.as_deref() != Some(""));
    head.is_some_and(|head| {
        let source: String = recent[head..].iter().map(|unit| unit.0).collect();
        covers(&source, recent[head].1.as_deref().unwrap_or_default(), token)
    })
}

fn write_rows<'a>(
    rows: impl Iterator<Item = (&'a str, &'a str)>,
    output: &mut dyn Write,
) -> io::Result<()> {
    let cell = |text: &str| text.replace(['\t', '\n', '\r'], " ");
    for (source, target) in rows {
        writeln!(output, "{}\t{}", cell(source), cell(target))?;
    }
    writeln!(output)
}

impl Writer for Pairs {
    fn write(&mut self, result: &Normalized, output: &mut dyn Write) -> io::Result<()> {
        // A NOTAM is one pair.
        if result.account.is_some() && !result.text.trim().is_empty() {
            return write_rows([(&*result.text, &*result.normalized)].into_iter(), output);
        }
        write_rows(
            result.units.iter().map(|unit| (unit.source.as_str(), unit.normalized.as_str())),
            output,
        )
    }
}

/// Writes a segment's units with their gold forms.
pub fn write_gold(segment: &Segment, output: &mut dyn Write) -> io::Result<()> {
    write_rows(segment.pairs(), output)
}
