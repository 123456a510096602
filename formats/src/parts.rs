//! Gathering the lines, cells or elements of a file into segments.

use crate::Result;
use crate::columns::Cells;
use crate::{Metadata, Normalized, Segment};
use crate::{Piece, Pieces};
use std::io::{self, Write};
use std::rc::Rc;

/// A file without boundaries is cut into segments of this many parts, so that it streams.
pub const LONGEST_SEGMENT: usize = 10_000;

/// Gives a stretch of a file with its normalized form put in.
pub type Fill = Box<dyn FnOnce(&str) -> io::Result<String>>;

/// The metadata of a unit, and of the segment that it opens.
#[derive(Default)]
pub struct Described {
    pub unit: Metadata,
    pub segment: Rc<Metadata>,
    /// Whether the unit must stay as it is.
    pub is_kept: bool,
    /// The form that it keeps if its segment is skipped.
    pub form: Option<String>,
}

/// A stretch of a file that takes at most one form.
pub enum Part {
    Unit {
        source: String,
        gold: Option<String>,
        line: usize,
        about: Described,
        fill: Fill,
    },
    /// A segment of its own.
    Whole(Segment, Fill),
    /// Stays as it is, and the segment goes on.
    Kept(String),
    /// Stays as it is, and ends the segment.
    Break(String),
}

/// Makes a segment of each run of units.
pub fn gather<'a>(parts: impl Iterator<Item = Result<Part>> + 'a) -> Pieces<'a> {
    let mut parts = parts.peekable();
    Box::new(std::iter::from_fn(move || {
        let first = match parts.next()? {
            Err(error) => return Some(Err(error)),
            Ok(Part::Kept(text) | Part::Break(text)) => return Some(Ok(Piece::Verbatim(text))),
            Ok(Part::Whole(segment, fill)) => {
                let echo = move |result: &Normalized, output: &mut dyn Write| {
                    output.write_all(fill(&result.normalized)?.as_bytes())
                };
                return Some(Ok(Piece::Segment(segment, Box::new(echo))));
            }
            Ok(unit) => unit,
        };
        let goes_on = |part: &Result<Part>| matches!(part, Ok(Part::Unit { .. } | Part::Kept(_)));
        let rest = std::iter::from_fn(|| parts.next_if(goes_on)?.ok());
        Some(Ok(segment([first].into_iter().chain(rest).take(LONGEST_SEGMENT))))
    }))
}

fn segment(parts: impl Iterator<Item = Part>) -> Piece {
    // Each unit's writer, with its old form and what is kept after it.
    let (mut units, mut fills, mut start) = (Vec::new(), Vec::<(Fill, _, String)>::new(), None);
    let mut columns = Vec::new();
    for part in parts {
        match (part, fills.last_mut()) {
            (Part::Unit { source, gold, line, about, fill }, _) => {
                start.get_or_insert((line, about.segment));
                columns.push((about.unit, about.is_kept));
                units.push((source, gold));
                fills.push((fill, about.form, String::new()));
            }
            (Part::Kept(text), Some((.., after))) => *after += &text,
            _ => unreachable!("a run starts with a unit, and has no break"),
        }
    }
    let echo = move |result: &Normalized, output: &mut dyn Write| {
        fills.into_iter().zip(&result.units).try_for_each(|((fill, old, after), unit)| {
            let old = old.as_ref().filter(|_| result.is_skipped);
            write!(output, "{}{after}", fill(old.unwrap_or(&unit.normalized))?)
        })
    };
    let (line, metadata) = start.unwrap_or_default();
    let mut segment = Segment { metadata: metadata.to_vec(), ..Segment::from_units(units, line) };
    for (unit, own) in segment.units.iter_mut().flatten().zip(columns) {
        (unit.metadata, unit.kept) = own;
    }
    lift_id(&mut segment);
    Piece::Segment(segment, Box::new(echo))
}

/// An `id` that all units share is their segment's. A lone token's own would be 1.
fn lift_id(segment: &mut Segment) {
    let Some(units) = &mut segment.units else { return };
    let id = units.first().and_then(|unit| unit.metadata.iter().find(|it| it.0 == "id")).cloned();
    let Some(id) = id.filter(|id| units.len() > 1 || id.1 != "1") else { return };
    let is_free = segment.metadata.iter().all(|it| it.0 != "id");
    if is_free && units.iter().all(|unit| unit.metadata.contains(&id)) {
        units.iter_mut().for_each(|unit| unit.metadata.retain(|it| *it != id));
        segment.metadata.push(id);
    }
}

/// Whether a line opens or closes a block of Markdown, as around a table that was copied from a chat.
pub fn is_fence(line: &str) -> bool {
    line.trim().strip_prefix("```").is_some_and(|kind| kind.chars().all(|c| c.is_ascii_lowercase()))
}

/// A form for a column that can't be empty and has one line: `_` stands for none.
pub fn to_field(form: &str) -> String {
    let words: Vec<&str> = form.split_whitespace().collect();
    if words.is_empty() { "_".into() } else { words.join(" ") }
}

/// Undoes [`to_field`].
pub fn from_field(source: &str, field: String) -> String {
    if field == "_" && source != "_" { String::new() } else { field }
}

/// The cells of a row but the `own` ones, each under its name in the header or else its number.
pub fn other_columns<'a>(
    cells: impl Iterator<Item = (usize, &'a str)>,
    header: &Cells,
    own: [Option<usize>; 2],
) -> Metadata {
    let name = |at: usize| header.get(&at).map_or((at + 1).to_string(), |name| name.trim().into());
    let others = cells.filter(|(at, cell)| !own.contains(&Some(*at)) && !cell.trim().is_empty());
    others.map(|(at, cell)| (name(at), cell.trim().into())).collect()
}
