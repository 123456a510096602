//! Finding the header among the rows at the top of a table.

use crate::columns::{Cells, Column, SOURCES, TableOptions, named, width};
use crate::spelling::fold;

/// The header is among this many rows at the top.
pub const TOP_ROWS: usize = 50;

/// What shows that a row is the header.
#[derive(Clone, Copy, PartialEq)]
pub enum Evidence {
    /// It names the source column.
    Name,
    /// It is the first row of the table's width.
    Position,
    /// Nothing: it looks like the rows below it.
    Lacking,
}

/// Where a table starts among the rows at its top.
#[derive(Clone, Copy)]
pub struct Start {
    /// The header, or the first row if there is none.
    pub row: usize,
    pub evidence: Evidence,
}

impl Start {
    /// `top` includes empty rows. A row that may be data is the header only by a name that the
    /// options give.
    pub fn find(top: &[&Cells], options: &TableOptions) -> Option<Self> {
        let filled = || (0..top.len()).filter(|&row| !top[row].is_empty());
        if options.no_header {
            return filled().next().map(|row| Self { row, evidence: Evidence::Position });
        }
        let mut widths: Vec<usize> = filled().map(|row| width(top[row])).collect();
        widths.sort_unstable();
        let usual = *widths.get(widths.len() / 2)?;
        let is_wide = |row: &usize| width(top[*row]) >= usual;
        let given = match &options.source {
            Some(Column::Name(name)) => Some(fold(name)),
            _ => None,
        };
        let names = given.as_deref().map_or(SOURCES.to_vec(), |name| vec![name]);
        let candidates = || {
            let rows = filled().filter(|&row| !named(top[row], &names).is_empty());
            let rows = rows.filter(|&row| given.is_some() || follows_titles(&top[..row], top[row]));
            rows.filter(|&row| !is_data(&top[row..], given.is_none() || row > 0))
        };
        // One cell above wider rows may be a title.
        let narrow = || candidates().find(|&row| given.is_some() || top[row].len() > 1);
        if let Some(row) = candidates().find(is_wide).or_else(narrow) {
            return Some(Self { row, evidence: Evidence::Name });
        }
        let row = filled().find(is_wide)?;
        let evidence =
            if is_data(&top[row..], true) { Evidence::Lacking } else { Evidence::Position };
        Some(Self { row, evidence })
    }
}

/// Whether none of the rows above a row can belong to its table.
fn follows_titles(above: &[&Cells], row: &Cells) -> bool {
    let filled = || above.iter().filter(|cells| !cells.is_empty());
    let is_title = |cells: &&Cells| {
        let is_label = cells.values().next().is_some_and(|cell| cell.trim_end().ends_with(':'));
        width(cells) < width(row) || 2 * cells.len() < row.len() || is_label && cells.len() == 2
    };
    let is_set_apart = above.last().is_some_and(|cells| cells.is_empty())
        && filled().map(|cells| cells.len()).sum::<usize>() == 1;
    is_set_apart || filled().all(is_title)
}

/// Whether a cell is a number, a date or a code such as `m07`.
pub fn is_id(cell: &str) -> bool {
    let cell = cell.trim();
    let count = |is: fn(&char) -> bool| cell.chars().filter(is).count();
    let (digits, letters) = (count(char::is_ascii_digit), count(|c| c.is_alphabetic()));
    let is_numbered = cell.ends_with(|c: char| c.is_ascii_digit()) && !cell.contains(' ');
    let is_hash = cell.len() >= 8 && cell.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    digits > 0 && (digits >= letters || is_numbered || is_hash)
}

/// Whether the first row is of a kind with those below it: it starts with an id as they do, or its
/// would-be name is one of the values of its column.
fn is_data(rows: &[&Cells], by_values: bool) -> bool {
    let mostly = |at: usize, is: &dyn Fn(&str) -> bool| {
        let below = || rows[1..].iter().filter_map(|cells| cells.get(&at));
        2 * below().filter(|cell| is(cell)).count() > below().count()
    };
    let is_name = |cell: &str| SOURCES.contains(&&*fold(cell));
    let first = rows[0].first_key_value();
    rows[0].len() > 1
        && by_values
        && (first.is_some_and(|(&at, cell)| is_id(cell) && mostly(at, &is_id))
            || named(rows[0], &SOURCES).keys().any(|&at| mostly(at, &is_name)))
}
