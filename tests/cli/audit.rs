//! `audit`

use crate::support::{Folder, corpus};
use serde_json::Value;

/// The corpus with a rare, right label, and two wrong ones, whose lines are returned.
fn planted(keep: impl Fn(&str) -> bool) -> (Folder, [usize; 2]) {
    let text = corpus() + "gib\tgib\nmer\tmir\nvelo\tFahrrad\n";
    let mut lines: Vec<&str> = text.lines().filter(|line| keep(line)).collect();
    let wrong = [("händ\thaben", "händ\tHände", 3), ("hüt\theute", "hüt\tHüte", 20)];
    let numbers = wrong.map(|(right, wrong, skip)| {
        let at = (0..lines.len()).filter(|&at| lines[at] == right).nth(skip).unwrap();
        lines[at] = wrong;
        at + 1
    });
    let folder = Folder::new();
    folder.write("corpus.tsv", lines.join("\n"));
    (folder, numbers)
}

#[test]
fn planted_errors_come_first() {
    let (folder, lines) = planted(|_| true);
    let doubts = folder.run("audit corpus.tsv --folds 3 --json", "");
    let mut doubts: Vec<Value> = serde_json::from_str(&doubts).unwrap();
    assert!(doubts[2..].iter().any(|doubt| doubt["source"] == "velo"));
    doubts[..2].sort_by_key(|doubt| doubt["line"].as_u64());
    assert_eq!([&doubts[0]["line"], &doubts[1]["line"]], [lines[0], lines[1]]);
    let fields = ["before", "source", "after", "gold", "normalized"].map(|key| &doubts[0][key]);
    assert_eq!(fields, ["mer", "händ", "kei muus", "Hände", "haben"]);
    assert!(doubts[0]["gold_probability"].as_f64().unwrap() < 0.1);
}

#[test]
fn lines_are_right_in_a_corpus_without_segment_breaks() {
    let (folder, lines) = planted(|line| !line.is_empty());
    let table = folder.run("audit corpus.tsv --folds 3 --top 2", "");
    assert_eq!(table.lines().count(), 3);
    for (line, context) in lines.into_iter().zip(["mer [händ] kei", "[hüt] hani"]) {
        let listed = |row: &str| row.starts_with(&format!("{line} ")) && row.contains(context);
        assert!(table.lines().any(listed), "{table}");
    }
}

#[test]
fn too_many_folds_are_refused() {
    let folder = Folder::new();
    folder.write("corpus.tsv", "hüt\theute\n");
    assert!(folder.fail("audit corpus.tsv", "").contains("corpus.tsv: 5 folds need more"));
    folder.command("audit corpus.tsv --folds 1").assert().code(2);
}
