use super::*;

#[test]
fn a_header_is_never_guessed_from_a_data_row() {
    let others = [
        "Name,Antwort\nAnna,hüt\nBeat,Dialekt\nCla,so\n",
        "Antwort\nhüt hani\nNachricht\nso\n",
        "1;Mundart\n2;hüt\n3;so\n",
        "Umfrage\n\nwer;was\nAnna;hüt\n\nBeat;Original\n",
        "message,hüt\nmessage,so\ntext,ja\n",
        "daheim;Arbeit\nMundart;Standard\nso;so\n",
        "Mundart\nNr;Antwort\n1;hüt\n2;so\n",
        ",Antwort\nAnna,Mundart\nBeat,so\n",
    ];
    for table in [file("survey.csv"), file("type.csv")].into_iter().chain(others.map(Vec::from)) {
        refuses("csv", table, "choose it with the option `source_column`");
    }
    let output = text("csv source_column=Antwort", file("survey.csv"));
    assert!(output.starts_with("Nr;Antwort;normalized\n1;hüt hani kei ziit;HÜT"), "{output}");
    assert_eq!(read("csv source_column=body", Purpose::Normalize, file("type.csv")).0.len(), 3);
    refuses("csv source_column=Mundart", file("survey.csv"), "no column `Mundart`");
    refuses("csv source_column=2", "1;hüt\n2;so\n", "no_header");
}

#[test]
fn titles_may_stand_above_a_header() {
    for (title, header, row) in [
        ("Chats, 2018;\n\n", "id;text", "1;so"),
        ("Exported:;2018\n", "id;text", "1;so"),
        ("Text\n", "id;text", "1;so"),
        ("Chats\n\n", "text", "so"),
        (";;Chats\n", "id;text;2018", "1;so;5"),
        ("", ";text", "0;so"),
    ] {
        let output = text("csv delimiter=;", format!("{title}{header}\n{row}\n{row}\n"));
        assert_eq!(output, format!("{title}{header};normalized\n{row};SO\n{row};SO\n"));
    }
}

#[test]
fn a_row_keeps_its_bytes() {
    assert_eq!(
        text("csv", "text\nhüt, wii\ngib"),
        "text\tnormalized\nhüt, wii\t\"HÜT, WII\"\ngib\tGIB"
    );
    assert_eq!(text("csv", "sep=:\ntext:id\nhüt\n"), "sep=:\ntext:id:normalized\nhüt::HÜT\n");
    assert_eq!(text("csv source_column=2", "a;b\nwii;hüt\n"), "a;b;normalized\nwii;hüt;HÜT\n");
}

#[test]
fn skipped_token_rows_are_context() {
    let settings = "csv token_rows only=pos=NN";
    let table = "token,pos\nkei,ART\nziit,NN\nmeh,ADV\n\nhuus,NN\n";
    let (segments, _) = read(settings, Purpose::Normalize, table);
    assert_eq!(segments.iter().map(|s| &s.text).collect::<Vec<_>>(), ["kei ziit meh", "huus"]);
    let output = "token,pos,normalized\nkei,ART,\nziit,NN,ZIIT\nmeh,ADV,\n\nhuus,NN,HUUS\n";
    assert_eq!(text(settings, table), output);
    let segments = gold(settings, output);
    assert_eq!(segments[0].text, "kei ziit meh");
    assert_eq!(units(&segments), [("ziit", "ZIIT"), ("huus", "HUUS")]);
}

#[test]
fn unfinished_token_rows_are_left_out() {
    let table = "token,norm\nhüt,heute\näh,\nziit,Zeit\n,\nmer,\nhänd,\n";
    let (segments, warnings) = read("csv token_rows", Purpose::Gold, table);
    assert_eq!(units(&segments), [("hüt", "heute"), ("äh", ""), ("ziit", "Zeit")]);
    assert!(warnings.ends_with("lack of a target: 1"), "{warnings}");
}
