//! `normalize`

use crate::support::Folder;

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
