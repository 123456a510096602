use crate::{check, file, normalized, options, run};

const ANDROID: &str = "29.01.24, 12:24 - ";
const IOS: &str = "[29.01.24, 12:24:00] ";

/// Checks each of these lines after a first message of Anna's.
#[track_caller]
fn check_lines(stamp: &str, lines: &[&str]) {
    let ending = if stamp == IOS { "\r\n" } else { "\n" };
    for line in lines {
        check(&format!("{stamp}Anna: «hoi»{ending}{stamp}{line}{ending}"));
    }
}

#[test]
fn the_sample_exports_give_what_was_typed() {
    let usual = "hüt hani kei ziit";
    assert_eq!(
        normalized(&file("chat-names.txt")),
        ["chunsch morn?", "lueg was si gschribe hät", usual]
    );
    assert_eq!(normalized(&file("chat-fr-it.txt")), [usual, usual]);
    assert_eq!(normalized(&file("chat-old-ios.txt")), [usual, "chunsch morn?"]);
    assert_eq!(
        normalized(&file("chat-notes.txt")),
        [usual, "wenn gömmer?", "hüt", "morn", "lueg mal hüt", usual, usual]
    );
    assert_eq!(
        normalized(&file("chat-polls.txt")),
        ["wenn gömmer go ässe?", "hüt am abig", "morn", "wenn gömmer?", "hüt", "morn"]
    );
}

#[test]
fn stamps_of_any_age_and_locale_stay() {
    for stamp in [
        "29.01.2018, 23:33 - ",
        "1/29/18, 11:33\u{202f}PM - ",
        "29.01.18, 11:33 nachm. - ",
        "29/1/18, 11:33 p.\u{a0}m. - ",
        "2018-01-29, 23.33 - ",
        "29/01/2018 à 23:33 - ",
        "23:33, 29. Jan. - ",
        "11:33pm, Jan 29 - ",
        "11:33PM, 29 Jan 2013 - ",
        "29. März, 23:33 - ",
        "Jan 29, 2014, 11:33 PM - ",
        "23h33, 3 févr. - ",
        "29 gen 2014 23:33 - ",
        "29.01.14 23:33:03: ",
        "1/29/14, 11:33:03 PM: ",
        "29/01/2013 23:33: ",
        "\u{200e}[29.01.18, 1:33:03 PM] ",
        "[23:33, 29.1.2021] ",
    ] {
        check(&format!(
            "{stamp}Hänni: «hoi: du»\n{stamp}Reto ist beigetreten\n{stamp}Reto: «so\nso»\n"
        ));
    }
}

#[test]
fn any_sender_is_one() {
    for sender in [
        "+41 79 000 00 00",
        "\u{202a}+41 79\u{202c}",
        "hüt 👨‍👩‍👧",
        "hüt \"Hü\" :)",
        "~\u{202f}hüt",
        "Anna vo de Uni",
        "Hans von der Mühle",
        "Zoé ",
        "Marco a casa",
        "🙂",
        "Anna & Reto",
    ] {
        check_lines(ANDROID, &[&format!("{sender}: «hüt: hüt»")]);
    }
    check(&format!("{ANDROID}Mami ist super: «hoi»\n").repeat(6));
}

#[test]
fn names_stay_wherever_the_text_has_them() {
    for text in [
        "«säg» Vreni Huser «en gruess»",
        "Vreni «chunt»",
        "«s» Husers",
        "@vreni huser «hoi»",
        "@Mami «hoi»",
        "«mis mami und» Mami",
        "«de» Ha\u{308}nni«!»",
        "«hänni gseit»",
        "Vreni's «velo»",
        "«lueg https://a.ch/Vreni/hüt Vreni.jpg Vrenisgärtli»",
        "[11.03., 19:02] Ueli Gfeller: «hoi»\n[3/11, 7:02 PM] Gabi: «de» Ueli",
        "«so»\n[19:02, 11.3.2021] Gabi: «so»",
    ] {
        check(&format!(
            "{ANDROID}Anna: {text}\n{ANDROID}Vreni Huser: «a»\n{ANDROID}Mami: «b»\n{ANDROID}Hänni: «c»\n"
        ));
    }
    check(&format!(
        "{IOS}Hüt Abig: \u{200e}Du hast die Gruppe erstellt\r\n{IOS}Anna: «Hüt nöd»\r\n"
    ));
}

#[test]
fn system_lines_stay_even_with_a_colon() {
    check_lines(
        ANDROID,
        &[
            "Anna hat die Gruppe „hüt: hüt“ erstellt.",
            "Du wurdest zur Community hinzugefügt: Mir gönd",
            "You joined a group via invite in the community: Mir gönd",
            "Anna vous a ajouté à un groupe de la communauté : Mir gönd",
            "Anna ti ha aggiunto a un gruppo nella community: Mir gönd",
            "Anna changed the subject to: Mir gönd",
            "Anna te añadió a un grupo en la comunidad: Mir gönd",
        ],
    );
}

#[test]
fn notes_stay() {
    for note in [
        "Du hast diese Nachricht gelöscht.",
        "This message was deleted by admin Reto",
        "Hai eliminato questo messaggio",
        "Appel vocal manqué",
        "Videochiamata persa",
        "Verpasster Gruppen-Videoanruf",
        "Voice call, 3 min",
        "En attente de ce message",
        "live location shared",
        "Posizione: https://maps.google.com/?q=1,2",
        "position : https://maps.google.com/?q=1,2",
        "image absente",
        "immagine omessa",
        "null",
        "<View once voice message omitted>",
        "<Multimedia omitido>",
        "IMG-20240129-WA0001.jpg (archivo adjunto)",
        "mis foti.jpg <angehängt>",
        "mis Fäscht.pdf (fichier joint)\nmis Fäscht",
        "<Medien ausgeschlossen>\nmis Fäscht.docx",
        "«hüt» <Se editó este mensaje.>",
        "SONDAGE :\n«wenn?»\nOPTION : «hüt (oder so)» (1 vote)",
        "SONDAGGIO:\n«wenn?»\nOPZIONE: «hüt» (2 voti)",
    ] {
        check_lines(ANDROID, &[&format!("Anna: {note}")]);
    }
    check_lines(
        IOS,
        &[
            "Anna: \u{200e}Chiamata vocale persa. \u{200e}Tocca per richiamare",
            "Anna: \u{200e}Se eliminó este mensaje.",
            "hüt: \u{200e}hüt hat dich hinzugefügt",
            "Anna: hüt.pdf • \u{200e}2 Seiten \u{200e}Dokument weggelassen",
            "Anna: «hüt» \u{200e}<Anhang: hüt.jpg>",
            "Anna: «hüt» \u{200e}image omitted",
            "Anna: \u{200e}POLL:\n«wenn?»\n\u{200e}OPTION: «hüt» (\u{200e}1 vote)",
            "Anna: \u{200e}Llamada perdida",
            "Anna: \u{200e}Reto added Gabi and Ueli",
        ],
    );
}

#[test]
fn typed_text_that_resembles_a_note_is_normalized() {
    for text in [
        "\u{200e}«hüt nöd»",
        "\u{200e}«Hüt hani kei ziit»",
        "\u{200e}«Chunsch?»",
        "\u{200e}«😀 so»",
        "«<3 hüt so ->»",
        "«ACHTUNG: hüt nöd»",
        "«Videoanruf hüt?»",
        "«ort: bim Bahnhof»",
    ] {
        check_lines(ANDROID, &[&format!("Anna: {text}")]);
        check_lines(IOS, &[&format!("Anna: {text}")]);
    }
}

#[test]
fn a_message_of_several_lines_is_one_segment() {
    let android = "29.01.18, 23:33 - A: so\nso: so\n\n30.01.2018, 14:00 - so\n[11.03., 19:02] B: so\n29.01.18, 23:34 - A:\nso\n";
    let ios = format!("{IOS}A: so\n{IOS}B: so\n{IOS}so\n\n\r\n{IOS}A: so\r\n");
    for chat in [android, &android.replace('\n', "\r\n"), &ios] {
        let (_, segments) = run("a.txt", chat, &options(&[])).unwrap();
        assert_eq!(segments.iter().map(|segment| segment.line).collect::<Vec<_>>(), [1, 6]);
    }
}
