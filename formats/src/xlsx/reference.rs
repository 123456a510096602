//! References to cells, such as `B7` and `$A$1:$C$9`.

use std::ops::RangeInclusive;

/// Excel's limit.
pub const MAX_COLUMNS: usize = 16_384;

/// The letters of a column that is counted from 0.
pub fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", letters(column / 26 - 1)) }
}

/// The column of a cell, counted from 0.
pub fn column(cell: &str) -> Option<usize> {
    let letters = cell.trim_start_matches('$').bytes().take_while(u8::is_ascii_alphabetic).take(4);
    let digits = letters.map(|letter| usize::from(letter.to_ascii_uppercase() - b'A') + 1);
    let number = digits.fold(0, |number, digit| 26 * number + digit);
    number.checked_sub(1).filter(|&column| column < MAX_COLUMNS)
}

/// A rectangle of cells.
#[derive(Clone)]
pub struct Area {
    pub columns: RangeInclusive<usize>,
    /// Counted from 1.
    pub rows: RangeInclusive<usize>,
}

impl Area {
    pub fn parse(reference: &str) -> Option<Self> {
        let (first, last) = reference.split_once(':').unwrap_or((reference, reference));
        let row = |cell: &str| cell.trim_start_matches(|c: char| !c.is_ascii_digit()).parse().ok();
        let rows = row(first).unwrap_or(1)..=row(last).unwrap_or(usize::MAX);
        let columns = column(first)?..=column(last)?;
        (!columns.is_empty()).then_some(Self { columns, rows })
    }
}

/// The reference with its right edge moved out to a column. None if it reaches that far.
pub fn widen(reference: &str, to: usize) -> Option<String> {
    Area::parse(reference).filter(|area| *area.columns.end() < to)?;
    let (first, last) = reference.split_once(':').unwrap_or((reference, reference));
    let fixed = if last.starts_with('$') { "$" } else { "" };
    let row = last[fixed.len()..].trim_start_matches(|c: char| c.is_ascii_alphabetic());
    Some(format!("{first}:{fixed}{}{row}", letters(to)))
}
