//! No command destroys what a user has made.

use crate::support::{Folder, assert_has};
use std::fs::File;
use std::io::Write;
use std::process::{Command, Stdio};

const CHAT: &str = "29.01.18, 23:33 - Anna: hüt hani ziit\n";

fn normalize(folder: &Folder, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_normwerk"));
    command.current_dir(folder.path("")).args(["normalize", "-m", "m.model"]);
    command.args(arguments.split_whitespace()).stderr(Stdio::null());
    command
}

#[test]
fn a_corrected_output_stays_and_an_unchanged_one_is_no_obstacle() {
    let folder = Folder::with_model();
    folder.write("chat.txt", CHAT);
    for name in ["a.csv", "a.xlsx", "a.jsonl", "a.txt", "a.tsv"] {
        let command = format!("normalize -m m.model chat.txt -o {name}");
        // As `mktemp` leaves it.
        folder.write(name, "");
        folder.run(&command, "");
        folder.run(&command, "");
        let written = folder.bytes(name);
        let longer = [&written[..], b"more"].concat();
        for corrected in [&longer, &written[..written.len() - 1], b"other"] {
            folder.write(name, corrected);
            assert_has(&folder.fail(&command, ""), "--force");
            assert_has(&folder.fail(&format!("{command} --overwrite"), ""), "--force");
            assert_eq!(folder.bytes(name), corrected);
        }
        folder.run(&format!("{command} --force"), "");
        assert_eq!(folder.bytes(name), written);
    }
}

#[test]
fn an_outputs_extension_chooses_its_format() {
    let folder = Folder::with_model();
    folder.write("chat.txt", CHAT);
    for (name, start) in [
        ("a.xlsx", "PK"),
        ("a.CSV", "\u{feff}text,normalized\nhüt hani ziit,heute"),
        ("a.jsonl", "{\"text\":\"hüt"),
        ("a.txt", "29.01.18, 23:33 - Anna: heute"),
        ("a.out", "29.01.18, 23:33 - Anna: heute"),
    ] {
        folder.run(&format!("normalize -m m.model chat.txt -o {name}"), "");
        assert!(folder.bytes(name).starts_with(start.as_bytes()), "{name}");
    }
}

#[test]
fn a_model_replaces_only_a_model_and_a_report_only_a_report() {
    let folder = Folder::with_model();
    folder.write("first.tsv", "hüt\theute\n");
    for command in ["train --config fast train.tsv -o", "compare train.tsv -m m.model --html"] {
        let error = folder.fail(&format!("{command} first.tsv"), "");
        assert_has(&error, "--force");
        assert!(!error.contains("counting"), "the refusal comes before the work");
        assert_has(&folder.fail(&format!("{command} train.tsv --force"), ""), "is an input");
        folder.write("result", "notes");
        folder.run(&format!("{command} result --force"), "");
        folder.run(&format!("{command} result"), "");
    }
    assert_eq!(folder.read("first.tsv"), "hüt\theute\n");
    folder.write("lexicon.tsv", "my own\n");
    assert_has(&folder.fail("export m.model -o .", ""), "--force");
    assert!(!folder.path("phrase-table.txt").exists());
}

#[test]
fn no_output_destroys_a_text_that_the_command_reads() {
    let folder = Folder::with_model();
    folder.write("x.txt", "hüt\n");
    folder.write("y.csv", "text\nhüt\n");
    std::fs::hard_link(folder.path("x.txt"), folder.path("same.txt")).unwrap();
    let appended = || File::options().append(true).open(folder.path("x.txt")).unwrap();
    for command in [
        normalize(&folder, "-o x.txt --force").stdin(File::open(folder.path("x.txt")).unwrap()),
        normalize(&folder, "x.txt").stdout(appended()),
        normalize(&folder, "").stdin(File::open(folder.path("x.txt")).unwrap()).stdout(appended()),
        &mut normalize(&folder, "x.txt --overwrite --force -o same.txt"),
        &mut normalize(&folder, "x.txt --force -o ./"),
        &mut normalize(&folder, "y.csv --overwrite --force --to text -o y.csv"),
        &mut normalize(&folder, "y.csv --overwrite -o y.csv"),
    ] {
        assert_eq!(command.status().unwrap().code(), Some(1), "{command:?}");
        assert_eq!([folder.read("x.txt"), folder.read("y.csv")], ["hüt\n", "text\nhüt\n"]);
    }
    folder.run("normalize -m m.model y.csv --force -o y.csv", "");
    assert_eq!(folder.read("y.csv"), "text,normalized\nhüt,heute\n");
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_file() {
    let folder = Folder::with_model();
    for signal in ["-INT", "-TERM", "-KILL"] {
        let mut command = normalize(&folder, "--system baseline -o out.txt");
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        // More than a pipe holds, so the output has been opened.
        child.stdin.as_ref().unwrap().write_all("hüt\n".repeat(50_000).as_bytes()).unwrap();
        let input = child.stdin.take();
        Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        assert!(!child.wait().unwrap().success());
        drop(input);
        assert_eq!(folder.names(), ["m.model", "train.tsv"]);
    }
}

#[test]
fn an_option_that_a_task_cannot_use_is_an_error() {
    let folder = Folder::with_model();
    folder.write("words.txt", "Haus\n");
    for (options, cause) in [
        ("--config notam --wordlist words.txt", "can't use a word list"),
        ("--config notam --target-text words.txt", "can't use a word list"),
        ("--config notam --lm words.txt", "can't use a word list"),
        ("--config notam --parallel words.txt words.txt", "can't use parallel files"),
        ("--task qcode --dev train.tsv", "can't use a dev set"),
        ("--task change --config fast", "the configuration is for words"),
    ] {
        assert_has(&folder.fail(&format!("train train.tsv -o n.model {options}"), ""), cause);
    }
}
