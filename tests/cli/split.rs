//! `split`

use crate::support::{Folder, assert_has};

fn splits(folder: &Folder, flags: &str) -> [Vec<String>; 3] {
    folder.run(&format!("split all.tsv -o . {flags}"), "");
    let segments = |text: String| text.split_terminator("\n\n").map(String::from).collect();
    ["train.tsv", "dev.tsv", "test.tsv"].map(|name| segments(folder.read(name)))
}

fn sizes(splits: &[Vec<String>; 3]) -> [usize; 3] {
    splits.each_ref().map(Vec::len)
}

#[test]
fn every_segment_goes_whole_to_one_split_as_the_seed_decides() {
    let folder = Folder::new();
    let segments: Vec<_> = (10..60).map(|at| format!("a{at}\tA\nb c\tbc\nähm\t")).collect();
    folder.write("all.tsv", segments.join("\n\n"));
    let first = splits(&folder, "");
    let mut all = first.concat();
    all.sort();
    assert_eq!((sizes(&first), all), ([40, 5, 5], segments));
    assert_eq!(splits(&folder, "--force"), first);
    assert_ne!(splits(&folder, "--overwrite --seed 2"), first);

    let units = splits(&folder, "--overwrite --by unit");
    assert_eq!(sizes(&units), [80, 10, 10]);
    assert_eq!(units.concat().iter().filter(|unit| *unit == "b c\tbc\nähm\t").count(), 50);
}

#[test]
fn one_endless_segment_is_split_by_windows() {
    let folder = Folder::new();
    folder.write("all.tsv", "a\tb\n".repeat(1000));
    assert_eq!(sizes(&splits(&folder, "")), [8, 1, 1]);
}

#[test]
fn no_file_is_lost_and_no_split_is_empty() {
    let folder = Folder::with_model();
    assert_has(&folder.fail("split train.tsv -o . --overwrite", ""), "an input too");
    folder.write("all.tsv", folder.read("train.tsv"));
    assert_has(&folder.fail("split all.tsv -o .", ""), "--force");
    assert_eq!(folder.read("train.tsv"), folder.read("all.tsv"));
    folder.write("all.tsv", "a\ta\nb\tb\nc\tc\n");
    assert_has(&folder.fail("split all.tsv -o parts", ""), "too few segments");
    assert_eq!(folder.names(), ["all.tsv", "m.model", "train.tsv"]);
}
