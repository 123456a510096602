//! A workbook of our own: one sheet, with a segment a row.

use super::text_cell;
use crate::Normalized;
use crate::archive::{add, pack};
use crate::table::HEADER;
use std::io::{self, Write};

const MAX_ROWS: usize = 1 << 20;
const SCHEMAS: &str = "http://schemas.openxmlformats.org";

fn row(cells: [&str; 2]) -> io::Result<String> {
    Ok(format!("<row>{}{}</row>\n", text_cell("", "", cells[0])?, text_cell("", "", cells[1])?))
}

/// The rows so far.
#[derive(Default)]
pub struct Workbook(Vec<u8>);

impl crate::Writer for Workbook {
    fn write(&mut self, result: &Normalized, _: &mut dyn Write) -> io::Result<()> {
        self.0.write_all(row([&result.text, &result.normalized])?.as_bytes())
    }

    fn finish(&mut self, output: &mut dyn Write) -> io::Result<()> {
        write_workbook(&self.0, output)
    }
}

fn write_workbook(rows: &[u8], output: &mut dyn Write) -> io::Result<()> {
    let rows = row(HEADER)? + &String::from_utf8_lossy(rows);
    if rows.matches("<row>").count() > MAX_ROWS {
        return Err(io::Error::other("more than the 1,048,576 rows of a sheet; use --to csv"));
    }
    let main = format!("{SCHEMAS}/spreadsheetml/2006/main");
    let relations = format!("{SCHEMAS}/officeDocument/2006/relationships");
    let relation = |kind: &str, target: &str| {
        format!(
            r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships"><Relationship Id="rId1" Type="{relations}/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let kind = "application/vnd.openxmlformats";
    let types = format!(
        r#"<Types xmlns="{SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="{kind}-package.relationships+xml"/>
<Override PartName="/xl/workbook.xml" ContentType="{kind}-officedocument.spreadsheetml.sheet.main+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{kind}-officedocument.spreadsheetml.worksheet+xml"/>
</Types>"#
    );
    let workbook = format!(
        r#"<workbook xmlns="{main}" xmlns:r="{relations}"><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>"#
    );
    let sheet = format!(
        r#"<worksheet xmlns="{main}"><cols><col min="1" max="2" width="70" customWidth="1"/></cols><sheetData>{rows}</sheetData></worksheet>"#
    );
    let parts = [
        ("[Content_Types].xml", types),
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", workbook),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        ("xl/worksheets/sheet1.xml", sheet),
    ];
    pack(output, |writer| {
        parts.iter().try_for_each(|(entry, content)| add(writer, entry, content.as_bytes()))
    })
}
