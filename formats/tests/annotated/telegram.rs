use crate::{normalize, read, recognized, refusal};
use normwerk_formats::Purpose;

const CHAT: &str = include_str!("../../../.fuzz/seeds/formats/telegram.json");

fn chat(text: &str) -> String {
    format!(r#"{{"type":"personal_chat","messages":[{{"from":"Ueli Ziit","text":{text}}}]}}"#)
}

#[test]
fn only_the_text_of_messages_changes() {
    let expected = CHAT
        .replace(r#"hüt hani\n\"ziit\""#, r#"heute habe ich\n\"Zeit\""#)
        .replace("gange", "gegangen");
    assert_eq!(normalize("telegram", CHAT), expected);
    let windows = |file: &str| format!("\u{feff}{}", file.replace('\n', "\r\n"));
    assert_eq!(normalize("telegram", &windows(CHAT)), windows(&expected));
    let all = |chat: &str| {
        let chats = format!(r#"{{"about": "hüt", "list": [{chat}, {{"messages": []}}, {chat}]}}"#);
        format!(r#"{{"about": "Data from Telegram", "left_chats": {chats}, "chats": {chats}}}"#)
    };
    assert_eq!(recognized("result.json", &all(CHAT)), Some("telegram"));
    assert_eq!(normalize("telegram", &all(CHAT)), all(&expected));
}

#[test]
fn entities_that_are_no_prose_stay() {
    for kind in ["link", "text_link", "mention", "mention_name", "hashtag", "code", "pre", "new"] {
        let text =
            |word: &str| chat(&format!(r#"["{word} ",{{"type":"{kind}","text":"hüt hani"}}]"#));
        assert_eq!(normalize("telegram", &text("hüt")), text("heute"));
    }
    let cut = chat(r#"["ha",{"type":"bold","text":"ni"}," hüt"]"#);
    assert_eq!(normalize("telegram", &cut), cut.replace("hüt", "heute"));
    let escaped = chat(r#"["\ud83d \/",{"type":"italic","text":"h\u00fct"}]"#);
    assert_eq!(normalize("telegram", &escaped), escaped.replace(r"h\u00fct", "heute"));
}

#[test]
fn a_message_has_its_sender_whose_name_is_kept() {
    let segments = read("telegram", CHAT, Purpose::Normalize);
    assert_eq!(segments.iter().map(|it| it.line).collect::<Vec<_>>(), [7, 9]);
    let values = ["chat", "id", "sender", "time"].map(|name| segments[0].get(name).unwrap());
    assert_eq!(values, ["hüt", "2", "Ueli", "2024-03-01T10:00:00"]);
    let segment = &read("telegram", &chat(r#""hoi Ziit, ziit""#), Purpose::Normalize)[0];
    assert_eq!(segment.marked, [normwerk_formats::Unit::kept(4..8)]);
}

#[test]
fn bad_exports_are_refused() {
    for (file, cause) in [
        (CHAT[..CHAT.find("null").unwrap()].into(), "line 9: not a whole Telegram export"),
        (CHAT.replace("null", "3"), "line 9: not a whole Telegram export"),
        (CHAT.replacen("hani", "so", 1), "line 7: the message's `text_entities`"),
        (CHAT.replacen("code", "bold", 1), "line 9: the message's `text_entities`"),
        (chat("3"), "expected a message's text"),
        (chat(&format!("\"{}\"", "so".repeat(3 << 20))), "limit of 4 MiB"),
        ("{}".into(), "with `messages` or `chats`"),
    ] {
        let error = refusal("telegram", &file);
        assert!(error.contains(cause), "{cause}: {error}");
    }
}
