use crate::{file, options};
use normwerk_formats::{Format, Input, Purpose};
use std::io::{BufReader, Cursor, Read, Write};

/// The format's name or the error, for bytes that come one at a time.
fn told(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let mut input = Input::new(name, BufReader::with_capacity(1, bytes.as_ref()));
    let told = input.recognize(&options(&[]));
    let mut rest = Vec::new();
    input.bytes.read_to_end(&mut rest).unwrap();
    assert!(rest == bytes.as_ref());
    told.map_or_else(|error| error.to_string(), |format| format.to_string())
}

fn zip(entries: &[&str]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for entry in entries {
        zip.start_file(*entry, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(b"so").unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn unmistakable_content_decides() {
    let chat = file("chat-names.txt");
    for (format, text) in [
        ("whatsapp", chat.clone()),
        ("whatsapp", format!("Chat mit Reto\nExport vom 1. Mai\n\n{chat}")),
        ("whatsapp", chat.repeat(400)),
        ("notam", file("headings.txt")),
        ("notam", file("mixed-kinds.txt")),
        ("telegram", file("telegram.json")),
        ("telegram", file("telegram.json").replace(['\n', ' '], "")),
        ("elan", file("tiny.eaf")),
        ("exmaralda", "<!-- so -->\n<basic-transcription>".into()),
        ("webanno", "#FORMAT=WebAnno TSV 3.3\n".into()),
        ("jsonl", file("cut-emoji.jsonl")),
        ("jsonl", format!("{{\"text\":\"{}\"}}", "so ".repeat(30_000))),
    ] {
        let utf16 =
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        for name in ["-", "a.txt", "a.json", "a.log"] {
            assert_eq!(told(name, &text), format);
        }
        assert_eq!(told("a.txt", utf16), format);
        assert_eq!(told("a.txt", format!("\u{feff}\r{}", text.replace('\n', "\r"))), format);
    }
    assert_eq!(told("a.zip", zip(&["[Content_Types].xml", "xl/workbook.xml"])), "xlsx");
    assert_eq!(told("-", zip(&["_rels/.rels", "book/main.xml"])), "xlsx");
    assert_eq!(told("a.xlsx", zip(&["_chat.txt"])), "whatsapp");
    assert_eq!(told("-", zip(&["IMG-1.jpg", "_chat.txt"])), "whatsapp");
}

#[test]
fn a_table_keeps_its_format_whatever_its_cells_hold() {
    let (chat, briefing) = (file("chat-old-ios.txt"), file("headings.txt"));
    assert_eq!(told("a.csv", format!("text\n{chat}")), "csv");
    assert_eq!(told("a.csv", format!("id,text\n1,\"{briefing}\"\n")), "csv");
    assert_eq!(told("a.tsv", chat.replace('\n', "\tso\n")), "pairs");
    assert_eq!(told("a.tsv", "<b>\t<b>\nhüt\theute\n</b>\t</b>\n"), "pairs");
    assert_eq!(told("a.txt", serde_json::json!({"text": briefing}).to_string()), "jsonl");
    let pairs = chat.replace('\n', "\tso\n");
    let gold = options(&[]).for_purpose(Purpose::Gold);
    assert_eq!(Input::new("-", pairs.as_bytes()).recognize(&gold).unwrap(), Format::PAIRS);
}

#[test]
fn ordinary_text_stays_text() {
    let prose = "mer gönd hüt go ässe\n".repeat(60);
    for text in [
        "",
        "<3 du",
        "[lacht] so",
        "{ so }",
        "{}",
        "[1]",
        "<s> hüt </s>",
        "<s>hüt</s>\n<s>so</s>",
        "<lacht> <hustet> ja",
        "<ironie>super</ironie>",
        "29.01.18 hüt",
        "12.03.21, 20:15 - znacht",
        "E) das isch falsch",
        "1\n2\n",
        "--- so ---",
        "#hüt so",
        "a\0b",
        "[\"so\" seit er]",
        "PK isch tüür",
        &format!("{prose}{}", file("chat-old-ios.txt")),
        &format!("lueg\n[11.03., 19:02] Anna: so\n{prose}"),
        &format!("{prose}\n{}", file("cyrillic-neighbour.notam")),
    ] {
        assert_eq!(told("a.txt", text), "text", "{text}");
    }
}

#[test]
fn what_no_format_reads_is_refused() {
    for (name, bytes, kind) in [
        ("a.txt", &b"{\n \"messages\": [\n  {\"text\": \"so\"}\n ]\n}"[..], "JSON"),
        ("-", b"{\"name\":\"so\",\"type\":\"private_group\"}", "JSON"),
        ("-", b"[\"so\", \"so\"]", "JSON"),
        ("-", b"<?xml version='1.0'?>\n<!-- so -->\n<segmented-transcription>", "EXMARaLDA"),
        ("a.txt", b"<!doctype html><p>so", "HTML"),
        ("a.txt", b"<smses count=\"1\"><sms body=\"so\"/></smses>", "XML"),
        ("a.tsv", b"#FORMAT=WebAnno TSV 2\n", "WebAnno"),
        ("a.txt", b"{\\rtf1\\ansi so}", "RTF"),
        ("-", b"%PDF-1.7\n", "PDF"),
        ("a.zip", &zip(&["[Content_Types].xml", "word/document.xml"]), "Word"),
        ("a.ods", &zip(&["mimetype"]), "OpenDocument"),
        ("a.csv", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "Excel"),
        ("a.txt", b"\x1f\x8b\x08\0", "compressed"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\r", "binary"),
        ("a.txt", b"s\0o\0 \0s\0o\0", "UTF-16"),
        ("a.txt", b"1\r\n00:00:01,000 --> 00:00:02,000\r\nso", "subtitle"),
        ("-", b"WEBVTT\n", "subtitle"),
        ("-", b"File type = \"ooTextFile\"\n", "TextGrid"),
        ("a.YML", b"a: so", "YAML"),
        ("a.toml", b"a = 1", "configuration"),
        ("a.py", b"so = 1", "source code"),
    ] {
        let error = told(name, bytes);
        assert!(error.contains(kind) && error.contains("`from = text`"), "{kind}: {error}");
        assert_eq!(
            Input::new(name, bytes).recognize(&options(&[("from", "text")])).unwrap(),
            Format::TEXT
        );
    }
}
