//! A workbook of our own: one sheet of text.

use super::check_length;
use crate::convert::table::Sheet;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, XlsxError};
use std::io::{self, Seek, Write};

const MAX_ROWS: u32 = 1 << 20;

#[derive(Default)]
pub struct NewWorkbook {
    workbook: Workbook,
    rows: u32,
}

impl NewWorkbook {
    fn add_sheet(&mut self, header: &[String]) -> Result<(), XlsxError> {
        // With a fixed time, the same input gives the same bytes.
        let created = ExcelDateTime::from_ymd(2000, 1, 1)?;
        self.workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
        let sheet = self.workbook.add_worksheet_with_constant_memory()?;
        for (column, name) in (0..).zip(header) {
            let holds_message = column < 2 && header[0] == "text";
            let holds_context = matches!(name.as_str(), "alternatives" | "before" | "after");
            let width = if holds_message {
                70
            } else if holds_context {
                35
            } else {
                18
            };
            sheet.set_column_width(column, width)?;
        }
        Ok(())
    }
}

impl Sheet for NewWorkbook {
    fn add(&mut self, cells: &[String], is_marked: bool, _: &mut dyn Write) -> io::Result<()> {
        match self.rows {
            0 => self.add_sheet(cells).map_err(io::Error::other)?,
            MAX_ROWS => {
                return Err(io::Error::other("more than the 1,048,576 rows of a sheet; write CSV"));
            }
            _ => {}
        }
        let sheet = self.workbook.worksheet_from_index(0).map_err(io::Error::other)?;
        let yellow = is_marked.then(|| Format::new().set_background_color(0xFF_F2_A8));
        for (column, text) in (0..).zip(cells) {
            check_length(text)?;
            let written = match &yellow {
                Some(format) => sheet.write_string_with_format(self.rows, column, text, format),
                None => sheet.write_string(self.rows, column, text),
            };
            written.map_err(io::Error::other)?;
        }
        self.rows += 1;
        Ok(())
    }

    fn finish(&mut self, output: &mut dyn Write) -> io::Result<()> {
        let mut file = tempfile::tempfile()?;
        self.workbook.save_to_writer(&mut file).map_err(io::Error::other)?;
        file.rewind()?;
        io::copy(&mut file, output).map(drop)
    }
}
