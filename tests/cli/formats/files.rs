//! Several files in one call.

use super::{NORMALIZE, PAIRS, folder, holds_gold, refuses};

#[test]
fn each_input_gets_a_file_in_the_folder() {
    let folder = folder();
    folder.write("a.txt", "hüt");
    folder.write("b.xml", "<s><w>wii</w></s>");
    folder.run(&format!("{NORMALIZE} a.txt b.xml -o new/out/"), "");
    assert_eq!(folder.read("new/out/a.txt"), "heute");
    assert_eq!(folder.read("new/out/b.xml"), "<s><w norm=\"Wein\">wii</w></s>");
    folder.run(&format!("{NORMALIZE} a.txt b.xml --to pairs -o new"), "");
    assert_eq!(folder.read("new/b.tsv"), "wii\tWein\n\n");
    for (arguments, message) in [
        ("a.txt a.txt -o other/", "would be written here"),
        ("a.txt b.xml -o .", "is an input too"),
        ("b.xml b.xml", "name a folder"),
    ] {
        assert!(folder.fail(&format!("{NORMALIZE} {arguments}"), "").contains(message));
    }
    assert_eq!(folder.read("a.txt"), "hüt");
}

#[test]
fn joined_files_do_not_run_into_each_other() {
    let folder = folder();
    folder.write("a.txt", "hüt");
    folder.write("a.tsv", "hüt\n");
    folder.write("a.csv", "id,text\n1,hüt\n");
    for (arguments, output) in [
        ("a.txt a.txt", "heute\nheute\n"),
        ("a.tsv a.tsv", "hüt\theute\n\nhüt\theute\n\n"),
        ("a.txt a.csv --to csv", "\u{feff}text,normalized\nhüt,heute\nhüt,heute\n"),
    ] {
        assert_eq!(folder.run(&format!("{NORMALIZE} {arguments}"), ""), output);
    }
}

#[test]
fn some_formats_are_written_only_from_themselves() {
    for format in ["elan", "webanno", "whatsapp"] {
        refuses(&format!("--to {format}"), "hüt\n", &format!("only by adding to {format} input"));
    }
}

#[test]
fn parallel_files_are_aligned() {
    let folder = folder();
    folder.write("x.src", "hüt hani ziit\n\ngib\n");
    folder.write("x.tgt", "heute habe ich Zeit\n\ngib\n\n");
    holds_gold(&folder, "x.src", PAIRS);
    for corpus in ["--parallel x.src x.tgt", "x.src x.tgt"] {
        folder.run(&format!("train {corpus} --config fast -o x.model"), "");
        assert_eq!(folder.run("normalize -m x.model --system baseline", "hani\n"), "habe ich\n");
    }
    assert!(folder.fail("train x.src -o x.tgt", "").contains("is an input too"));
    folder.write("x.tgt", "heute\n");
    assert!(folder.fail("train x.src -o x.model", "").contains("it has 3 lines, and x.tgt has 1"));
}
