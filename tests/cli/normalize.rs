//! `normalize`

use crate::support::{Folder, corpus, regular_words};
use serde_json::json;

#[test]
fn the_built_in_model_normalizes_swiss_german() {
    let output = Folder::new().run("normalize", "hüt hani kei ziit, chunsch morn? 😀\n");
    assert_eq!(output, "heute habe ich keine Zeit, kommst morgen? 😀\n");
}

#[test]
fn context_decides_an_ambiguous_word() {
    let folder = Folder::with_model();
    let output = folder.run("normalize -m m.model", "mer händ kei ziit\ngib mer wii\n");
    assert_eq!(output, "wir haben keine Zeit\ngib mir Wein\n");
    assert!(folder.fail("normalize -m m.model --system nmt", "").contains("no system `nmt`"));
}

const SYSTEMS: [&str; 3] = ["--system baseline", "--system csmt", "--system full"];

#[test]
fn case_is_taught_by_the_targets_or_else_follows_the_input() {
    let folder = Folder::with_model();
    for system in SYSTEMS {
        assert_eq!(
            folder.normalize(system, "hüt hani freud\nHüt hani Freud\nHÜT HANI FREUD\nhÜt fREud"),
            "heute habe ich Freude\nHeute habe ich Freude\nHEUTE HABE ICH FREUDE\nheute Freude",
            "{system}"
        );
    }
}

#[test]
fn composition_never_matters() {
    let folder = Folder::with_model();
    let decomposed = corpus().replace('ü', "u\u{308}").replace('ä', "a\u{308}");
    assert!(
        Folder::trained_on(&decomposed, "--config fast").bytes("m.model")
            == folder.bytes("m.model")
    );
    for system in SYSTEMS {
        assert_eq!(
            folder.normalize(system, "HU\u{308}T ha\u{308}nd mu\u{308}sli cafe\u{301}"),
            folder.normalize(system, "HÜT händ müsli café")
        );
    }
}

#[test]
fn spacing_and_protected_spans_stay_as_they_are() {
    let folder = Folder::with_model();
    let kept = "https://huus.ch/hüt?ziit=1 huus@muus.ch @huus #hüt emojiQhuus [Huus] 12:30 👨‍👩‍👧 :-D";
    for system in SYSTEMS {
        assert_eq!(
            folder.run(
                &format!("normalize -m m.model {system}"),
                &format!("  hüt,\t{kept}  ziit!?\r\n\n \nhüt")
            ),
            format!("  heute,\t{kept}  Zeit!?\r\n\n \nheute")
        );
    }
    assert_eq!(folder.run("normalize -m m.model", ""), "");
}

#[test]
fn protection_ends_where_the_corpus_changes_a_token() {
    let corpus = "4\tfor\ngn8\tgood night\n2morrow\ttomorrow\n5\t5\n\n".repeat(5);
    let folder = Folder::trained_on(&corpus, "--config fast");
    assert_eq!(folder.normalize("", "4 gn8 2morrow 5 44 8"), "for good night tomorrow 5 44 8");
}

#[test]
fn without_protection_emoji_names_are_normalized_like_words() {
    let folder = Folder::new();
    let names = ["pig", "cat", "sun", "star", "moon", "rain"];
    folder.write("train.tsv", names.map(|name| format!("emojiQ{name}\t{name}\n\n")).concat());
    for (protect, expected) in [(true, "emojiQcup"), (false, "cup")] {
        folder.write("c.toml", format!("preset = 'fast'\nprotect = {protect}"));
        folder.train("--config c.toml");
        assert_eq!(folder.normalize("--system csmt", "emojiQcup"), expected);
    }
}

#[test]
fn characters_that_training_never_saw_are_copied() {
    let folder = Folder::with_model();
    for system in SYSTEMS {
        assert_eq!(folder.normalize(system, "Привет 漢字 ΟΔΟΣ øłç"), "Привет 漢字 ΟΔΟΣ øłç");
        assert_eq!(folder.normalize(system, "huusøłmuus").matches("øł").count(), 1);
    }
    // This corpus teaches that words get a prefix.
    folder.write("train.tsv", ["a", "b", "c", "d"].map(|c| format!("{c}\tge{c}\n\n")).concat());
    folder.train("--config fast");
    for system in ["--system csmt", "--system full"] {
        assert_eq!(folder.normalize(system, "Привет 漢字"), "Привет 漢字");
    }
}

#[test]
fn a_word_of_over_64_characters_is_copied() {
    let (folder, longest) = (Folder::with_model(), "huus".repeat(16));
    assert_ne!(folder.normalize("--system csmt", &longest), longest);
    for word in [longest + "ü", "Huus".repeat(20_000)] {
        for system in SYSTEMS {
            assert!(folder.normalize(system, &format!("hüt {word}")) == format!("heute {word}"));
        }
    }
}

#[test]
fn the_output_is_the_same_and_in_order_at_any_number_of_threads() {
    let (folder, words) = (Folder::with_model(), regular_words());
    let line = |at: usize| {
        format!("{at} mer {}{} {}\n", words[at % 72].0, words[at % 5].0, " ".repeat(900))
    };
    let text: String = (0..400).map(line).collect();
    let [one, four] =
        [1, 4].map(|threads| folder.normalize(&format!("--threads {threads} --nbest 3"), &text));
    assert!(one == four);
    assert_eq!(one.lines().count(), 400);
    assert!(
        one.lines().enumerate().all(|(at, line)| line.starts_with(&format!("{{\"text\":\"{at} ")))
    );
}

#[test]
fn merges_and_deletions_are_learned_however_the_corpus_writes_them() {
    for merge in ["morge sport\tMorgensport\n", "morge\tMorgensport\nsport\t\n"] {
        let corpus = format!(
            "hüt\theute\n{merge}\nam\tam\nmorge\tMorgen\n\nkei\tkein\nsport\tSport\nähm\t\n\n"
        );
        let folder = Folder::trained_on(&corpus.repeat(15), "--config fast");
        assert_eq!(
            folder.normalize("", "hüt morge sport\nam morge\nähm kei ähm sport ähm\nmorge, sport"),
            "heute Morgensport\nam Morgen\nkein Sport\nMorgen, Sport"
        );
        let report = folder.json("evaluate train.tsv -m m.model --retokenize --json", "");
        assert_eq!(report["systems"][0]["accuracy"], 1.0);
        assert_eq!(
            folder.json("evaluate train.tsv -m m.model --json", "")["systems"][0]["accuracy"],
            1.0
        );
    }
}

#[test]
fn alternatives_are_distinct_sorted_and_sum_to_at_most_one() {
    let folder = Folder::with_model();
    for system in SYSTEMS {
        let result =
            folder.json(&format!("normalize -m m.model --nbest 3 {system}"), "😀 mer luus");
        let units = result["units"].as_array().unwrap();
        assert_eq!([&units[1]["start"], &units[1]["end"]], [2, 5]);
        assert_eq!([&units[1]["category"], &units[2]["category"]], ["ambiguous", "new"]);
        assert_ne!(units[1]["alternatives"], json!([]));
        for unit in units {
            let all = [&[unit.clone()][..], unit["alternatives"].as_array().unwrap()].concat();
            let shares: Vec<f64> =
                all.iter().map(|form| form["confidence"].as_f64().unwrap()).collect();
            assert!(shares.len() <= 3 && shares.is_sorted_by(|a, b| a >= b), "{unit}");
            assert!((0.0..1.0001).contains(&shares.iter().sum::<f64>()), "{unit}");
            let forms: std::collections::BTreeSet<_> =
                all.iter().map(|form| form["normalized"].as_str()).collect();
            assert_eq!(forms.len(), all.len());
        }
    }
}

#[test]
fn doubtful_units_stay_as_they_are_below_a_confidence() {
    let corpus = ["ja", "doch"].map(|form| format!("hüt\theute\nmol\t{form}\n\n")).concat();
    let folder = Folder::trained_on(&corpus.repeat(30), "--config fast");
    for system in ["--system baseline", "--system full"] {
        assert_eq!(
            folder.normalize(&format!("{system} --min-confidence 0.8"), "hüt mol"),
            "heute mol"
        );
        assert_ne!(
            folder.normalize(&format!("{system} --min-confidence 0.2"), "hüt mol"),
            "heute mol"
        );
    }
    folder.command("normalize -m m.model --min-confidence 80").assert().code(2);
}

#[test]
fn overrides_always_win() {
    let folder = Folder::with_model();
    let lines = "\u{feff}ziit\tZeitung\r\nziit\tUhrzeit\nkei wii\tnüchtern\n4\tvier\nlg\tliebe Grüsse\neh\t\nmorge\tMorgensport\nsport\t\n";
    folder.write("own.tsv", lines);
    for system in SYSTEMS {
        let flags = format!("{system} --overrides own.tsv");
        assert_eq!(
            folder.normalize(&flags, "ZIIT, kei  wii 4 eh hüt\nLg\nmorge sport\nkei, wii"),
            "UHRZEIT, nüchtern vier heute\nLiebe Grüsse\nMorgensport\nkeine, Wein"
        );
        assert_eq!(
            folder
                .normalize(&format!("{flags} --from pairs --min-confidence 1"), "kei\nwii\nziit\n"),
            "kei\tnüchtern\nwii\t\nziit\tUhrzeit"
        );
    }
}

#[test]
fn a_message_in_another_language_is_passed_through_and_flagged() {
    let folder = Folder::new();
    for text in [
        "salut, je ne peux pas venir aujourd'hui parce que je travaille",
        "tu viens ce soir? on se retrouve à la gare, comme toujours",
    ] {
        let result = folder.json("normalize --to jsonl", text);
        assert_eq!([&result["normalized"], &result["flags"]], [&json!(text), &json!(["foreign"])]);
    }
    for text in ["merci, das isch mega nice gsi", "hesch 2h ziit, 3km, 5min, 4i, 2mal, am 8i"] {
        assert_eq!(folder.json("normalize --to jsonl", text)["flags"], json!(null));
    }
}
