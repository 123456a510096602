use super::*;

const CLEAN: &str = "hüt\theute\nhani\thabe ich\nziit\tZeit\n";

#[test]
fn ids_and_speakers_are_never_normalized() {
    let others = [
        "1\thüt\n2\tso\n",
        "m01\thüt hani\nm02\tso\n",
        "Nr\tWort\tForm\n1\thüt\theute\n2\tziit\tZeit\n",
        "wer\twas\nAnna\thüt hani kei ziit\nBeat\tmer händ scho gässe\n",
        "2018-01-29 23:33\thüt\n2018-01-29 23:34\tso\n",
        "#Text=hüt so\n1-1\t0-3\thüt\n1-2\t4-6\tso\n",
    ];
    for table in [file("table.tsv")].into_iter().chain(others.map(Vec::from)) {
        refuses("pairs", table, "choose it with the option `source_column`");
    }
    let output = text("pairs source_column=Antwort", file("table.tsv"));
    assert!(output.starts_with("id\tAntwort\tnormalized\n1\thüt hani kei ziit\tHÜT "), "{output}");
    assert_eq!(text("pairs source_column=2 no_header", "1\thüt\n"), "1\thüt\tHÜT\n");
    refuses("pairs", "hüt;heute\n", "from = csv");
}

#[test]
fn a_header_with_other_columns_is_followed() {
    assert_eq!(
        text("pairs", "id\ttext\n1\thüt\n2\t\n"),
        "id\ttext\tnormalized\n1\thüt\tHÜT\n2\t\n"
    );
    assert_eq!(text("pairs", "token\tpos\nhüt\tADV\n"), "token\tpos\tnormalized\nhüt\tADV\tHÜT\n");
    let table = "My corpus\nid\tTarget\tSource\n1\theute\thüt\n";
    assert_eq!(units(&gold("pairs", table)), [("hüt", "heute")]);
    let output = text("pairs target_column=neu", "text\tneu\tid\nhüt\t\t1\n");
    assert_eq!(output, "text\tneu\tid\nhüt\tHÜT\t1\n");
}

#[test]
fn pairs_that_look_like_a_header_stay_pairs() {
    for first in ["text\tText", "txt\ttext", "word\tWort", "2\tzwei", "\"\t\"", ",\t,"] {
        let segments = gold("pairs", format!("{first}\n{CLEAN}"));
        assert_eq!(units(&segments)[0], first.split_once('\t').unwrap());
    }
    assert_eq!(gold("pairs", format!("My corpus\t\n{CLEAN}")), gold("pairs", CLEAN));
}

#[test]
fn sentence_pairs_give_the_segments_of_csv() {
    for rows in [
        "hüt hani kei ziit\theute habe ich keine Zeit\n",
        "ok\tok\nja\tja\nmer händ scho gässe\twir haben schon gegessen\nguet so gäll\tgut so gell\n",
        "hüt hani\theute habe ich\n\nkei ziit\tkeine Zeit\n\nscho gässe\tschon gegessen\n",
        "das isch schön\tdas ist schön\r\nno nöd fertig\t\r\nau das nöd\r\n",
        "\"er seit \"\"hoi\"\", gäll\"\t\"er sagt \"\"hallo\"\", gell\"\n",
        "\"hüt hani\nkei ziit\"\t\"heute habe ich\nkeine Zeit\"\nso isch es\tso ist es\n",
    ] {
        let table = format!("source\ttarget\n{rows}");
        let expected = read("csv", Purpose::Gold, &table);
        assert_eq!(read("pairs", Purpose::Gold, rows), expected);
        assert_eq!(read("pairs", Purpose::Gold, &table), expected);
    }
    let segments = gold("pairs", format!("z mitts i\tmitten in\n{CLEAN}"));
    assert_eq!(units(&segments)[0], ("z mitts i", "mitten in"));
}

#[test]
fn unfinished_segments_are_left_out_with_a_count() {
    let open = "mer\t\nhänd\t\nscho\t\ngässe\t\n";
    for (file, clean, count) in [
        (format!("{CLEAN}\n{open}\n{open}"), CLEAN.to_string(), 2),
        (format!("{open}\n{CLEAN}\nso\t\n\nja\t\n"), CLEAN.into(), 2),
        (format!("{CLEAN}{open}"), CLEAN.into(), 1),
        (CLEAN.repeat(5000) + &open.repeat(5000), CLEAN.repeat(5000), 1),
        (format!("{CLEAN}{open}{open}{CLEAN}"), format!("{CLEAN}\n{CLEAN}"), 1),
    ] {
        let (segments, warnings) = read("pairs", Purpose::Gold, file);
        assert_eq!(segments, gold("pairs", clean));
        assert!(warnings.ends_with(&format!("lack of a target: {count}")), "{warnings}");
    }
    let (_, warnings) = read("pairs", Purpose::Gold, "hüt\theute\nich\t\n".repeat(20));
    assert!(warnings.contains("20 units have an empty target"), "{warnings}");
}

#[test]
fn drops_and_merges_stay() {
    let file = "äh\t\nhüt\theute\näh\t\n\nl\tliebes\ni\t\ne\t\nb\t\ne\t\ns\n";
    let (segments, warnings) = read("pairs", Purpose::Gold, file);
    assert_eq!((units(&segments).len(), &*warnings), (9, ""));
}

#[test]
fn each_override_is_a_unit() {
    let file = "äh\t\n\nuf all fäll\tauf alle Fälle\nso oder so gaht das nöd\tnein\n";
    let (segments, _) = read("pairs", Purpose::Overrides, file);
    let expected =
        [("äh", ""), ("uf all fäll", "auf alle Fälle"), ("so oder so gaht das nöd", "nein")];
    assert_eq!(units(&segments), expected);
}

#[test]
fn a_spreadsheets_quotes_are_no_text() {
    let clean = "hüt\theute\n\"\t\"\ngäll,\tnicht wahr,\nziit\tZeit\n";
    assert_eq!(gold("pairs", file("excel-quotes.tsv")), gold("pairs", clean));
    for (quoted, last) in [
        ("\"hüt\"\t\"heute\"\n".to_string(), ("hüt", "heute")),
        ("\"source\"\t\"target\"\r\n\"so\"\t\"so\"\r\n".into(), ("so", "so")),
        (format!("{CLEAN}\";)\"\t\";)\"\n"), (";)", ";)")),
        (format!("{CLEAN}zoll\t\"5\"\"\"\n"), ("zoll", "5\"")),
        (CLEAN.repeat(4000) + "\",\"\t\",\"\n", (",", ",")),
        // A bare quote shows that the others are text, as do quotes that nothing calls for.
        ("\"\t\"\n\"\"\"\"\t\"\"\"\"\n".into(), ("\"\"\"\"", "\"\"\"\"")),
        (format!("{CLEAN}\"-\"\t\"-\"\n"), ("\"-\"", "\"-\"")),
    ] {
        assert_eq!(units(&gold("pairs", quoted)).pop(), Some(last));
    }
    assert!(text("pairs", file("excel-quotes.tsv")).contains("\n\"\"\"\"\t\"\"\"\"\t\"\"\"\"\n"));
}
