//! Descriptions of models and corpora.

use super::messages_corpus::message_facts;
use super::rows::Alignment;
use crate::notam::Message;
use crate::store::{MAGIC, Reader};
use crate::text::grid::grid;
use crate::words::Lexicon;
use crate::{Corpus, Normalizer};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fmt;
use std::io::Read;
use std::path::Path;

/// Named figures, as a JSON object. It prints a line for each, and for each record of a list.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Facts(pub Value);

impl Normalizer {
    /// Whether a path names a model, and not a corpus.
    pub fn is_model(path: &Path) -> bool {
        let mut start = [0; MAGIC.len()];
        let has_magic = path.is_file()
            && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *MAGIC;
        has_magic
            || matches!(path.to_str(), Some("gsw" | "notam"))
            || path.extension().is_some_and(|extension| extension == "model")
    }

    /// Its sizes, its origin, its systems and the parts of its file.
    pub fn describe(&self) -> Facts {
        let (mut facts, bytes) = (self.engine.facts(), self.to_bytes());
        let parts = Reader::new("model", &bytes).expect("just written").parts.into_iter();
        let parts = parts.map(
            |part| json!({"name": part.name, "version": part.version, "bytes": part.bytes.len()}),
        );
        (facts["systems"], facts["parts"]) = (json!(self.systems()), parts.collect());
        Facts(facts)
    }

    /// The whole configuration that it was trained with, as TOML. The rules for NOTAMs have none.
    pub fn configuration(&self) -> Option<String> {
        self.engine.configuration()
    }
}

impl Message {
    /// The lengths and vocabularies of messages, and how their rewritten forms differ.
    pub fn describe(messages: &[Self]) -> Facts {
        Facts(if messages.is_empty() { json!({"messages": 0}) } else { message_facts(messages) })
    }
}

impl Corpus {
    /// Its sizes, and how its units are aligned.
    pub fn describe(&self) -> Facts {
        let pairs = || self.segments.iter().flat_map(|segment| segment.pairs());
        let mut alignments = BTreeMap::<Alignment, usize>::new();
        for alignment in self.segments.iter().flat_map(Alignment::of) {
            *alignments.entry(alignment).or_default() += 1;
        }
        Facts(json!({
            "segments": self.segments.len(),
            "units": self.units(),
            "changed_units": pairs().filter(|pair| pair.0 != pair.1).count(),
            "alignments": alignments,
            "distinct": Lexicon::train(&self.sentences().iter().collect::<Vec<_>>()).facts(),
        }))
    }
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(values) => values.iter().map(inline).collect::<Vec<_>>().join(" "),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| format!("{} {}", key.replace('_', " "), inline(value)))
            .collect::<Vec<_>>()
            .join(", "),
        Value::Number(number) if number.is_f64() => number
            .as_f64()
            .map(|value| ((value * 1e4).round() / 1e4).to_string())
            .unwrap_or_default(),
        other => other.to_string(),
    }
}

impl fmt::Display for Facts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let rows = self.0.as_object().into_iter().flatten().flat_map(|(key, value)| {
            let records = value
                .as_array()
                .filter(|values| values.iter().all(Value::is_object))
                .map_or(std::slice::from_ref(value), Vec::as_slice);
            records.iter().enumerate().map(|(at, record)| {
                vec![if at == 0 { key.replace('_', " ") } else { String::new() }, inline(record)]
            })
        });
        formatter.write_str(&grid(&rows.collect::<Vec<_>>(), 2))
    }
}
