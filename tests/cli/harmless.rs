//! Text as people type it: what must stay, and the words behind odd spellings.

use crate::support::{Folder, assert_has, corpus};
use normwerk::{Normalizer, Options, Overrides};
use std::sync::LazyLock;

static GSW: LazyLock<Normalizer> = LazyLock::new(|| Normalizer::open("gsw").unwrap());

fn normalize(text: &str) -> String {
    GSW.normalize(&[text], &Options::default()).unwrap().remove(0).normalized
}

/// Each stays on its own, and among dialect.
#[track_caller]
fn assert_stay(texts: &[&str]) {
    for text in texts {
        assert_eq!(normalize(text), *text);
        assert_has(&normalize(&format!("hüt hani {text} nöd gfunde")), text);
    }
}

#[track_caller]
fn assert_become(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(normalize(text), *expected);
    }
}

#[test]
fn abbreviations_stay() {
    assert_stay(&["z.B.", "i.O.", "Dr. Meier am Di. oder Mo.", "u.a.", "d.h.", "z. B.", "i.d.R."]);
    assert_stay(&["St. Gallen", "Nr. 5", "Prof. Huber", "Fr. 20", "A. Keller"]);
    assert_become(&[("das gaht nöd. i bi müed.", "das geht nicht. ich bin müde.")]);
}

#[test]
fn acronyms_codes_and_masks_stay_and_shouted_words_do_not() {
    assert_stay(&["WM", "BE", "AU6", "SO", "EU", "GmbH", "HA12", "iPhone", "user_hani"]);
    assert_stay(&["NNN", "XXX", "xxx", "YYYY", "[NAME]", "{{name}}", "<ort>"]);
    assert_become(&[
        ("d WM isch in BE", "die WM ist in BE"),
        ("NÖD", "NICHT"),
        ("das isch GUET", "das ist GUT"),
        ("I BI MÜED", "ICH BIN MÜDE"),
    ]);
}

#[test]
fn units_and_single_letters_stay() {
    assert_stay(&["20 mg", "73 µm", "4 s", "(y)", "3 l", "5km", "120 km/h", "Plan A"]);
    assert_become(&[("D Sunne schiint", "Die Sonne scheint")]);
}

#[test]
fn files_and_gender_forms_stay() {
    assert_stay(&[
        "foti.jpg",
        r"C:\Users\hani\chuchi.txt",
        "~/hüt/ziit",
        "/home/hani",
        "d_ziit.PDF",
    ]);
    assert_stay(&["Lehrer*innen", "Pilot:in", "Schüler/-innen", "Student(inn)en", "jede*r"]);
    assert_become(&[("hüt/morn", "heute/morgen"), ("isch so:hüt nöd", "ist so:heute nicht")]);
}

#[test]
fn what_devices_put_inside_a_word_does_not_count() {
    for text in ["gaht's", "gaht’s", "gaht´s", "gaht`s", "gahtʼs", "ga\u{ad}ht's", "ga\u{200b}hts"]
    {
        assert_eq!(normalize(&format!("wie {text}?")), "wie geht es?");
    }
    assert_stay(&["Fuss\u{ad}ball", "McDonald’s"]);
}

#[test]
fn elided_words_are_words() {
    assert_become(&[
        ("i d'Stadt", "in die Stadt"),
        ("d'Auge", "die Augen"),
        ("ich gseh d'Schuel", "ich sehe die Schule"),
        ("d' Uussicht", "die Aussicht"),
        ("s’Huus", "das Haus"),
        ("z'spaat", "zu spät"),
        ("D'Chatz", "Die Katze"),
        ("i dChuchi", "in die Küche"),
    ]);
    let results = GSW.normalize_tokens(&[["i", "d'Stadt"]], &Options::default()).unwrap();
    assert_eq!(results[0].units[1].normalized, "die Stadt");
}

#[test]
fn spelled_out_umlauts_and_lengthened_letters_find_their_word() {
    assert_become(&[
        ("mer haend gaesse", "wir haben gegessen"),
        ("das isch schoen", "das ist schön"),
        ("das gaht nööd", "das geht nicht"),
        ("oeppis", "etwas"),
        ("ich bi mueed", "ich bin müde"),
        ("spoeter", "später"),
        ("guuuuet", "gut"),
        ("viiiiil z heiss", "viel zu heiss"),
    ]);
}

#[test]
fn names_and_standard_german_stay() {
    assert_stay(&["Ueli Gfeller", "San Francisco und LA", "Hans A. Keller", "Vitamin D"]);
    for text in ["Es gibt einige Filme.", "Ich habe es von ihm.", "Wir treffen uns am Bahnhof."] {
        assert_eq!(normalize(text), text);
    }
    assert_has(&normalize("en Frosch"), " Frosch");
    assert_become(&[("s'isch guet", "es ist gut"), ("ICH HA KEI ZIIT", "ICH HABE KEINE ZEIT")]);
}

#[test]
fn each_stretch_in_another_language_stays() {
    for text in ["on y va", "me too", "ci vediamo domani", "see you at the station"] {
        assert_eq!(normalize(text), text);
    }
    for (dialect, standard, foreign) in [
        ("ich chume spöter", "ich komme später", "i am so sorry for the delay"),
        ("hüt hani kei ziit", "heute habe ich keine Zeit", "mais on se voit demain si tu veux"),
    ] {
        assert_eq!(normalize(&format!("{dialect}, {foreign}")), format!("{standard}, {foreign}"));
        assert_eq!(normalize(&format!("{foreign}. {dialect}")), format!("{foreign}. {standard}"));
    }
}

#[test]
fn a_corpus_that_changes_such_tokens_wins() {
    let own =
        "gib\tgib\nWM\tWeltmeisterschaft\n\nhüt\theute\nz.B.\tzum Beispiel\n\ngn8\tgute Nacht\n\n";
    let folder = Folder::trained_on(&(corpus() + &own.repeat(6)), "--config fast");
    assert_eq!(
        folder.normalize("", "gib WM\nhüt z.B.\ngn8\ngib EM z.T. 8er\n"),
        "gib Weltmeisterschaft\nheute zum Beispiel\ngute Nacht\ngib EM z.T. 8er"
    );
}

#[test]
fn overrides_are_utf8_whatever_the_input_is_and_may_be_long() {
    let folder = Folder::with_model();
    folder.write("own.tsv", "hüt\theutzutage\n");
    folder.write("old.txt", b"h\xfct\n");
    assert_eq!(
        folder.normalize("old.txt --encoding windows-1252 --overrides own.tsv", ""),
        "heutzutage"
    );
    assert_has(&folder.fail("normalize -m m.model --overrides old.txt", ""), "in UTF-8");

    let (long, mut overrides, mut options) =
        ("ja ".repeat(700), Overrides::default(), Options::default());
    overrides.insert(&format!("{long}gäll"), "ja");
    options.overrides = overrides.into();
    let results = GSW.normalize(&[format!("{}{long}gäll", "so ".repeat(700))], &options).unwrap();
    assert!(results[0].normalized.ends_with("so so ja"));
}

#[test]
fn a_character_model_may_have_a_mark_for_the_space() {
    let folder = Folder::with_model();
    let unigrams = "-1.5\t<unk>\n-99\t<s>\n-0.5\t</s>\n-0.9\t<space>\n-0.6\ta\n-0.6\te\n";
    folder.write("c.arpa", format!("\\data\\\nngram 1=6\n\n\\1-grams:\n{unigrams}\n\\end\\\n"));
    folder.train("--config fast --lm c.arpa");
    let facts = folder.json("inspect m.model --json", "");
    assert_eq!(facts["language_models"].as_array().unwrap().last().unwrap()["level"], "character");
}
