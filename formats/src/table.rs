//! What the rows of a table mean, whether they come from CSV or from a workbook.

use crate::Segment;
use crate::columns::{Cells, Column, Columns, NEW, Start};
use crate::parts::{Fill, Part};
use crate::spelling::fold;
use crate::{Error, Result};
use crate::{Purpose, ReadOptions};

/// The header of a table of our own.
pub const HEADER: [&str; 2] = ["text", NEW];

pub struct Table {
    name: String,
    options: ReadOptions,
    columns: Columns,
    /// The column that gets our forms.
    pub target: usize,
    /// The number of the header, or of the first row if there is none.
    start: usize,
    /// The rows that met `--only`.
    chosen: usize,
    /// The rows that lacked a gold form.
    unlabelled: usize,
}

/// What becomes of a row.
pub enum Row {
    /// It stands above the table.
    Title,
    /// The header, which gets this name for a new column.
    Header(String),
    Passed,
    Taken {
        source: String,
        gold: Option<String>,
    },
}

impl Table {
    /// `first` is the row at `start` and has the given `number`; `free` is the first unused column.
    pub fn new(
        name: &str,
        (number, first): (usize, &Cells),
        start: Start,
        free: usize,
        options: &ReadOptions,
    ) -> Result<Self> {
        let columns = Columns::new(first, options);
        let columns = columns.map_err(|problem| Error::input(name, number, problem))?;
        if !start.by_name && !options.table.no_header {
            options.warn(name, number, "taken as the header; if there is none, say --no-header");
        }
        Ok(Self {
            name: name.into(),
            options: options.clone(),
            target: columns.target.unwrap_or(free),
            columns,
            start: number,
            chosen: 0,
            unlabelled: 0,
        })
    }

    pub fn error(&self, number: usize, problem: impl Into<crate::Problem>) -> Error {
        Error::input(&self.name, number, problem)
    }

    pub fn row(&mut self, number: usize, cells: &Cells) -> Result<Row> {
        let cell = |at: usize| cells.get(&at).map_or("", String::as_str);
        let table = &self.options.table;
        if number < self.start {
            return Ok(Row::Title);
        }
        if number == self.start && !table.no_header {
            return Ok(match &table.target {
                _ if cells.contains_key(&self.target) => Row::Title,
                Some(Column::Name(name)) => Row::Header(name.clone()),
                _ => Row::Header(NEW.into()),
            });
        }
        let only = &self.columns.only;
        let fits = |at| only.iter().any(|wanted| wanted.0 == at && wanted.1 == fold(cell(at)));
        let (source, target) = (cell(self.columns.source), cell(self.target).trim());
        if source.is_empty() || !only.iter().all(|wanted| fits(wanted.0)) {
            return Ok(Row::Passed);
        }
        self.chosen += 1;
        if !target.is_empty() {
            let what = format_args!("a form in column {}", self.target + 1);
            self.options.may_replace(what).map_err(|problem| self.error(number, problem))?;
        } else if self.options.purpose == Purpose::Gold && !table.token_rows {
            self.unlabelled += 1;
            return Ok(Row::Passed);
        }
        Ok(Row::Taken { source: source.into(), gold: self.options.gold(target.into()) })
    }

    /// The part for a row that was taken.
    pub fn part(&self, source: String, gold: Option<String>, line: usize, fill: Fill) -> Part {
        let word = source.trim();
        if self.options.table.token_rows {
            Part::Unit { source: word.into(), gold, line, fill }
        } else if gold.is_some() && !word.contains(char::is_whitespace) {
            Part::Whole(Segment::from_units([(word, gold)], line), fill)
        } else {
            Part::Whole(Segment { gold, ..Segment::raw(source, line) }, fill)
        }
    }

    /// Tells what was left out, after the last row.
    pub fn finish(&self) -> Result<()> {
        if self.chosen == 0 {
            let problem = match self.columns.only.is_empty() {
                true => "the source column is empty",
                false => "no row with a source has the values of --only",
            };
            return Err(Error::input(&self.name, None, problem));
        }
        self.options.warn_unlabelled(&self.name, self.unlabelled, "rows");
        Ok(())
    }
}
