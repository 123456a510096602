//! The decoder against exhaustive search.

use super::*;
use crate::search::spell;
use crate::search::tests::{assert_best, fluency, language_model};
use crate::text::seeded;
use proptest::prelude::*;
use std::collections::BTreeMap;

/// A source, a target and four probabilities. `<` and `>` are a word's edges.
type Rule = (String, String, [f32; 4]);

fn table(rules: &[Rule]) -> Table {
    let token = |c| match c {
        '<' => "<w>".into(),
        '>' => "</w>".into(),
        ' ' => "<sp>".into(),
        _ => c.to_string(),
    };
    let side = |text: &str| text.chars().map(token).collect::<Vec<_>>().join(" ");
    let lines = rules.iter().map(|(source, target, [a, b, c, d])| {
        format!("{} ||| {} ||| {a} {b} {c} {d}\n", side(source), side(target))
    });
    Table::read_moses(lines.collect::<String>().as_bytes()).unwrap()
}

/// Every way to cover `rest` with rules: its output and its features.
fn derivations(rules: &[Rule], rest: &str) -> Vec<(String, Features)> {
    let Some(first) = rest.get(..1) else { return vec![Default::default()] };
    let mut steps: Vec<_> = rules.iter().filter(|rule| rest.starts_with(&rule.0)).collect();
    let copy = (first.into(), first.replace(['<', '>'], ""), [COPY_SCORE.exp(); 4]);
    if steps.iter().all(|rule| rule.0 != first) {
        steps.push(&copy);
    }
    let mut all = Vec::new();
    for (source, target, probabilities) in steps {
        let [a, b, c, d] = probabilities.map(f32::ln);
        let own = [a, b, c, d, 1.0, target.len() as f32, target.matches(' ').count() as f32];
        all.extend(derivations(rules, &rest[source.len()..]).into_iter().map(|(text, after)| {
            (target.clone() + &text, std::array::from_fn(|at| own[at] + after[at]))
        }));
    }
    all
}

fn rules(target: &'static str) -> impl Strategy<Value = Vec<Rule>> {
    // These survive the table's rounding.
    let probability = (0..24).prop_map(|eighths| (eighths as f32 / -8.0).exp());
    let rule = ("<?[ab]{1,2}>?|[ab]|[ab]|<|>", target, prop::array::uniform4(probability));
    prop::collection::vec(rule, 0..12)
}

fn weights() -> impl Strategy<Value = Vec<f32>> {
    let part = |range, count| prop::collection::vec(range, count);
    (part(0.0..1.0f32, 4), part(-1.0..1.0, 3), part(0.0..1.0, 3))
        .prop_map(|(phrases, counts, models)| [phrases, counts, models].concat())
}

/// Each output with the score of its best derivation.
fn exhaustive(
    rules: &[Rule],
    word: &str,
    models: &[&LanguageModel],
    weights: &[f32],
) -> BTreeMap<String, f32> {
    let mut best = BTreeMap::new();
    for (text, features) in derivations(rules, &format!("<{word}>")) {
        let mut features = features.to_vec();
        features.extend(models.iter().flat_map(|model| fluency(model, &text)));
        let known = best.entry(text).or_insert(f32::MIN);
        *known = dot(&features, weights).max(*known);
    }
    best
}

fn unlimited(outputs: usize) -> Limits {
    Limits { beam: 10_000, margin: 1e6, outputs }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_decoder_finds_what_exhaustive_search_finds(
        rules in rules("[ab]{1,2}|[ab] [ab]"),
        words in prop::collection::vec("[abc]{1,2}[ab]{0,3}", 2),
        corpus in prop::collection::vec("[ab]{1,4}( [ab]{1,2})?", 0..8),
        order in 1..5usize,
        weights in weights(),
        outputs in 1..6usize,
    ) {
        let models = [Level::Character, Level::Word];
        let models = models.map(|level| language_model(level, order, &corpus));
        let (table, models) = (table(&rules), models.each_ref());
        let mut decoder = Decoder::new(&table, &models, &weights, unlimited(outputs));
        for word in &words {
            let all = exhaustive(&rules, word, &models, &weights);
            assert_best(&decoder.decode(word), all.into_iter().collect(), outputs, &weights);
        }
    }

    #[test]
    fn forcing_finds_the_best_derivation_of_each_output(
        rules in rules("[ab ]{0,2}"),
        word in "[abc]{1,4}",
        weights in weights(),
    ) {
        let (table, weights) = (table(&rules), &weights[..FEATURES.len()]);
        let mut decoder = Decoder::new(&table, &[], weights, unlimited(1000));
        let found = decoder.decode(&word);
        let mut all = exhaustive(&rules, &word, &[], weights);
        for (text, score) in &all {
            prop_assert!((dot(&decoder.force(text).unwrap(), weights) - score).abs() < 1e-3);
        }
        prop_assert_eq!(decoder.force("x"), None);
        all.retain(|text, _| !text.split(' ').any(str::is_empty));
        assert_best(&found, all.into_iter().collect(), 1000, weights);
    }
}

#[test]
fn learned_changes_apply_to_a_new_word_and_unseen_characters_are_copied() {
    let pairs = [("huus", "haus"), ("muus", "maus"), ("luut", "laut"), ("salz", "salz")];
    let table = Table::train(&pairs.map(|pair| (pair.0, pair.1, 1.0)), Default::default());
    let model = language_model(Level::Character, 3, &pairs.map(|pair| pair.1));
    let weights: Vec<f32> = first_weights(&[&model]).iter().map(|weight| weight.value).collect();
    let mut decoder = Decoder::new(&table, &[&model], &weights, unlimited(1));
    assert_eq!(spell(&decoder.decode("luus")[0].symbols), "laus");
    assert_eq!(spell(&decoder.decode("huusø漢")[0].symbols), "hausø漢");
}
