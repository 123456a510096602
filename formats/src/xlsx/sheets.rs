//! Choosing a workbook's sheet, and reading its values.

use crate::ReadOptions;
use crate::archive::Archive;
use crate::columns::{Cells, Start, TOP_ROWS};
use crate::input::MAX_DOCUMENT_BYTES;
use crate::spelling::fold;
use crate::xml::Document;
use crate::{Error, Result};
use calamine::{DataRef, DataType, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use std::collections::BTreeMap;
use std::io::{Read, Seek};

const WORKBOOK: &str = "xl/workbook.xml";
const RELATIONS: &str = "xl/_rels/workbook.xml.rels";

pub struct Sheet {
    pub name: String,
    /// The rows that hold something, by their number from 1.
    pub rows: BTreeMap<usize, Cells>,
}

impl Sheet {
    /// The sheet that the options name, or else the first that has the source column.
    pub fn choose(archive: &mut Archive, options: &ReadOptions) -> Result<Self> {
        archive.check_size(&archive.entries())?;
        let fail = |problem: String| Error::input(&archive.name, None, problem);
        let damaged = |cause: XlsxError| fail(format!("not a readable .xlsx workbook: {cause}"));
        let mut workbook = Xlsx::new(archive.bytes()?).map_err(damaged)?;
        let mut all = workbook.sheets_metadata().to_vec();
        all.retain(|sheet| sheet.typ == SheetType::WorkSheet);
        let wanted = all.iter().filter(|sheet| match &options.table.sheet {
            Some(name) => fold(name) == fold(&sheet.name),
            None => sheet.visible == SheetVisible::Visible,
        });
        let mut tables = Vec::new();
        for sheet in wanted {
            let top = Self::read(&mut workbook, &sheet.name, TOP_ROWS).map_err(damaged)?;
            tables.extend(top.start(options).map(|start| (start.by_name, top.name)));
        }
        if tables.iter().any(|table| table.0) {
            tables.retain(|table| table.0);
        }
        let Some((_, name)) = tables.first() else {
            let names: Vec<&str> = all.iter().map(|sheet| sheet.name.as_str()).collect();
            let which = options.table.sheet.as_ref().map(|name| format!(" `{name}`"));
            let (which, names) = (which.unwrap_or_default(), names.join(", "));
            return Err(fail(format!("it has no sheet{which} with a table (sheets: {names})")));
        };
        if tables.len() > 1 {
            let message = format!("only the sheet `{name}` is read; choose another with --sheet");
            options.warn(&archive.name, None, message);
        }
        Self::read(&mut workbook, name, usize::MAX).map_err(damaged)
    }

    fn read(
        workbook: &mut Xlsx<impl Read + Seek>,
        name: &str,
        most_rows: usize,
    ) -> Result<Self, XlsxError> {
        let (mut rows, mut bytes) = (BTreeMap::<usize, Cells>::new(), 0);
        let mut cells = workbook.worksheet_cells_reader(name)?;
        while rows.len() <= most_rows
            && let Some(cell) = cells.next_cell()?
        {
            let (row, column) = cell.get_position();
            let text = match cell.get_value() {
                DataRef::Bool(value) => value.to_string(),
                DataRef::DateTime(value) => value.as_f64().to_string(),
                value => value.as_string().unwrap_or_default(),
            };
            // Many cells may share one long text.
            bytes += text.len();
            if bytes > MAX_DOCUMENT_BYTES {
                return Err(XlsxError::Unexpected("more text than the limit of 256 MiB"));
            }
            if !text.trim().is_empty() {
                rows.entry(row as usize + 1).or_default().insert(column as usize, text);
            }
        }
        Ok(Self { name: name.into(), rows })
    }

    pub fn start(&self, options: &ReadOptions) -> Option<Start> {
        options.table.start(&self.rows.values().take(TOP_ROWS).collect::<Vec<_>>())
    }

    /// The archive's entry that holds the sheet.
    pub fn entry(&self, archive: &mut Archive) -> Result<String> {
        // Of the elements in a part, the one with the given attribute has the wanted one.
        let mut look_up = |part: &str, (key, value): (&str, &str), wanted: &str| {
            let text = archive.entry(part)?.text(None)?;
            let (document, root) = Document::parse(&archive.name, &text)?;
            for element in root.child("sheets").unwrap_or(&root).elements() {
                if document.value(element, key)?.is_some_and(|found| found == value)
                    && let Some(found) = document.value(element, wanted)?
                {
                    return Ok(found.into_owned());
                }
            }
            Err(Error::input(&archive.name, None, format!("{part} lacks `{value}`")))
        };
        let id = look_up(WORKBOOK, ("name", &self.name), "id")?;
        let target = look_up(RELATIONS, ("Id", &id), "Target")?;
        Ok(target.strip_prefix('/').map_or(format!("xl/{target}"), String::from))
    }
}
