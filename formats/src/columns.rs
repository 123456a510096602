//! Choosing the columns of a table that we read and write.

use crate::header::Evidence;
use crate::spelling::{fold, prefix};
use crate::{Problem, Purpose, ReadOptions};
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

/// The names that a tier or a layer of forms may have. Only a name that can mean nothing else is
/// written to.
pub fn target_names(options: &crate::ReadOptions) -> Vec<String> {
    let is_written = options.purpose == crate::Purpose::Normalize;
    let usual = TARGETS.into_iter().filter(|name| !is_written || name.starts_with("norm"));
    match &options.key {
        Some(key) => vec![key.to_lowercase()],
        None => usual.map(String::from).collect(),
    }
}

/// The name of the column that we add.
pub const NEW: &str = "normalized";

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
pub struct Condition(pub(crate) Column, pub(crate) String);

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
    pub fn find(&self, header: &Cells) -> Result<Option<usize>, Problem> {
        match self {
            Self::Name(name) => only(named(header, &[&fold(name)]), "; choose one by its number"),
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

pub fn named(header: &Cells, names: &[&str]) -> Cells {
    let found = header.iter().filter(|(_, cell)| names.contains(&&*fold(cell)));
    found.map(|(&at, cell)| (at, cell.clone())).collect()
}

fn only(found: Cells, advice: &str) -> Result<Option<usize>, Problem> {
    match found.len() {
        0 | 1 => Ok(found.into_keys().next()),
        _ => Err(format!("several columns fit{}{advice}", choices(&found)).into()),
    }
}

/// The one column that has one of the names. `option` would choose among several.
pub fn find(
    header: &Cells,
    names: &[&str],
    option: &'static str,
) -> Result<Option<usize>, Problem> {
    only(named(header, names), "").map_err(|problem| problem.remedy("choose one with", option))
}

/// Asks for the source column of a table that starts with this row.
pub fn source_unknown(first: &Cells) -> Problem {
    Problem::new(format!("no header names the source column{}", choices(first)))
        .remedy("choose it with", "source_column")
        .remedy("if this row is data, also say", "no_header")
}

fn choices(header: &Cells) -> String {
    let names = header.iter().take(20);
    let names: Vec<_> =
        names.map(|(at, name)| format!("{} `{}`", at + 1, prefix(name.trim(), 30))).collect();
    if names.is_empty() { String::new() } else { format!(" (columns: {})", names.join(", ")) }
}

pub fn width(cells: &Cells) -> usize {
    cells.last_key_value().map_or(0, |(at, _)| at + 1)
}

impl TableOptions {
    /// The name of the column that we add.
    pub(crate) fn new_name(&self) -> String {
        match &self.target {
            Some(Column::Name(name)) => name.clone(),
            _ => NEW.into(),
        }
    }

    /// Whether the source is chosen by its place, which every table has.
    pub(crate) fn is_by_number(&self) -> bool {
        self.no_header || matches!(self.source, Some(Column::Index(_)))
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
    pub fn new(first: &Cells, evidence: Evidence, options: &ReadOptions) -> Result<Self, Problem> {
        let (table, none) = (&options.table, Cells::new());
        let header = if table.no_header { &none } else { first };
        let needed = |column: &Column| {
            let found = column.find(header)?.filter(|&at| table.no_header || at < width(header));
            found.ok_or(Problem::new(column.missing(header)))
        };
        let source = match &table.source {
            Some(Column::Index(_)) if evidence == Evidence::Lacking => {
                let problem = Problem::new("this row looks like data, and not like a header");
                return Err(problem
                    .remedy("if it is, say", "no_header")
                    .remedy("choose a column by name with", "source_column"));
            }
            Some(column) => needed(column)?,
            None if table.no_header => 0,
            None => {
                let header = if evidence == Evidence::Name { header } else { &none };
                find(header, &SOURCES, "source_column")?.ok_or(source_unknown(first))?
            }
        };
        let unnamed = Problem::new(format!("no header names the target column{}", choices(header)))
            .remedy("choose it with", "target_column");
        let own = || find(header, &[NEW], "target_column");
        let target = match (&table.target, options.purpose) {
            (Some(column), Purpose::Normalize) => column.find(header)?,
            (None, Purpose::Normalize) => own()?,
            (_, Purpose::Predicted) if own()?.is_some() => own()?,
            (Some(column), _) => Some(needed(column)?),
            (None, Purpose::Predicted) if table.no_header => Some(width(first) - 1),
            (None, _) if table.no_header => Some(source + 1),
            (None, _) => Some(find(header, &TARGETS, "target_column")?.ok_or(unnamed)?),
        };
        if target == Some(source) {
            return Err("the source and the target are the same column".into());
        }
        let only = table.only.iter().map(|only| Ok((needed(&only.0)?, only.1.clone())));
        Ok(Self { source, target, only: only.collect::<Result<_, Problem>>()? })
    }
}
