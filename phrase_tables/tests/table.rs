use normwerk_phrase_tables::{Settings, Table, Word};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn moses(table: &Table) -> String {
    let mut text = Vec::new();
    table.write_moses(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn found(table: &Table, word: &str, start: usize) -> Vec<(usize, String)> {
    let word = Word::new(word);
    table
        .matches(&word, start)
        .map(|(end, phrases)| (end, table.target(&phrases[0]).iter().collect()))
        .collect()
}

#[test]
fn one_walk_finds_every_phrase_at_a_place() {
    let text = "ü ||| e u ||| 1 1 0.6 1 ||| 0-0 0-1\nü ||| ü ||| 1 1 0.4 1\nü t </w> ||| e u t e </w> ||| 1 1 1 1\nü x ||| x ||| 1 1 1 1";
    let table = Table::read_moses(text.as_bytes()).unwrap();
    assert_eq!(found(&table, "hüt", 2), [(3, "eu".into()), (5, "eute".into())]);
    assert_eq!(found(&table, "hüt", 1), []);
}

#[test]
fn training_finds_a_regular_change() {
    let pairs = [
        ("chind", "kind"),
        ("chalt", "kalt"),
        ("chopf", "kopf"),
        ("hand", "hand"),
        ("alt", "alt"),
        ("topf", "topf"),
    ];
    let table =
        Table::train(&pairs.map(|(source, target)| (source, target, 1.0)), Settings::default());
    assert!(found(&table, "chue", 0).contains(&(3, "k".into())));
}

#[test]
fn damping_spares_a_frequent_word_but_keeps_it_from_deciding_for_others() {
    let pairs = [
        ("kam", "kam", 100.0),
        ("kol", "gol", 1.0),
        ("kis", "gis", 1.0),
        ("kur", "gur", 1.0),
        ("kam", "gam", 2.0),
    ];
    let table = |damping| {
        let mut settings = Settings::default();
        settings.damping = damping;
        Table::train(&pairs, settings)
    };
    assert_eq!(found(&table(1.0), "ke", 1), [(2, "k".into())]);
    assert_eq!(found(&table(0.0), "ke", 1), [(2, "g".into())]);
    assert_eq!(
        found(&table(0.0), "kam", 0).last().unwrap().1,
        found(&table(1.0), "kam", 0).last().unwrap().1
    );
}

#[test]
fn a_broken_line_is_named() {
    let error =
        Table::read_moses("a ||| b ||| 1 1 1 1\nab ||| b ||| 1 1 1 1".as_bytes()).unwrap_err();
    assert_eq!(error.to_string(), "line 2: `ab` is not one character");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_characters_survive_the_text_format(pairs in prop::collection::vec(("[ab|<&_\\[ 😀]{1,6}", "[ab|>\\] ü]{0,6}"), 0..12)) {
        let pairs: Vec<_> = pairs.iter().map(|(source, target)| (source.as_str(), target.as_str(), 1.0)).collect();
        let text = moses(&Table::train(&pairs, Settings::default()));
        prop_assert_eq!(moses(&Table::read_moses(text.as_bytes()).unwrap()), text);
    }
}
