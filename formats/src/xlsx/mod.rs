//! Excel workbooks. Our cells are put into a sheet's XML, so that formats, formulas, pictures and
//! the other sheets stay as they are.

mod plain;
mod sheets;

use crate::archive::{Archive, is_archive};
use crate::columns::{Cells, TOP_ROWS};
use crate::parts::{Cutter, Fill, Part};
use crate::table::{Row, Table};
use crate::xml::{self, Document, Element};
use crate::{About, Definition, Writer};
use crate::{Error, Result};
use crate::{Input, Pieces, ReadOptions};
use sheets::Sheet;
use std::io;
use std::ops::Range;

/// Excel's limits.
const MAX_COLUMNS: usize = 16_384;
const MAX_CELL: usize = 32_767;

pub(crate) struct Xlsx;

impl Definition for Xlsx {
    fn about(&self) -> About {
        About {
            name: "xlsx",
            description: "An Excel workbook",
            extensions: &["xlsx", "xlsm", "xls", "ods"],
            has_forms: true,
            has_columns: true,
            is_table: true,
            joint: None,
        }
    }

    fn read<'a>(&self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        read(input, options)
    }

    fn writer(&self) -> Option<Box<dyn Writer>> {
        Some(Box::new(plain::Workbook::default()))
    }
}

fn read(mut input: Input, options: &ReadOptions) -> Result<Pieces<'static>> {
    if !is_archive(&mut input)? {
        let problem = "not an .xlsx workbook, or one with a password; save it as a plain .xlsx";
        return Err(Error::input(input.name, None, problem));
    }
    let mut archive = Archive::open(input)?;
    let sheet = Sheet::choose(&mut archive, options)?;
    let entry = sheet.entry(&mut archive)?;
    let text = archive.entry(&entry)?.text(None)?;
    let name = format!("{}, sheet `{}`", archive.name, sheet.name);
    let pieces = cut(&name, &text, &sheet, options)?;
    archive.repack(entry, pieces)
}

/// The letters of a column that is counted from 0.
fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", letters(column / 26 - 1)) }
}

/// The column of a reference such as `B7`.
fn column(reference: &str) -> Option<usize> {
    let letters = reference.bytes().take_while(u8::is_ascii_alphabetic).take(4);
    let digits = letters.map(|letter| usize::from(letter.to_ascii_uppercase() - b'A') + 1);
    digits.fold(0, |number, digit| 26 * number + digit).checked_sub(1)
}

/// A cell that holds text, which no spreadsheet takes for a formula.
fn text_cell(p: &str, attributes: &str, text: &str) -> io::Result<String> {
    if text.encode_utf16().count() > MAX_CELL {
        return Err(io::Error::other("a text is longer than the 32,767 characters of a cell"));
    }
    let coded = text.char_indices().map(|(at, character)| {
        let looks_coded =
            text[at..].starts_with("_x") && text.as_bytes().get(at + 6) == Some(&b'_');
        match looks_coded || character == '\r' || xml::is_forbidden(character) {
            true => format!("_x{:04X}_", u32::from(character)),
            false => character.into(),
        }
    });
    let text = xml::escape(&coded.collect::<String>());
    Ok(format!(
        "<{p}c{attributes} t=\"inlineStr\"><{p}is><{p}t xml:space=\"preserve\">{text}</{p}t></{p}is></{p}c>"
    ))
}

/// The cells of a row with their columns. One without a reference follows the one before.
fn cells<'e>(
    document: &'e Document,
    row: &'e Element,
) -> impl Iterator<Item = (usize, &'e Element<'e>)> {
    row.elements().filter(|cell| cell.name() == "c").scan(0, |next, cell| {
        let given = document.attribute(cell, "r").and_then(|span| column(&document.text[span]));
        *next = given.unwrap_or(*next) + 1;
        Some((*next - 1, cell))
    })
}

/// Where the cell of a row and column goes, and its writer. None if a formula stands there.
fn place(
    document: &Document,
    (number, row): (usize, &Element),
    column: usize,
) -> Option<(Range<usize>, Fill)> {
    let mut attributes = format!(" r=\"{}{number}\"", letters(column));
    let before = cells(document, row).take_while(|cell| cell.0 < column).last();
    let end = before.map_or(row.open.end, |cell| cell.1.close.end);
    let mut span = end..end;
    if let Some((_, old)) = cells(document, row).find(|cell| cell.0 == column) {
        if old.child("f").is_some() {
            return None;
        }
        let style = document.attribute(old, "s").map(|span| document.text[span].parse::<u32>());
        attributes.extend(style.and_then(Result::ok).map(|style| format!(" s=\"{style}\"")));
        span = old.span();
    }
    let prefix = row.prefix().to_string();
    Some((span, Box::new(move |text| text_cell(&prefix, &attributes, text))))
}

fn cut(name: &str, text: &str, sheet: &Sheet, options: &ReadOptions) -> Result<Pieces<'static>> {
    let (document, root) = Document::parse(name, text)?;
    let data = root.child("sheetData");
    let rows = || data.into_iter().flat_map(Element::elements);
    let used = rows().flat_map(|row| cells(&document, row));
    let used = used.filter(|(_, cell)| cell.elements().next().is_some());
    let free = used.map(|(column, _)| column + 1).max().unwrap_or(0);
    let start = sheet.start(options).ok_or(Error::input(name, None, "the sheet is empty"))?;
    let (&number, first) = sheet.rows.iter().take(TOP_ROWS).nth(start.row).expect("a top row");
    let mut table = Table::new(name, (number, first), start, free, options)?;
    if table.target >= MAX_COLUMNS {
        return Err(table.error(number, "no column is free; choose one with --target-column"));
    }

    let mut cutter = Cutter::new(text);
    let dimension = root.child("dimension").and_then(|all| document.attribute(all, "ref"));
    if let Some(span) = dimension.filter(|span| data.is_some_and(|data| span.end < data.open.start))
    {
        let corner = text[span.clone()].rsplit(':').next().unwrap_or_default();
        if column(corner).is_some_and(|last| last < table.target) {
            let last_row = corner.trim_start_matches(char::is_alphabetic);
            cutter.replace(span, Part::Break(format!("A1:{}{last_row}", letters(table.target))));
        }
    }
    let (mut number, none) = (0, Cells::new());
    for row in rows() {
        let given = document.attribute(row, "r").and_then(|span| text[span].parse::<u32>().ok());
        let next = number + 1;
        number = given.map_or(next, |given| given as usize);
        let kind = table.row(number, sheet.rows.get(&number).unwrap_or(&none))?;
        if number != next || matches!(kind, Row::Title | Row::Passed) {
            cutter.end_segment();
        }
        let place = || {
            place(&document, (number, row), table.target)
                .ok_or_else(|| table.error(number, "the target cell holds a formula"))
        };
        match kind {
            Row::Title | Row::Passed => {}
            Row::Header(header) => {
                let (span, fill) = place()?;
                cutter.replace(span, Part::Break(fill(&header).map_err(Error::io(name))?));
            }
            Row::Taken { source, gold } => {
                let (span, fill) = match gold {
                    // Gold forms are only read, so they may come from formulas.
                    Some(_) => {
                        (row.open.end..row.open.end, Box::new(|_: &str| Ok(String::new())) as Fill)
                    }
                    None => place()?,
                };
                cutter.replace(span, table.part(source, gold, number, fill));
            }
        }
    }
    table.finish()?;
    Ok(cutter.finish())
}
