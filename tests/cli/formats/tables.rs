//! CSV and workbooks.

use super::{NORMALIZE, PAIRS, folder, holds_gold, normalize, refuses, unzip, warnings, zip};

#[test]
fn a_row_keeps_its_bytes_and_gets_a_cell() {
    for (input, output) in [
        ("text\nhüt\n", "text,normalized\nhüt,heute\n"),
        ("text\nhüt, wii\ngib", "text\tnormalized\nhüt, wii\t\"heute, Wein\"\ngib\tgib"),
        (
            "Text,id\n\"hüt\n\"\"so\"\"\",007\n",
            "Text,id,normalized\n\"hüt\n\"\"so\"\"\",007,\"heute\n\"\"so\"\"\"\n",
        ),
        (
            "\u{feff}Chats, 2018;\r\n\r\nid; TEXT \r\n\"1\";hüt, wii\r\n;\r\n",
            "\u{feff}Chats, 2018;\r\n\r\nid; TEXT ;normalized\r\n\"1\";hüt, wii;\"heute, Wein\"\r\n;;\r\n",
        ),
        ("sep=:\ntext:id\nhüt\n", "sep=:\ntext:id:normalized\nhüt::heute\n"),
        ("normalized\ttext\n\thüt\n", "normalized\ttext\nheute\thüt\n"),
    ] {
        assert_eq!(normalize("--from csv", input), output);
    }
}

#[test]
fn columns_are_chosen_by_name_or_number() {
    let input = "a;b\nwii;hüt\n";
    refuses("--from csv", input, "(columns: 1 `a`, 2 `b`); choose it with --source-column");
    refuses("--from csv --source-column c", input, "no column `c`");
    refuses("--from csv", "text;source\na;b\n", "several columns fit");
    let output = normalize("--from csv --source-column B --target-column neu", input);
    assert_eq!(output, "a;b;neu\nwii;hüt;heute\n");
    let by_number = "--from csv --source-column 2";
    assert_eq!(normalize(by_number, input), "a;b;normalized\nwii;hüt;heute\n");
    assert!(
        warnings(&folder(), &format!("{NORMALIZE} {by_number}"), input).contains("--no-header")
    );
    assert_eq!(normalize("--from csv --no-header", input), "a;b;a\nwii;hüt;Wein\n");
    refuses(&format!("{by_number} --target-column 1"), input, "line 2: it already has a form");
    let output = normalize(&format!("{by_number} --target-column 1 --overwrite"), input);
    assert_eq!(output, "a;b\nheute;hüt\n");
}

#[test]
fn only_limits_a_table_to_some_rows() {
    let input = "lang,text\nGSW,hüt\nde,hüt\nbar,wii\n";
    let output = normalize("--from csv --only lang=gsw --only 1=bar", input);
    assert_eq!(output, "lang,text,normalized\nGSW,hüt,heute\nde,hüt,\nbar,wii,Wein\n");
    refuses("--from csv --only lang=fr", input, "no row");
    refuses("--only lang=gsw", input, "no rows to choose; try --from csv");
}

#[test]
fn rows_that_are_tokens_have_context() {
    let input = "token\nmer\nhänd\nkei\nziit\n\ngib\nmer\nwii\n";
    let output = folder().run("normalize -m m.model --from csv --token-rows", input);
    assert!(output.contains("mer,wir\nhänd") && output.contains("gib\nmer,mir"), "{output}");
}

#[test]
fn broken_rows_are_refused() {
    refuses("--from csv", "id,text\n1,\"hüt\n2,so\n", "line 2: a quote opens");
    refuses("--from csv", "id,text\n1,\"hüt\n2,so \"ja\n", "line 2: a quote opens");
    refuses("--from csv", "id,text\n1,so\n2,hüt, so\n", "line 3: more cells");
}

#[test]
fn our_cells_are_no_formulas() {
    let output = normalize("--to csv", "=) hüt\n-.-\n@a\n+1\n");
    assert_eq!(output, "\u{feff}text,normalized\n'=) hüt,'=) heute\n'-.-,'-.-\n'@a,'@a\n'+1,'+1\n");
    assert_eq!(normalize("--from csv --to text", &output), "=) heute\n-.-\n@a\n+1\n");
}

#[test]
fn tables_hold_gold_forms() {
    let folder = folder();
    folder.write("a.csv", "Dialekt;Standard\nhüt hani ziit;heute habe ich Zeit\nwii;\ngib;gib\n");
    holds_gold(&folder, "a.csv", PAIRS);
    assert!(warnings(&folder, "inspect a.csv", "").contains("lack of a target: 1"));
    for format in ["csv", "xlsx"] {
        folder.run(&format!("{NORMALIZE} --to {format} -o b.{format}"), "hüt hani ziit\ngib\n");
        holds_gold(&folder, &format!("b.{format}"), PAIRS);
    }
}

#[test]
fn a_sheet_changes_only_by_our_cells() {
    let sheet = |last: &str, [header, first, second]: [&str; 3]| {
        format!(
            r#"<worksheet><dimension ref="A1:{last}5"/><sheetData>
<row r="1"><c r="A1" t="inlineStr"><is><t>Title</t></is></c></row>
<row r="3"><c r="A3" t="s"><v>0</v></c><c r="B3" t="inlineStr"><is><t>n</t></is></c>{header}</row>
<row r="4"><c r="A4" t="s"><v>1</v></c><c r="B4"><f>1+1</f></c>{first}<c r="E4" s="1"/></row>
<row r="5"><c r="A5"><v>7</v></c>{second}</row></sheetData></worksheet>"#
        )
    };
    let cell = |place: &str, text: &str| {
        format!(r#"<c {place} t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>"#)
    };
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let relations = |links: &[(&str, &str, &str)]| {
        let link = |(id, what, to): &(&str, &str, &str)| {
            format!(r#"<Relationship Id="{id}" Type="{kind}/{what}" Target="{to}"/>"#)
        };
        format!("<Relationships>{}</Relationships>", links.iter().map(link).collect::<String>())
    };
    let sheets = r#"<sheet name="Notes" r:id="a"/><sheet name="A &amp; B" r:id="b"/>"#;
    let notes = "<worksheet><sheetData><row><c><v>1</v></c></row></sheetData></worksheet>";
    let strings = "<sst><si><t>text</t></si><si><r><t>=) hü</t></r><r><t>t</t></r></si></sst>";
    let folder = folder();
    let workbook = zip(&[
        ("_rels/.rels", &relations(&[("a", "officeDocument", "xl/workbook.xml")])),
        (
            "xl/workbook.xml",
            &format!(r#"<workbook xmlns:r="{kind}"><sheets>{sheets}</sheets></workbook>"#),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            &relations(&[
                ("a", "worksheet", "worksheets/2.xml"),
                ("b", "worksheet", "/xl/worksheets/1.xml"),
            ]),
        ),
        ("xl/sharedStrings.xml", strings),
        ("xl/worksheets/2.xml", notes),
        ("xl/worksheets/1.xml", &sheet("B", ["", r#"<c r="C4" s="2"/>"#, ""])),
    ]);
    folder.write("a.xlsx", workbook);
    folder.run(&format!("{NORMALIZE} a.xlsx -o b.xlsx"), "");
    let cells =
        [cell(r#"r="C3""#, "normalized"), cell(r#"r="C4" s="2""#, "=) heute"), String::new()];
    let expected = sheet("C", cells.each_ref().map(String::as_str));
    assert_eq!(unzip(&folder, "b.xlsx", "xl/worksheets/1.xml"), expected);
    assert_eq!(unzip(&folder, "b.xlsx", "xl/worksheets/2.xml"), notes);
    for (arguments, message) in [
        ("b.xlsx", "line 4: it already has a form in column 3"),
        ("a.xlsx --target-column n --overwrite", "holds a formula"),
        ("a.xlsx --sheet x", "(sheets: Notes, A & B)"),
        ("m.model --from xlsx", "not an .xlsx workbook"),
    ] {
        let error = folder.fail(&format!("{NORMALIZE} {arguments} -o c.xlsx"), "");
        assert!(error.contains(message), "{error}");
        assert!(!folder.path("c.xlsx").exists());
    }
}
