//! Whatever stands outside the normalized text survives, byte for byte.

use crate::{options, run};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const WORDS: &str = "(hüt|Anna|@|\u{200e}|\u{2068}|\u{2069}|😀|u\u{308}|<Media omitted>|OPTION: |\\(1 vote\\)|[ :\t<>\"]){0,8}";

/// Files of such lines, with or without a last line break.
fn files(
    first: &'static str,
    line: String,
    endings: &'static str,
) -> impl Strategy<Value = String> {
    let lines = prop::collection::vec(proptest::string::string_regex(&line).unwrap(), 1..12);
    (lines, endings, any::<bool>()).prop_map(move |(lines, ending, ends)| {
        let file = format!("{first}{}{}", lines.join("\n"), if ends { "\n" } else { "" });
        file.replace('\n', &ending)
    })
}

fn survives(format: &str, file: &str) {
    let (output, _) = run("file", file, &options(&[("from", format)])).unwrap();
    assert_eq!(output.replace(['«', '»'], ""), file);
}

const ENDINGS: &str = "\n|\r\n|\r";
const STAMP: &str =
    r"(29\.01\.18, 23:33 - |\[29\.01\.18, 23:33:03\] |\[11\.03\., 19:02\] |)(Anna: )?";
const ITEMS: &str = r"( {0,4}(A0001/30 NOTAMN|Q\) X/QMRLC/|A\) XXAB B\) 3001010000|E\)|F\) SFC G\) UNL|RWY CLSD|Zürich|PAGE 1|NNNN|!XAB 1/1|[()]|---)){0,2}";
const RECORD: &str = r#" ?\{ ?("id" ?: ?(1\.50|1e3|"\\u00fc\\ud83d"|\[ \{\} \]), ?)?"text": ?"(hüt|\\u00fc|\\ud83d|\\/|\\\\| ){0,5}"(, "z":null)? ?\} ?| ?"#;

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn in_text(file in files("", WORDS.into(), ENDINGS)) {
        survives("text", &file);
    }

    #[test]
    fn in_chats(file in files("29.01.18, 23:33 - Anna: ", format!("{STAMP}{WORDS}"), ENDINGS)) {
        survives("whatsapp", &file);
    }

    #[test]
    fn in_briefings(file in files("A0001/30 NOTAMN\nE) ", ITEMS.into(), ENDINGS)) {
        survives("notam", &file);
    }

    #[test]
    fn in_jsonl(file in files("", RECORD.into(), ENDINGS)) {
        let (output, segments) = run("a.jsonl", &file, &options(&[("from", "jsonl")])).unwrap();
        let ours = regex::Regex::new(r#","normalized":"[^"]*","units":\[(\{[^}]*\})?\]"#).unwrap();
        prop_assert_eq!(ours.find_iter(&output).count(), segments.len());
        prop_assert_eq!(ours.replace_all(&output, ""), file);
    }
}
