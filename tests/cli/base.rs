//! `train --base`

use crate::support::{Folder, assert_has};

fn pairs(text: &str) -> String {
    let line = |unit: &str| match unit.split_once('>') {
        Some((source, target)) => format!("{source}\t{}\n", target.replace('_', " ")),
        None => format!("{unit}\t{unit}\n"),
    };
    text.lines().map(|text| String::from_iter(text.split(' ').map(line)) + "\n").collect()
}

fn adapted(corpus: &str) -> Folder {
    let folder = Folder::new();
    folder.write("own.tsv", pairs(corpus));
    folder.run("train own.tsv --base gsw -o m.model", "");
    folder
}

#[test]
fn a_few_pairs_win_and_all_else_stays_as_in_the_base() {
    let folder = adapted("ich gang>gehe go>gehen luege>gucken\ndas isch>ist en>ein zwurbel>Wirbel");
    assert_eq!(folder.normalize("", "mer wänd luege"), "wir wollen gucken");
    assert_has(&folder.normalize("", "er het en zwurbel"), " Wirbel");
    let other = "hüt hani kei ziit, chunsch morn?";
    assert_eq!(folder.normalize("", other), "heute habe ich keine Zeit, kommst morgen?");

    // It can be the base of the next, also in its own place.
    folder.write("more.tsv", pairs("ich ha>habe kei>keine ziit>Musse"));
    folder.run("train more.tsv --base m.model --config fast -o m.model", "");
    assert_eq!(folder.normalize("", "kei ziit\nmer wänd luege"), "keine Musse\nwir wollen gucken");
}

#[test]
fn letter_case_and_sharp_s_follow_the_corpus() {
    let folder = adapted("Das>das Huus>haus isch>ist gross>groß\nich ha>habe kei>keine ziit>zeit");
    assert_eq!(folder.normalize("", "Uf de Strass isch es heiss"), "auf der straße ist es heiß");
    assert_eq!(
        folder.normalize("", "ich weiss, dass es Wasser git"),
        "ich weiß, dass es wasser gibt"
    );
}

#[test]
fn both_accuracies_are_reported_and_a_weak_model_is_told_of_the_base() {
    let folder = Folder::new();
    folder.write("own.tsv", pairs("ich gang>gehe go>gehen luege>gucken"));
    let dev = "mer>wir wänd>wollen luege>gucken\nhüt>heute hani>habe_ich kei>keine ziit>Zeit !\n";
    folder.write("dev.tsv", pairs(&dev.repeat(4)));
    let said = folder.stderr("train own.tsv --dev dev.tsv --base gsw -o m.model");
    assert_has(&said, "32 held-out units: 87.5% for the base, 100.0% now");
    assert_has(
        &folder.stderr("train own.tsv --dev dev.tsv --config fast -o m.model"),
        "gsw gets 87.5%",
    );
    assert_has(&folder.fail("train own.tsv --base notam -o m.model", ""), "model for words");
}
