//! `--target-text`, `--wordlist`, `--lm`, and `[[lm]]` entries.

use crate::support::{Folder, assert_has};
use serde_json::json;

/// In training, `i` is as often `ie` as `ei`, so only a resource can tell the form of a new word.
fn undecided() -> Folder {
    let mut corpus = String::new();
    for (start, first) in ["b", "d", "f", "g", "h", "k"].into_iter().zip(0..) {
        for (end, second) in ["l", "m", "n", "r"].into_iter().zip(0..) {
            let vowel = ["ie", "ei"][(first + second) % 2];
            corpus += &format!("{start}i{end}\t{start}{vowel}{end}\n\n");
        }
    }
    let folder = Folder::new();
    folder.write("train.tsv", corpus);
    folder
}

const NEW: &str = "wis zit";
const FORMS: [&str; 2] = ["weis ziet", "wies zeit"];

fn targets(folder: &Folder, more: &str) -> Vec<String> {
    let known = folder.read("train.tsv");
    let known = known.lines().filter_map(|line| line.split('\t').nth(1));
    known.chain(more.split(' ')).map(String::from).collect()
}

#[track_caller]
fn assert_decides(folder: &Folder, flags: &str, forms: &str) {
    folder.train(flags);
    for system in ["--system csmt", "--system full"] {
        assert_eq!(folder.normalize(system, NEW), forms, "{system}");
    }
}

#[test]
fn a_word_list_decides_new_words() {
    let folder = undecided();
    for forms in FORMS {
        folder.write(
            "words.txt",
            format!("\u{feff}{}\r\n\r\n", targets(&folder, forms).join("\t7\r\n")),
        );
        assert_decides(&folder, "--config fast --wordlist words.txt", forms);
    }
}

#[test]
fn counts_decide_between_listed_words_however_the_list_is_written() {
    let folder = undecided();
    let layouts: [fn(&str, u32) -> String; 5] = [
        |word, count| format!("{word}\t{count}\n"),
        |word, count| format!("{count:7} {word}\r\n"),
        |word, count| format!("\"{word}\";{count};NOUN\n"),
        |word, count| format!("{word},{:.3}\n", (f64::from(count) / 30_000.0).ln()),
        |word, count| format!("{word}\tNOUN\t{:.3}\n", (f64::from(count) / 30_000.0).log10()),
    ];
    let wrong = |word: &String| match word.contains("ie") {
        true => word.replace("ie", "ei"),
        false => word.replace("ei", "ie"),
    };
    for (layout, forms) in layouts.into_iter().zip(FORMS.into_iter().cycle()) {
        let right = targets(&folder, forms);
        let rows = right.iter().map(|word| layout(word, 1000) + &layout(&wrong(word), 1));
        folder.write("words.txt", format!("word\tcount\n{}", String::from_iter(rows)));
        assert_decides(&folder, "--config fast --wordlist words.txt", forms);
    }
    folder.write("words.txt", "haus\t3\nmaus\t-2.5\n");
    assert_has(&folder.fail("train train.tsv --wordlist words.txt -o x.model", ""), "line 2");
}

#[test]
fn target_text_decides_new_words() {
    let folder = undecided();
    for forms in FORMS {
        folder.write("text.txt", targets(&folder, forms).join(", ") + ".");
        assert_decides(&folder, "--config fast --target-text text.txt", forms);
    }
}

#[test]
fn an_arpa_file_decides_new_words_and_so_does_its_gzipped_export() {
    let folder = undecided();
    for forms in FORMS {
        let words = targets(&folder, forms);
        let grams: String =
            words.iter().map(|word| format!("-1.5\t{}\n", word.to_uppercase())).collect();
        let count = words.len() + 1;
        folder.write(
            "lm.arpa",
            format!("\\data\\\nngram 1={count}\n\n\\1-grams:\n-7\t<unk>\n{grams}\n\\end\\\n"),
        );
        assert_decides(&folder, "--config fast --lm lm.arpa", forms);
    }
    folder.run("export m.model -o parts --gzip", "");
    let mut files = folder.path("parts").read_dir().unwrap().map(|file| file.unwrap().path());
    let packed =
        files.find(|file| file.to_string_lossy().ends_with("arpa-word-1.arpa.gz")).unwrap();
    std::fs::rename(packed, folder.path("lm.arpa.gz")).unwrap();
    assert_decides(&folder, "--config fast --lm lm.arpa.gz", FORMS[1]);
}

#[test]
fn entries_replace_the_presets_and_find_their_files_beside_the_configuration() {
    let folder = undecided();
    std::fs::create_dir(folder.path("set-up")).unwrap();
    let other: String =
        targets(&folder, FORMS[0]).iter().map(|word| format!("x\t{word}\n\n")).collect();
    folder.write("set-up/other.tsv", other);
    let entries = "preset = 'fast'\n\
        [[lm]]\nlevel = 'word'\norder = 2\nsource = 'corpus'\nfiles = ['other.tsv']\nsystems = ['csmt', 'full']\n\
        [[lm]]\nlevel = 'character'\norder = 3\nsource = 'targets'\nsystems = ['csmt']\n";
    folder.write("set-up/c.toml", entries);
    assert_decides(&folder, "--config set-up/c.toml", FORMS[0]);
    let facts = folder.json("inspect m.model --json", "");
    let models = facts["language_models"].as_array().unwrap().iter();
    let models: Vec<_> =
        models.map(|model| json!([model["level"], model["order"], model["source"]])).collect();
    assert_eq!(models, [json!(["word", 2, "corpus"]), json!(["character", 3, "targets"])]);
    let unused =
        folder.fail("train train.tsv --config set-up/c.toml --wordlist train.tsv -o m.model", "");
    assert_has(&unused, "no `[[lm]]` entry");
}

#[test]
fn a_model_needs_no_language_model() {
    let folder = undecided();
    folder.write("c.toml", "preset = 'fast'\nlm = []");
    folder.train("--config c.toml");
    assert_eq!(folder.normalize("", "bil bim"), "biel beim");
}

#[test]
fn a_bad_resource_is_named() {
    let folder = undecided();
    for (flag, content, message) in [
        ("--wordlist", &b"\n"[..], "bad: the file holds no words"),
        ("--target-text", b"gut\nsch\xf6n\n", "bad, line 2: not valid UTF-8"),
        ("--lm", b"\\data\\\nngram 1=1\n\\1-grams:\nx y\n", "bad, line 4: `x` is not a number"),
        ("--lm", b"some text\n", "this is not an ARPA file"),
        ("--lm", b"\x1f\x8b\x08", "bad: "),
        ("--lm", b"mmap lm http://kheafield.com/code format version 5\n", "bad: "),
    ] {
        folder.write("bad", content);
        assert_has(&folder.fail(&format!("train train.tsv {flag} bad -o m.model"), ""), message);
    }
    assert_eq!(folder.names(), ["bad", "train.tsv"]);
}
