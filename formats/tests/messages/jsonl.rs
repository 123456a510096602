use crate::{file, options, run};
use normwerk_formats::Purpose;

#[test]
fn other_values_are_metadata() {
    let line = r#"{"id":7,"qcode":"QMRLC","text":"so","tags":["a"],"by":"J\u00fcrg"}"#;
    let (_, segments) = run("a.jsonl", line, &options(&[])).unwrap();
    assert_eq!(
        segments[0].metadata,
        [("id".into(), "7".into()), ("qcode".into(), "QMRLC".into()), ("by".into(), "Jürg".into())]
    );
}

#[test]
fn the_columns_name_the_keys() {
    for (source, target) in [("orig", "norm"), ("ORIG", "Norm"), ("1", "2")] {
        let options = options(&[("source_column", source), ("target_column", target)]);
        let (_, segments) =
            run("a.jsonl", &file("other-keys.jsonl"), &options.for_purpose(Purpose::Gold)).unwrap();
        assert_eq!(segments[0].text, "Die Bru\u{364}der ſind da");
        assert_eq!(segments[0].gold.as_deref(), Some("Die Brüder sind da"));
        let error = run("a.jsonl", &file("other-keys.jsonl"), &options).unwrap_err();
        assert!(error.to_string().contains("overwrite"), "{error}");
    }
    let named = options(&[("source_column", "a"), ("target_column", "b")]);
    assert!(
        run("a.json", r#"{"a": "so"}"#, &named)
            .unwrap()
            .0
            .starts_with(r#"{"a": "so","b":"«so»","units":"#)
    );
    let error = run("a.jsonl", &file("other-keys.jsonl"), &options(&[])).unwrap_err().to_string();
    assert!(error.contains("orig, norm") && error.contains("source_column"), "{error}");
}

#[test]
fn a_lone_surrogate_is_read_and_stays() {
    let (output, segments) = run("a.jsonl", &file("cut-emoji.jsonl"), &options(&[])).unwrap();
    assert_eq!((segments.len(), &*segments[1].text), (3, "chunsch morn \u{fffd}"));
    assert!(output.contains(r#"{"text":"chunsch morn \ud83d","normalized":"#));
    for (json, text) in [
        (r#""\uDE00 so""#, "\u{fffd} so"),
        (r#""\ud83d\ud83d\ude00""#, "\u{fffd}😀"),
        (r#""\\ud83d""#, r"\ud83d"),
        (r#""so","\ud83d":["\ud83d"]"#, "so"),
        (r#""\ud83d\n""#, "\u{fffd}\n"),
    ] {
        let (output, segments) =
            run("a.jsonl", &format!(r#"{{"text":{json}}}"#), &options(&[])).unwrap();
        assert_eq!(segments[0].text, text);
        assert!(output.starts_with(&format!(r#"{{"text":{json},"#)), "{output}");
    }
}

#[test]
fn given_units_keep_their_bytes_and_a_second_run_changes_nothing() {
    let line = r#"{ "units": [ {"source": "h\u00fct", "pos": 1.50} ], "normalized": null, "text": "hüt" }"#;
    let (output, _) = run("a.jsonl", line, &options(&[])).unwrap();
    assert!(
        output.starts_with(
            r#"{ "units": [ {"source": "h\u00fct", "pos": 1.50,"normalized":"«hüt»","#
        )
    );
    assert!(output.ends_with(r#"} ], "normalized": "«hüt»", "text": "hüt" }"#), "{output}");
    assert_eq!(run("a.jsonl", &output, &options(&[("overwrite", "true")])).unwrap().0, output);
}
