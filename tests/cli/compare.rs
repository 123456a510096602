//! `compare`. `tests/browser/test_compare.py` uses the page in a browser.

use crate::support::{Folder, corpus};

#[test]
fn all_systems_of_the_model_are_compared() {
    let folder = Folder::with_model();
    let report = folder.run("evaluate train.tsv -m m.model --system baseline,csmt,full", "");
    assert_eq!(folder.run("compare train.tsv -m m.model", ""), report);
}

#[test]
fn markup_in_a_word_reaches_the_page_as_data() {
    let folder = Folder::new();
    folder.write("train.tsv", corpus());
    folder.write("gold.tsv", "</script><b>\t<!--<script>\nhüt\theute\n");
    folder.run("compare gold.tsv --train train.tsv --html page.html", "");
    let page = folder.read("page.html");
    assert!(!page.contains("<b>") && !page.contains("<!--"));
    let data = page.split_once("type=\"application/json\">").unwrap().1;
    let data = data.split_once("</script>").unwrap().0;
    let data: serde_json::Value = serde_json::from_str(data).unwrap();
    assert_eq!(data["units"][0][1], "</script><b>");
    assert_eq!(data["forms"], serde_json::json!([[["</script><b>", false], null]]));
}

#[test]
fn the_page_replaces_no_input_and_is_not_written_on_failure() {
    let folder = Folder::new();
    folder.write("gold.tsv", corpus());
    assert!(folder.fail("compare gold.tsv --html gold.tsv", "").contains("is an input too"));
    assert_eq!(folder.read("gold.tsv"), corpus());
    assert!(folder.fail("compare gold.tsv -m no.model --html page.html", "").contains("no.model"));
    assert!(!folder.path("page.html").exists());
}
