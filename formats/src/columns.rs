//! Finding the header of a table, and the columns that we read and write.

use crate::spelling::{fold, prefix};
use crate::{Purpose, ReadOptions};
use std::collections::BTreeMap;
use std::str::FromStr;

/// The names that need no option.
pub const SOURCES: [&str; 10] = [
    "text",
    "source",
    "original",
    "orig",
    "message",
    "token",
    "word",
    "nachricht",
    "dialekt",
    "mundart",
];
pub const TARGETS: [&str; 8] =
    [NEW, "normalised", "normalization", "normalisation", "norm", "target", "gold", "standard"];
/// The name of the column that we add.
pub const NEW: &str = "normalized";
/// The header is among this many rows at the top.
pub const TOP_ROWS: usize = 50;

/// The cells of a row that hold something, by their column, counted from 0.
pub type Cells = BTreeMap<usize, String>;

/// A column, as the user gave it.
#[derive(Clone, Debug)]
pub enum Column {
    Name(String),
    /// Counted from 0.
    Index(usize),
}

/// A column with a value that it must have.
#[derive(Clone, Debug)]
pub struct Condition(Column, String);

/// Which cells of a table are read.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    pub source: Option<Column>,
    pub target: Option<Column>,
    /// A row needs one of the values in each of the columns.
    pub only: Vec<Condition>,
    pub no_header: bool,
    /// Whether a row is a unit, and not a segment.
    pub token_rows: bool,
    pub sheet: Option<String>,
    pub delimiter: Option<u8>,
}

impl FromStr for Column {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().parse::<usize>() {
            Ok(number @ 1..=16_384) => Ok(Self::Index(number - 1)),
            Err(_) if !text.trim().is_empty() => Ok(Self::Name(text.trim().into())),
            _ => Err("expected a column's name, or its number from 1"),
        }
    }
}

impl FromStr for Condition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (column, value) = text.split_once('=').ok_or("expected COLUMN=VALUE")?;
        Ok(Self(column.parse()?, fold(value)))
    }
}

impl Column {
    pub fn find(&self, header: &Cells) -> Result<Option<usize>, String> {
        match self {
            Self::Name(name) => find(header, &[&fold(name)], "its number"),
            Self::Index(index) => Ok(Some(*index)),
        }
    }

    pub fn missing(&self, header: &Cells) -> String {
        match self {
            Self::Name(name) => format!("there is no column `{name}`{}", choices(header)),
            Self::Index(index) => format!("there is no column {}{}", index + 1, choices(header)),
        }
    }
}

fn named(header: &Cells, names: &[&str]) -> Cells {
    let found = header.iter().filter(|(_, cell)| names.contains(&&*fold(cell)));
    found.map(|(&at, cell)| (at, cell.clone())).collect()
}

/// The one column that has one of the names.
pub fn find(header: &Cells, names: &[&str], remedy: &str) -> Result<Option<usize>, String> {
    match named(header, names) {
        found if found.len() > 1 => {
            Err(format!("several columns fit; choose one with {remedy}{}", choices(&found)))
        }
        found => Ok(found.into_keys().next()),
    }
}

fn choices(header: &Cells) -> String {
    let names = header.iter().take(20);
    let names: Vec<_> =
        names.map(|(at, name)| format!("{} `{}`", at + 1, prefix(name.trim(), 30))).collect();
    if names.is_empty() { String::new() } else { format!(" (columns: {})", names.join(", ")) }
}

fn width(cells: &Cells) -> usize {
    cells.last_key_value().map_or(0, |(at, _)| at + 1)
}

/// Where a table starts among the rows at its top.
#[derive(Clone, Copy)]
pub struct Start {
    /// The header, or the first row if there is none.
    pub row: usize,
    /// Whether a column's name showed that it is the header.
    pub by_name: bool,
}

impl TableOptions {
    /// Titles and notes above the header are narrower than the table, or lack the columns' names.
    pub fn start(&self, top: &[&Cells]) -> Option<Start> {
        let filled = || (0..top.len()).filter(|&row| !top[row].is_empty());
        if self.no_header {
            return filled().next().map(|row| Start { row, by_name: false });
        }
        let mut widths: Vec<usize> = filled().map(|row| width(top[row])).collect();
        widths.sort_unstable();
        let usual = *widths.get(widths.len() / 2)?;
        let is_wide = |row: &usize| width(top[*row]) >= usual;
        let given = match &self.source {
            Some(Column::Name(name)) => Some(fold(name)),
            _ => None,
        };
        let names = given.as_deref().map_or(SOURCES.to_vec(), |name| vec![name]);
        // Without a name to look for, a word far down is more likely a user's text than a header.
        let first_wide = filled().find(is_wide)?;
        let by_number = matches!(self.source, Some(Column::Index(_)));
        let with_name = || {
            let rows = filled().filter(|&row| !by_number || row <= first_wide);
            rows.filter(|&row| !named(top[row], &names).is_empty())
        };
        let found = with_name().find(is_wide).or(with_name().next());
        Some(Start { row: found.unwrap_or(first_wide), by_name: found.is_some() })
    }
}

/// The columns of a table that matter.
pub struct Columns {
    pub source: usize,
    /// None if it is still to be added.
    pub target: Option<usize>,
    pub only: Vec<(usize, String)>,
}

impl Columns {
    /// `first` is the row at which the table starts.
    pub fn new(first: &Cells, options: &ReadOptions) -> Result<Self, String> {
        let (table, none) = (&options.table, Cells::new());
        let header = if table.no_header { &none } else { first };
        let needed = |column: &Column| {
            let found = column.find(header)?.filter(|&at| table.no_header || at < width(header));
            found.ok_or(column.missing(header))
        };
        let unnamed = |what: &str| {
            format!("choose the {what} column with --{what}-column{}", choices(header))
        };
        let source = match &table.source {
            Some(column) => needed(column)?,
            None if table.no_header => 0,
            None => find(header, &SOURCES, "--source-column")?
                .ok_or(unnamed("source") + ", or say --no-header")?,
        };
        let own = || find(header, &[NEW], "--target-column");
        let target = match (&table.target, options.purpose) {
            (Some(column), Purpose::Normalize) => column.find(header)?,
            (None, Purpose::Normalize) => own()?,
            (_, Purpose::Predicted) if own()?.is_some() => own()?,
            (Some(column), _) => Some(needed(column)?),
            (None, Purpose::Predicted) if table.no_header => Some(width(first) - 1),
            (None, _) if table.no_header => Some(source + 1),
            (None, _) => Some(find(header, &TARGETS, "--target-column")?.ok_or(unnamed("target"))?),
        };
        if target == Some(source) {
            return Err("the source and the target are the same column".into());
        }
        let only = table.only.iter().map(|only| Ok((needed(&only.0)?, only.1.clone())));
        Ok(Self { source, target, only: only.collect::<Result<_, String>>()? })
    }
}
