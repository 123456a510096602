//! What the rows of a table mean, whether they come from CSV or from a workbook.

use crate::columns::{Cells, Columns, SOURCES, named};
use crate::convert::table::{KEPT, RENAMED, TOKEN_SHEET};
use crate::header::{Evidence, Start};
use crate::parts::{Described, Fill, Part, is_fence, other_columns};
use crate::spelling::fold;
use crate::{Error, Problem, Result};
use crate::{Metadata, Purpose, ReadOptions, Segment};
use std::rc::Rc;

/// The columns of token rows that describe the whole segment.
const OF_SEGMENTS: [&str; 9] =
    ["file", "chat", "tier", "sender", "speaker", "sex", "time", "forwarded_from", "sent_id"];

pub struct RowReader {
    name: String,
    options: ReadOptions,
    pub columns: Columns,
    header: Cells,
    is_token_sheet: bool,
    /// In a token sheet, the column that marks a token as kept, and whether it does in the last row.
    kept: Option<(usize, bool)>,
    /// The other columns of the last row.
    metadata: Metadata,
    /// The column that gets our forms.
    pub target: usize,
    /// The number of the header, or of the first row if there is none.
    start: usize,
    /// The rows that met the conditions.
    chosen: usize,
    /// The rows that lacked a gold form.
    unlabelled: usize,
}

/// What becomes of a row.
pub enum Row {
    /// It stands above the table.
    Title,
    /// The header, which gets the name of a new column.
    Header,
    /// It gets no form, and ends a segment of token rows.
    Passed,
    /// A token that is a number or a date. It gets no form, and the segment goes on.
    NotText,
    /// A token that gets no form, but is read with its neighbours.
    Context(String),
    Taken {
        source: String,
        gold: Option<String>,
    },
}

impl RowReader {
    /// `first` is the row at `start` and has the given `number`; `free` is the first unused column.
    pub fn new(
        name: &str,
        (number, first): (usize, &Cells),
        start: Start,
        free: usize,
        options: &ReadOptions,
    ) -> Result<Self> {
        let columns = Columns::new(first, start.evidence, options);
        let columns = columns.map_err(|problem| Error::input(name, number, problem))?;
        if start.evidence != Evidence::Name && !options.table.no_header {
            let problem = Problem::new("taken as the header");
            options.warn(name, number, problem.remedy("if there is none, say", "no_header"));
        }
        let mut options = options.clone();
        let is_token_sheet = named(first, &TOKEN_SHEET[..5]).len() == 5;
        options.table.token_rows |= is_token_sheet;
        options.keeps_forms &= is_token_sheet || options.for_corpus && !options.table.token_rows;
        let confidence = named(first, &[TOKEN_SHEET[3]]).into_keys().next();
        Ok(Self {
            name: name.into(),
            header: if options.table.no_header { Cells::new() } else { first.clone() },
            metadata: Vec::new(),
            is_token_sheet,
            kept: confidence.filter(|_| is_token_sheet).map(|at| (at, false)),
            options,
            target: columns.target.unwrap_or(free),
            columns,
            start: number,
            chosen: 0,
            unlabelled: 0,
        })
    }

    pub fn error(&self, number: usize, problem: impl Into<Problem>) -> Error {
        Error::input(&self.name, number, problem)
    }

    /// The cells in the columns `not_text` are numbers, dates and the like.
    pub fn row(&mut self, number: usize, cells: &Cells, not_text: &[usize]) -> Result<Row> {
        let cell = |at: usize| cells.get(&at).map_or("", String::as_str);
        let table = &self.options.table;
        if number < self.start {
            return Ok(Row::Title);
        }
        if number == self.start && !table.no_header {
            return Ok(if cells.contains_key(&self.target) { Row::Title } else { Row::Header });
        }
        if self.options.with_columns {
            let (cells, own) = (cells.iter(), [self.columns.source, self.target].map(Some));
            self.metadata = other_columns(cells.map(|it| (*it.0, &**it.1)), &self.header, own);
            self.metadata
                .retain(|it| !(self.is_token_sheet && TOKEN_SHEET.contains(&&*fold(&it.0))));
            for (name, _) in &mut self.metadata {
                if name.strip_prefix(RENAMED).is_some_and(|own| SOURCES.contains(&&*fold(own))) {
                    name.drain(..RENAMED.len());
                }
            }
        }
        self.kept = self.kept.map(|(at, _)| (at, cell(at).trim().eq_ignore_ascii_case(KEPT)));
        let only = &self.columns.only;
        let fits = |at| only.iter().any(|wanted| wanted.0 == at && wanted.1 == fold(cell(at)));
        let (source, target) = (cell(self.columns.source), cell(self.target).trim());
        let context = || if table.token_rows { Row::Context(source.into()) } else { Row::Passed };
        if source.is_empty() || cells.len() == 1 && is_fence(source) {
            return Ok(Row::Passed);
        } else if not_text.contains(&self.columns.source) {
            return Ok(if table.token_rows { Row::NotText } else { Row::Passed });
        } else if !only.iter().all(|wanted| fits(wanted.0)) {
            return Ok(context());
        }
        self.chosen += 1;
        if !target.is_empty() {
            let what = format_args!("a form in column {}", self.target + 1);
            self.options.may_replace(what).map_err(|problem| self.error(number, problem))?;
        }
        let lacks_form = not_text.contains(&self.target) || target.is_empty() && !table.token_rows;
        if lacks_form && matches!(self.options.purpose, Purpose::Gold | Purpose::Overrides) {
            self.unlabelled += 1;
            return Ok(context());
        }
        let kept = (self.options.keeps_forms && !lacks_form).then(|| target.into());
        Ok(Row::Taken { source: source.into(), gold: self.options.gold(target.into()).or(kept) })
    }

    /// The part for a row that was taken.
    pub fn part(&mut self, source: String, gold: Option<String>, line: usize, fill: Fill) -> Part {
        let metadata = std::mem::take(&mut self.metadata);
        if !self.options.table.token_rows {
            return Part::Whole(Segment { metadata, ..row_segment(source, gold, line) }, fill);
        }
        let (segment, unit) =
            metadata.into_iter().partition(|it| OF_SEGMENTS.contains(&&*fold(&it.0)));
        let about = Described {
            unit,
            segment: Rc::new(segment),
            is_kept: self.kept.is_some_and(|it| it.1),
            form: None,
        };
        Part::Unit { source: source.trim().into(), gold, line, about, fill }
    }

    /// Tells what was left out, after the last row.
    pub fn finish(&self) -> Result<()> {
        if self.chosen == 0 && (self.columns.only.is_empty() || !self.options.is_one_of_several) {
            let problem = match self.columns.only.is_empty() {
                true => "the source column holds no text",
                false => "no row with a source has the values that were asked for",
            };
            return Err(Error::input(&self.name, None, problem));
        }
        self.options.warn_unlabelled(&self.name, self.unlabelled, "rows");
        Ok(())
    }
}

/// A row that is a segment. As gold, a source without a space is one unit.
pub fn row_segment(source: String, gold: Option<String>, line: usize) -> Segment {
    match gold.is_some() && !source.trim().contains(char::is_whitespace) {
        true => Segment::from_units([(source.trim(), gold)], line),
        false => Segment { gold, ..Segment::raw(source, line) },
    }
}
