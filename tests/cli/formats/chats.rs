//! WhatsApp's exports.

use super::{NORMALIZE, folder, normalize, refuses, unzip, warnings, zip};

/// Each `{}` is a word of the user's. Every other `hüt` must stay.
#[track_caller]
fn check(chat: &str) {
    assert_eq!(
        normalize("--from whatsapp", &chat.replace("{}", "hüt")),
        chat.replace("{}", "heute")
    );
}

#[test]
fn stamps_of_any_locale_stay() {
    let android = [
        "29.01.18, 23:33 - ",
        "29.01.2018, 23:33 - ",
        "1/29/18, 11:33\u{202f}PM - ",
        "29.01.18, 11:33 PM - ",
        "29.01.18, 11:33 nachm. - ",
        "29/01/2018 23:33 - ",
        "29/1/18, 11:33 p.\u{a0}m. - ",
        "2018-01-29, 23.33 - ",
    ];
    let ios = [
        "[29.01.18, 23:33:03] ",
        "[1/29/2018, 11:33:03\u{202f}AM] ",
        "\u{200e}[29.01.18, 1:33:03 PM] ",
    ];
    for stamps in [&android[..], &ios] {
        check(&stamps.iter().map(|stamp| format!("{stamp}hüt: {{}}\n")).collect::<String>());
    }
}

#[test]
fn senders_stay() {
    let senders =
        ["+41 79 000 00 00", "\u{202a}+41 79\u{202c}", "hüt 👨‍👩‍👧", "hüt \"Hü\" :)", "~\u{202f}hüt"];
    check(&senders.map(|sender| format!("29.01.18, 23:33 - {sender}: {{}}: {{}}\n")).concat());
    check("29.01.18, 23:33 - hüt:\u{a0}{}");
}

#[test]
fn a_message_may_have_several_lines() {
    let chat = "29.01.18, 23:33 - hüt: {}\n{}: {}\n\n30.01.18 {}\n30.01.2018, 14:00 - {}\n{}\n\
                29.01.18, 23:34 - hüt:\n{}\n";
    check(chat);
    check(&chat.replace('\n', "\r\n"));
    assert_eq!(normalize("--from whatsapp --to text", chat).lines().count(), 2);
}

#[test]
fn on_ios_only_crlf_ends_a_message() {
    let chat = "[29.01.18, 23:33:03] hüt: {}\n[28.01.18, 10:00:00] hüt: {}\n[28.01.18, 10:00:00] {}\r\n\
                [29.01.18, 23:34:00] hüt: {}\r\n";
    check(chat);
    assert_eq!(normalize("--from whatsapp --to text", chat).lines().count(), 2);
}

#[test]
fn system_lines_and_placeholders_are_not_the_users_words() {
    let android = "29.01.18, 23:30 - hüt hat die Gruppe „hüt: hüt“ erstellt.\n\
        29.01.18, 23:31 - hüt ist beigetreten\n\
        29.01.18, 23:32 - hüt: <Medien ausgeschlossen>\n\
        29.01.18, 23:32 - hüt: <Media omitted>\n\
        29.01.18, 23:32 - hüt: Diese Nachricht wurde gelöscht.\n\
        29.01.18, 23:33 - hüt: hüt so.pdf (Datei angehängt)\n{}\n\
        29.01.18, 23:34 - hüt: {} <Diese Nachricht wurde bearbeitet.>\n";
    let ios = "[29.01.18, 23:30:00] hüt: \u{200e}hüt hat dich hinzugefügt\r\n\
        [29.01.18, 23:30:00] \u{200e}hüt ist beigetreten\r\n\
        \u{200e}[29.01.18, 23:31:00] hüt: \u{200e}Bild weggelassen\r\n\
        [29.01.18, 23:31:00] hüt: Bild weggelassen\r\n\
        \u{200e}[29.01.18, 23:32:00] hüt: hüt.pdf • \u{200e}2 Seiten \u{200e}Dokument weggelassen\r\n\
        \u{200e}[29.01.18, 23:33:00] hüt: {} \u{200e}<Anhang: hüt.jpg>\r\n\
        \u{200e}[29.01.18, 23:33:00] hüt: {} \u{200e}image omitted\r\n";
    for chat in [android, ios] {
        check(chat);
        assert_eq!(normalize("--from whatsapp --to text", chat), "{}\n{}\n");
    }
}

const CHAT: &str = "[29.01.18, 23:33:03] hüt: hüt\r\n";
const NORMALIZED: &str = "[29.01.18, 23:33:03] hüt: heute\r\n";

#[test]
fn a_zip_gives_text_or_a_zip_with_its_other_files() {
    let folder = folder();
    for name in ["_chat.txt", "WhatsApp Chat mit Jürg.txt"] {
        let entries = [("list.txt", "hüt"), (name, CHAT), ("__MACOSX/WhatsApp/._chat.txt", "")];
        folder.write("chat.zip", zip(&entries));
        assert_eq!(folder.run(&format!("{NORMALIZE} chat.zip"), ""), NORMALIZED);
        folder.run(&format!("{NORMALIZE} chat.zip -o out.zip --force"), "");
        assert_eq!(unzip(&folder, "out.zip", name), NORMALIZED);
        assert_eq!(unzip(&folder, "out.zip", "list.txt"), "hüt");
    }
}

#[test]
fn a_zip_that_is_cut_short_or_too_large_is_refused() {
    let folder = folder();
    let mut bytes = zip(&[("_chat.txt", CHAT)]);
    folder.write("short.zip", &bytes[..40]);
    assert!(folder.fail(&format!("{NORMALIZE} short.zip"), "").contains("not a readable zip"));
    // The unpacked size, in the directory at the end.
    let size = bytes.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap() + 24;
    bytes[size..size + 4].copy_from_slice(&(1u32 << 30).to_le_bytes());
    folder.write("large.zip", bytes);
    assert!(folder.fail(&format!("{NORMALIZE} large.zip"), "").contains("limit of 256 MiB"));
}

#[test]
fn a_chat_is_recognized_and_other_text_is_no_chat() {
    assert_eq!(normalize("", CHAT), NORMALIZED);
    assert_eq!(warnings(&folder(), NORMALIZE, "29.01.18 hüt\n"), "");
    refuses("--from whatsapp", "hüt\n", "not a WhatsApp export");
}
