//! The statistics of a corpus of messages (Bravin 2020, section 3.1.1).

use super::messages::{DISTANCES, distance};
use crate::notam::Message;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::{Map, Value, json};
use std::cmp::Ordering;

type Words<'a> = FxHashSet<&'a str>;

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

fn share(part: usize, whole: usize) -> f64 {
    rounded(part as f64 / whole.max(1) as f64)
}

/// The tokens between spaces, without the punctuation around them.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let bare =
        text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    bare.filter(|word| !word.is_empty())
}

fn jaccard(a: &Words, b: &Words) -> f64 {
    if a == b { 1.0 } else { share(a.intersection(b).count(), a.union(b).count()) }
}

/// There is at least one value. Quartiles are the nearest ranks.
fn summary(mut values: Vec<f64>) -> Value {
    values.sort_by(f64::total_cmp);
    let count = values.len();
    let mean = values.iter().sum::<f64>() / count as f64;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count as f64;
    let quartile = |number: usize| values[(count * number).div_ceil(4).max(1) - 1];
    json!({
        "mean": rounded(mean), "deviation": rounded(variance.sqrt()), "min": quartile(0),
        "q1": quartile(1), "median": quartile(2), "q3": quartile(3), "max": quartile(4),
    })
}

/// Adds the facts of the raw or the rewritten texts, and returns their vocabulary.
fn add_side<'a>(facts: &mut Value, side: &str, texts: Vec<&'a str>) -> Words<'a> {
    let vocabulary: Words = texts.iter().copied().flat_map(words).collect();
    let numbers = vocabulary.iter().filter(|word| word.contains(char::is_numeric)).count();
    let with =
        |test: fn(&str) -> bool| share(texts.iter().filter(|t| test(t)).count(), texts.len());
    facts[format!("{side}_length")] =
        summary(texts.iter().map(|text| text.chars().count() as f64).collect());
    facts[format!("{side}_vocabulary")] =
        json!({"tokens": vocabulary.len(), "share_of_numbers": share(numbers, vocabulary.len())});
    facts[format!("{side}_shares")] = json!({
        "final_period": with(|text| text.trim_end().ends_with('.')),
        "due": with(|text| words(text).any(|word| word == "DUE")),
    });
    vocabulary
}

/// There is at least one message. Those with a gold form are compared with it.
pub fn message_facts(messages: &[Message]) -> Value {
    let coded = messages.iter().filter(|message| message.qcode.is_some()).count();
    let mut facts = json!({"messages": messages.len(), "with_qcode": coded});
    let raw = add_side(&mut facts, "raw", messages.iter().map(|message| &*message.text).collect());
    let pairs: Vec<(&str, &str)> = messages
        .iter()
        .filter_map(|message| Some((&*message.text, message.gold.as_deref()?)))
        .collect();
    if pairs.is_empty() {
        return facts;
    }
    let rewritten = add_side(&mut facts, "rewritten", pairs.iter().map(|pair| pair.1).collect());
    let distances: Vec<usize> = pairs.par_iter().map(|(text, gold)| distance(text, gold)).collect();
    let classes = DISTANCES.map(|(name, range)| {
        (name.to_string(), json!(distances.iter().filter(|&at| range.contains(at)).count()))
    });
    let becomes = |order: Ordering| {
        let is =
            |(text, gold): &&(&str, &str)| gold.chars().count().cmp(&text.chars().count()) == order;
        share(pairs.iter().filter(is).count(), pairs.len())
    };
    let similarities =
        pairs.iter().map(|(text, gold)| jaccard(&words(text).collect(), &words(gold).collect()));
    facts["vocabulary_jaccard"] = json!(jaccard(&raw, &rewritten));
    facts["shares"] = json!({
        "unchanged": share(distances.iter().filter(|&&distance| distance == 0).count(), pairs.len()),
        "shorter": becomes(Ordering::Less),
        "as_long": becomes(Ordering::Equal),
        "longer": becomes(Ordering::Greater),
    });
    facts["edit_distance"] = summary(distances.iter().map(|&distance| distance as f64).collect());
    facts["by_edit_distance"] = Map::from_iter(classes).into();
    facts["jaccard"] = summary(similarities.collect());
    facts
}
