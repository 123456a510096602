//! A workbook of our own: one sheet, with a segment a row.

use super::check_length;
use crate::Normalized;
use crate::table::HEADER;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Workbook, XlsxError};
use std::io::{self, Seek, Write};

const MAX_ROWS: u32 = 1 << 20;

#[derive(Default)]
pub struct NewWorkbook {
    workbook: Workbook,
    rows: u32,
}

impl NewWorkbook {
    fn add_sheet(&mut self) -> Result<(), XlsxError> {
        // With a fixed time, the same input gives the same bytes.
        let created = ExcelDateTime::from_ymd(2000, 1, 1)?;
        self.workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
        self.workbook.add_worksheet_with_constant_memory()?.set_column_range_width(0, 1, 70)?;
        Ok(())
    }

    fn add_row(&mut self, cells: [&str; 2]) -> io::Result<()> {
        if self.rows == MAX_ROWS {
            return Err(io::Error::other("more than the 1,048,576 rows of a sheet; write CSV"));
        }
        let sheet = self.workbook.worksheet_from_index(0).map_err(io::Error::other)?;
        for (column, text) in (0..).zip(cells) {
            check_length(text)?;
            sheet.write_string(self.rows, column, text).map_err(io::Error::other)?;
        }
        self.rows += 1;
        Ok(())
    }
}

impl crate::Writer for NewWorkbook {
    fn start(&mut self, _: &mut dyn Write) -> io::Result<()> {
        self.add_sheet().map_err(io::Error::other)?;
        self.add_row(HEADER)
    }

    fn write(&mut self, result: &Normalized, _: &mut dyn Write) -> io::Result<()> {
        self.add_row([&result.text, &result.normalized])
    }

    fn finish(&mut self, output: &mut dyn Write) -> io::Result<()> {
        let mut file = tempfile::tempfile()?;
        self.workbook.save_to_writer(&mut file).map_err(io::Error::other)?;
        file.rewind()?;
        io::copy(&mut file, output).map(drop)
    }
}
