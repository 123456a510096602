//! The page for whole messages, which shows each form as edits of its message.

use crate::eval::messages::MessageReport;
use crate::notam::Message;
use rayon::prelude::*;
use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use unicode_segmentation::UnicodeSegmentation;

/// Two texts with more tokens than this are shown as one replacement, since a diff's time is
/// quadratic at worst.
const MOST_TOKENS: usize = 40_000;

/// Runs of text, each with the element that shows it.
type Edits = Vec<(&'static str, String)>;

#[derive(Serialize)]
struct Row {
    gold: Edits,
    changed: bool,
    /// Each system's form, or None where it is right.
    forms: Vec<Option<Edits>>,
}

#[derive(Serialize)]
struct Data<'a> {
    title: &'a str,
    figures: String,
    systems: Vec<&'a str>,
    messages: Vec<Row>,
}

fn edits(text: &str, form: &str) -> Edits {
    let [old, new] = [text, form].map(|side| side.split_word_bounds().collect::<Vec<_>>());
    if old.len() + new.len() > MOST_TOKENS {
        return vec![("del", text.into()), ("ins", form.into())];
    }
    let runs = capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().flat_map(|change| {
        let (tag, before, after) = change.as_tag_tuple();
        match tag {
            DiffTag::Equal => vec![("span", old[before].concat())],
            _ => vec![("del", old[before].concat()), ("ins", new[after].concat())],
        }
    });
    runs.filter(|run| !run.1.is_empty()).collect()
}

impl MessageReport {
    pub fn page(&self, title: &str) -> String {
        // Copying has no edits to show.
        let systems = &self.systems[1..];
        let rows = self.pairs.par_iter().enumerate().map(|(at, (text, gold, distance))| {
            let outputs = systems.iter().map(|scores| &scores.outputs[at]);
            let forms = outputs.map(|form| (!Message::same(form, gold)).then(|| edits(text, form)));
            Row { gold: edits(text, gold), changed: *distance > 0, forms: forms.collect() }
        });
        let data = Data {
            title,
            figures: self.to_string(),
            systems: systems.iter().map(|scores| &*scores.name).collect(),
            messages: rows.collect(),
        };
        super::page(include_str!("messages.html"), include_str!("messages.js"), &data)
    }
}
