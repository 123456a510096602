//! The rows of a sheet, one at a time, and the strings that they share.

use super::reference::{MAX_COLUMNS, column};
use super::tags::{Tag, Tags, decode, invalid};
use crate::columns::Cells;
use crate::input::{MAX_DOCUMENT_BYTES, MAX_LINE_BYTES};
use std::io::{self, BufRead};
use std::ops::Range;

/// Many cells may share one long string, so a sheet's size does not limit its text.
const MAX_TEXT_BYTES: u64 = 2 << 30;

#[derive(Default)]
pub struct SharedStrings {
    text: String,
    ends: Vec<u32>,
}

impl SharedStrings {
    pub fn read(bytes: impl BufRead) -> io::Result<Self> {
        let (mut strings, mut tags) = (Self::default(), Tags::new(bytes));
        let root = tags.root()?;
        while let Some(item) = tags.child(&root)? {
            strings.text += &tags.string(&item)?;
            if strings.text.len() + 4 * strings.ends.len() > MAX_DOCUMENT_BYTES {
                return Err(invalid("its shared strings are larger than the limit of 256 MiB"));
            }
            strings.ends.push(strings.text.len() as u32);
            tags.start_item();
        }
        Ok(strings)
    }

    fn get(&self, index: &str) -> Option<&str> {
        let index: usize = index.trim().parse().ok()?;
        let end = *self.ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        Some(&self.text[start as usize..end as usize])
    }
}

/// A `<c>` element.
pub struct Cell {
    pub column: usize,
    pub span: Range<u64>,
    pub style: Option<u32>,
    pub has_formula: bool,
}

pub struct SheetRow {
    /// Counted from 1.
    pub number: usize,
    pub tag: Tag,
    pub cells: Vec<Cell>,
    pub values: Cells,
    /// The columns whose values are numbers, dates, truth values or errors.
    pub not_text: Vec<usize>,
}

pub struct Sheet<R> {
    tags: Tags<R>,
    root: Tag,
    /// `<sheetData>`, while its rows are read.
    data: Option<Tag>,
    number: usize,
    text_bytes: u64,
}

/// A child of the root other than the rows, or a child of that.
pub struct Other<'a> {
    pub tag: &'a Tag,
    /// Where the latter ends.
    pub end: u64,
}

impl<R: BufRead> Sheet<R> {
    pub fn new(bytes: R) -> io::Result<Self> {
        let mut tags = Tags::new(bytes);
        Ok(Self { root: tags.root()?, tags, data: None, number: 0, text_bytes: 0 })
    }

    /// The next row. `other` sees the elements before it. Not to be called after the last.
    pub fn row(
        &mut self,
        strings: &SharedStrings,
        other: &mut dyn FnMut(Other) -> io::Result<()>,
    ) -> io::Result<Option<SheetRow>> {
        loop {
            self.tags.start_item();
            let child = self.tags.child(self.data.as_ref().unwrap_or(&self.root))?;
            match (child, self.data.is_some()) {
                (None, false) => return Ok(None),
                (None, true) => self.data = None,
                (Some(tag), true) if tag.name() == "row" => {
                    return self.read(tag, strings).map(Some);
                }
                (Some(tag), true) => self.tags.finish(&tag, None)?,
                (Some(tag), false) if tag.name() == "sheetData" => self.data = Some(tag),
                (Some(tag), false) => {
                    other(Other { tag: &tag, end: tag.span.end })?;
                    while let Some(inner) = self.tags.child(&tag)? {
                        self.tags.finish(&inner, None)?;
                        other(Other { tag: &inner, end: self.tags.position() })?;
                        self.tags.start_item();
                    }
                }
            }
        }
    }

    fn read(&mut self, tag: Tag, strings: &SharedStrings) -> io::Result<SheetRow> {
        let given = tag.get("r").and_then(|number| number.parse::<u32>().ok());
        let number = given.map_or(self.number + 1, |given| given as usize);
        let damaged = |what| invalid(format!("row {number} {what}"));
        if number <= std::mem::replace(&mut self.number, number) {
            return Err(damaged("is out of order"));
        }
        let (cells, values, not_text) = Default::default();
        let (mut row, mut bytes) = (SheetRow { number, tag, cells, values, not_text }, 0);
        while let Some(cell) = self.tags.child(&row.tag)? {
            if cell.name() != "c" {
                self.tags.finish(&cell, None)?;
                continue;
            }
            // A cell without a reference follows the one before.
            let next = row.cells.last().map_or(0, |last| last.column + 1);
            let column = cell.get("r").map_or(Some(next), column);
            let column = column.filter(|column| (next..MAX_COLUMNS).contains(column));
            let column = column.ok_or_else(|| damaged("has a cell that is out of order"))?;
            let (mut value, mut has_formula, mut is_text) = (String::new(), false, true);
            let mut inline = None;
            while let Some(child) = self.tags.child(&cell)? {
                has_formula |= child.name() == "f";
                match child.name() {
                    "is" => inline = Some(self.tags.string(&child)?),
                    name => self.tags.finish(&child, (name == "v").then_some(&mut value))?,
                }
            }
            let value = match (inline, cell.get("t")) {
                (Some(text), _) => text,
                _ if value.is_empty() => value,
                (_, Some("s")) => {
                    strings.get(&value).ok_or_else(|| damaged("names a missing string"))?.into()
                }
                (_, Some("str" | "inlineStr")) => decode(value),
                (_, kind) => {
                    is_text = false;
                    if kind == Some("b") { (value != "0").to_string() } else { value }
                }
            };
            bytes += value.len();
            if bytes > MAX_LINE_BYTES {
                return Err(damaged("has more text than the limit of 4 MiB"));
            }
            if !value.trim().is_empty() {
                row.values.insert(column, value);
                row.not_text.extend((!is_text).then_some(column));
            }
            let style = cell.get("s").and_then(|style| style.parse().ok());
            let span = cell.span.start..self.tags.position();
            row.cells.push(Cell { column, span, style, has_formula });
        }
        self.text_bytes += bytes as u64;
        if self.text_bytes > MAX_TEXT_BYTES {
            return Err(invalid("it has more text than the limit of 2 GiB"));
        }
        Ok(row)
    }
}
