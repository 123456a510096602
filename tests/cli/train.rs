//! `train`

use crate::support::{Folder, TINY_NET, assert_has, corpus, pairs, regular_words};

#[test]
fn the_tiniest_corpora_train_every_system() {
    let long = format!("{}\tb\n", "a".repeat(70));
    for (corpus, text, expected) in [
        ("hüt\theute", "hüt", "heute"),
        ("hüt\theute\n\nhani\thabe ich\n", "hüt hani", "heute habe ich"),
        ("a\ta\n", "a", "a"),
        ("ähm\t\n", "ähm 1", "1"),
        (".\t.\n", "so.", "so."),
        (&long, "1", "1"),
    ] {
        let folder = Folder::new();
        folder.write("train.tsv", corpus);
        folder.write("c.toml", format!("{TINY_NET}epochs = 2"));
        folder.train("--config c.toml");
        assert_eq!(folder.normalize("", text), expected);
        for system in folder.json("inspect m.model --json", "")["systems"].as_array().unwrap() {
            let flags = format!("--system {}", system.as_str().unwrap());
            assert!(folder.normalize(&flags, "hüt ähm xyz 12").ends_with("12"));
        }
    }
}

#[test]
fn without_a_dev_set_no_correction_is_lost() {
    let words = regular_words();
    let arbitrary = (0..72).map(|at| (words[at].0.clone(), words[(7 * at + 3) % 72].1.clone()));
    let folder = Folder::trained_on(&pairs(&arbitrary.collect::<Vec<_>>()), "--config fast");
    assert_eq!(folder.json("inspect m.model --json", "")["dev_units"], 7);
    let report = folder.json("evaluate train.tsv -m m.model --system baseline,full --json", "");
    assert_eq!([&report["systems"][0]["right"], &report["systems"][1]["right"]], [72, 72]);
}

#[test]
fn a_given_dev_set_is_tuned_on_and_not_learned() {
    let (folder, words) = (Folder::new(), regular_words());
    let part = |wanted: fn(usize) -> bool| {
        pairs(words.iter().enumerate().filter(|word| wanted(word.0 % 7)).map(|word| word.1))
    };
    folder.write("train.tsv", part(|rest| rest > 1));
    folder.write("dev.tsv", part(|rest| rest == 1));
    folder.write("test.tsv", part(|rest| rest == 0));
    for loss in ["accuracy", "cer"] {
        folder.write("c.toml", format!("preset = 'fast'\ntuning.loss = '{loss}'\nfull.folds = 3"));
        folder.train("--dev dev.tsv --config c.toml");
        for gold in ["dev.tsv", "test.tsv"] {
            let report =
                folder.json(&format!("evaluate {gold} -m m.model --system csmt,full --json"), "");
            for system in report["systems"].as_array().unwrap() {
                assert_eq!(system["categories"]["new"]["units"], 11);
                assert!(system["right"].as_u64().unwrap() >= 10, "{system}");
            }
        }
    }
}

#[test]
fn the_seed_alone_decides_the_model() {
    let folder = Folder::new();
    folder.write("train.tsv", corpus());
    folder.write("c.toml", format!("{TINY_NET}epochs = 2").replace("size = 1", "size = 2"));
    let [one, three, other] = ["--threads 1", "--threads 3", "--seed 2"].map(|flags| {
        folder.train(&format!("--config c.toml --device cpu {flags}"));
        folder.bytes("m.model")
    });
    assert!(one == three && one != other);
    assert_eq!(folder.names(), ["c.toml", "m.model", "train.tsv"]);
}

#[test]
fn a_corpus_that_disagrees_with_the_dev_set_counts_less() {
    let folder = Folder::new();
    let corpus = |past: &str, times| format!("isch\tist\ngsi\t{past}\n\n").repeat(times);
    folder.write("own.tsv", corpus("gewesen", 10));
    folder.write("other.tsv", corpus("war", 25) + "velo\tFahrrad\n");
    folder.write("dev.tsv", corpus("gewesen", 10));
    let run =
        folder.command("train own.tsv other.tsv --dev dev.tsv --config fast -o m.model").unwrap();
    assert_has(&String::from_utf8(run.stderr).unwrap(), "other.tsv disagrees with the dev set");
    let corpora = &folder.json("inspect m.model --json", "")["corpora"];
    assert!(corpora[0]["weight"] == 1.0 && corpora[1]["weight"].as_f64().unwrap() < 0.4);
    assert_eq!(folder.normalize("", "isch gsi\nvelo"), "ist gewesen\nFahrrad");
}

#[test]
fn whole_sentences_are_aligned_by_word() {
    let folder = Folder::new();
    let line = r#"{"text": "hüt hani kei ziit!", "normalized": "heute habe ich keine Zeit!"}"#;
    folder.write("train.jsonl", line);
    folder.run("train train.jsonl --config fast -o m.model", "");
    assert_eq!(folder.normalize("", "ziit hani hüt"), "Zeit habe ich heute");
}
