use super::*;
use std::io::{Cursor, Read, Write};

pub type Entries = Vec<(String, String)>;

pub const SHEET: &str = "xl/worksheets/sheet1.xml";
const TABLE: &str = "xl/tables/table1.xml";

pub fn unzip(file: &[u8]) -> Entries {
    let mut zip = zip::ZipArchive::new(Cursor::new(file)).unwrap();
    let entries = (0..zip.len()).map(|at| {
        let (mut entry, mut text) = (zip.by_index(at).unwrap(), String::new());
        entry.read_to_string(&mut text).unwrap();
        (entry.name().unwrap().to_string(), text)
    });
    entries.collect()
}

pub fn zip(entries: &Entries) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A workbook with some text replaced in the names and contents of its entries.
fn changed(name: &str, changes: &[(&str, &str)]) -> Vec<u8> {
    let change =
        |text: String| changes.iter().fold(text, |text, (old, new)| text.replace(old, new));
    zip(&unzip(&file(name)).into_iter().map(|(name, text)| (change(name), change(text))).collect())
}

#[track_caller]
fn holds(workbook: &[u8], entry: &str, pieces: &[&str]) {
    let entries = unzip(&normalize("xlsx", workbook).unwrap());
    let (_, text) = entries.iter().find(|found| found.0 == entry).unwrap();
    pieces.iter().for_each(|piece| assert!(text.contains(piece), "{piece} in {text}"));
}

/// Puts a number into row 3.
fn neighbour(cell: &str) -> (&'static str, String) {
    ("</row></sheetData>", format!("<c r=\"{cell}\"><v>1</v></c></row></sheetData>"))
}

#[test]
fn a_table_grows() {
    let column = r#"name="text"/><tableColumn id="3" name="normalized"/></tableColumns>"#;
    let grown = [r#"ref="A1:C3" totals"#, r#"<autoFilter ref="A1:C3""#, r#"count="3""#, column];
    holds(&file("table.xlsx"), TABLE, &grown);
    let (end, apart) = neighbour("E3");
    holds(&changed("table.xlsx", &[(end, &apart)]), TABLE, &grown);
    refuses("xlsx", changed("table.xlsx", &[(end, &neighbour("C3").1)]), "`Table1` has no room");

    let totals = changed("table.xlsx", &[(r#"totalsRowShown="0""#, r#"totalsRowCount="1""#)]);
    assert_eq!(read("xlsx", Purpose::Normalize, totals).0.len(), 1);
    let output = normalize("xlsx target_column=a&\"b", file("table.xlsx")).unwrap();
    assert!(unzip(&output).iter().any(|entry| entry.1.contains(r#"name="a&amp;&quot;b""#)));
    let output = normalize("xlsx", file("table.xlsx")).unwrap();
    assert_eq!(unzip(&normalize("xlsx overwrite", &output).unwrap()), unzip(&output));
}

#[test]
fn a_filter_grows_and_the_column_is_visible() {
    let columns = r#"<col min="3" max="3" width="30" customWidth="1"/><col min="4" max="16384" width="0" hidden="1""#;
    holds(&file("filter.xlsx"), SHEET, &[r#"<autoFilter ref="A1:C3""#, columns]);
    holds(&file("filter.xlsx"), "xl/workbook.xml", &["Sheet1!$A$1:$C$3<"]);
    for (cell, filter) in
        [("C3", r#"<autoFilter ref="A1:D3""#), ("E3", r#"<autoFilter ref="A1:C3""#)]
    {
        let (end, new) = neighbour(cell);
        holds(&changed("filter.xlsx", &[(end, &new)]), SHEET, &[filter]);
    }
}

#[test]
fn no_form_is_hidden_in_a_merged_cell() {
    holds(&file("merged.xlsx"), SHEET, &[r#"<c r="D1""#, r#"<c r="D2""#]);
    for (merged, cell) in [("B1:E1", "F2"), ("C2:C3", "D3"), ("A2:A3", "C2"), ("B3:Z3", "AA3")] {
        holds(&changed("merged.xlsx", &[("B2:C2", merged)]), SHEET, &[&format!("<c r=\"{cell}\"")]);
    }
    refuses("xlsx target_column=3", file("merged.xlsx"), "line 2: a merged cell");
}

#[test]
fn cells_that_are_not_text_are_left_out() {
    let lines = |settings| {
        let file = file("typed-cells.xlsx");
        let pieces = pieces(&options(settings), &file).unwrap();
        segments(pieces).map(|segment| segment.unwrap().line).collect::<Vec<_>>()
    };
    assert_eq!(lines("xlsx"), [2, 3, 9]);
    assert_eq!(lines("xlsx token_rows"), [2]);
}

#[test]
fn parts_are_found_by_their_relationships() {
    let expected = gold("xlsx", normalize("xlsx", file("table.xlsx")).unwrap());
    assert_eq!(expected.len(), 2);
    for change in [
        ("workbook.xml", "main.xml"),
        ("xl/", "book/parts/"),
        ("sharedStrings.xml", "strings.xml"),
        ("Target=\"xl/workbook", "Target=\"/XL/Workbook"),
        ("Target=\"worksheets", "Target=\"../xl/./worksheets"),
        ("<?xml ", "\u{feff}<?xml "),
    ] {
        let output = normalize("xlsx", changed("table.xlsx", &[change])).unwrap();
        assert_eq!(gold("xlsx", output), expected, "{change:?}");
    }
}

#[test]
fn a_new_workbook_holds_text_and_no_time_of_day() {
    let texts = ["=1+1", "007", " a\r\nb ", "_x0041_", "<&>\u{1}\u{ffff}"];
    let (mut writer, mut file) = (Format::XLSX.writer(Default::default()).unwrap(), Vec::new());
    writer.start(&mut file).unwrap();
    for text in texts {
        writer.write(&Segment::default(), &result(&Segment::raw(text, 1)), &mut file).unwrap();
    }
    writer.finish(&mut file).unwrap();
    let (segments, _) = read("xlsx overwrite", Purpose::Normalize, &file);
    assert_eq!(segments.iter().map(|segment| &segment.text).collect::<Vec<_>>(), texts);
    assert!(unzip(&file).iter().any(|entry| entry.1.contains(">2000-01-01T00:00:00Z<")));
}

#[test]
fn a_row_past_the_limit_is_refused() {
    let long = format!("<!--{}--></row></sheetData>", " ".repeat(16 << 20));
    refuses("xlsx", changed("table.xlsx", &[("</row></sheetData>", &long)]), "limit of 16 MiB");
}
