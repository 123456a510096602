//! `normwerk inspect`

use super::shared::{Reading, print, print_json};
use crate::eval::{Alignment, grid, message_facts};
use crate::formats::{Format, Purpose};
use crate::lexicon::Lexicon;
use crate::model::file::{MAGIC, Reader};
use crate::model::{Engine, words::Words};
use crate::{Corpus, Error, Normalizer, Result};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Describe a model or a corpus
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  normwerk inspect gsw\n  normwerk inspect train.tsv --json\n  normwerk inspect notams.jsonl --messages\n  normwerk inspect my.model --config > my.toml"
)]
pub struct Arguments {
    /// A model file, a built-in model's name, or a file with gold forms
    #[arg(value_name = "MODEL|CORPUS")]
    file: PathBuf,
    /// Print the model's configuration as TOML
    #[arg(long, conflicts_with = "json")]
    config: bool,
    /// Describe a corpus as whole messages, such as NOTAMs; it needs no gold forms then
    #[arg(long, conflicts_with = "config")]
    messages: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

fn is_model(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    let has_magic = path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *MAGIC;
    has_magic
        || matches!(path.to_str(), Some("gsw" | "notam"))
        || path.extension().is_some_and(|extension| extension == "model")
}

fn lexicon_facts(lexicon: &Lexicon) -> Value {
    let entries = lexicon.entries();
    json!({
        "sources": entries.len(),
        "ambiguous_sources": entries.iter().filter(|entry| entry.1.len() > 1).count(),
        "pairs": entries.iter().map(|entry| entry.1.len()).sum::<usize>(),
    })
}

fn corpus_facts(corpus: &Corpus) -> Value {
    let pairs = || corpus.segments.iter().flat_map(|segment| segment.pairs());
    let mut alignments = BTreeMap::<Alignment, usize>::new();
    corpus
        .segments
        .iter()
        .flat_map(Alignment::of)
        .for_each(|alignment| *alignments.entry(alignment).or_default() += 1);
    json!({
        "segments": corpus.segments.len(),
        "units": pairs().count(),
        "changed_units": pairs().filter(|pair| pair.0 != pair.1).count(),
        "alignments": alignments,
        "distinct": lexicon_facts(&Lexicon::train(&corpus.sentences().iter().collect::<Vec<_>>(), &[])),
    })
}

fn word_facts(words: &Words) -> Value {
    let models = words.roles.iter().zip(&words.knowledge.models).map(|(role, model)| {
        let (order, ngrams) = model.ngrams().map(|ngrams| (ngrams.model.order(), ngrams.model.ngrams())).unzip();
        json!({"level": model.level(), "order": order, "source": role.source, "ngrams": ngrams, "systems": role.systems})
    });
    let nets = words.nets.as_ref().map_or(&[][..], |nets| nets.ensemble.nets());
    json!({
        "corpora": words.origin.corpora.iter().map(|(units, weight)| json!({"units": units, "weight": format!("{weight}").parse::<f64>().ok()})).collect::<Vec<_>>(),
        "dev_units": words.origin.dev_units,
        "seed": words.origin.seed,
        "lexicon": lexicon_facts(&words.knowledge.lexicon),
        "phrases": words.knowledge.table.phrases(),
        "language_models": models.collect::<Vec<_>>(),
        "networks": nets.len(),
        "parameters_each": nets.first().map_or(0, |net| net.parameters()),
    })
}

fn model_facts(model: &Normalizer) -> Result<Value> {
    let mut facts = match &model.engine {
        Engine::Words(words) => word_facts(words),
        Engine::Notam(notam) => json!({
            "table_rows": notam.rules.rows(),
            "qcodes": notam.qcodes.as_ref().map_or(0, |qcodes| qcodes.codes()),
            "subwords": notam.nets.as_ref().map_or(0, |nets| nets.subwords.symbols()),
            "transformer_parameters": notam.nets.iter().flat_map(|nets| &nets.transformer).map(|net| net.parameters()).sum::<usize>(),
            "classifier_parameters": notam.nets.iter().flat_map(|nets| &nets.classifier).map(|net| net.parameters()).sum::<usize>(),
        }),
    };
    let bytes = model.to_bytes();
    let parts = Reader::new("model", &bytes)?
        .parts
        .into_iter()
        .map(|part| json!({"name": part.name, "version": part.version, "bytes": part.bytes.len()}));
    (facts["systems"], facts["parts"]) = (json!(model.systems()), parts.collect());
    Ok(facts)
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

/// A line for each fact, and for each record of a list.
pub fn lines(facts: &Value) -> String {
    let rows = facts.as_object().into_iter().flatten().flat_map(|(key, value)| {
        let records = value
            .as_array()
            .filter(|values| values.iter().all(Value::is_object))
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        records.iter().enumerate().map(|(at, record)| {
            vec![if at == 0 { key.replace('_', " ") } else { String::new() }, inline(record)]
        })
    });
    grid(&rows.collect::<Vec<_>>(), 2)
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        if self.config {
            let bytes = Normalizer::open(&self.file)?.to_bytes();
            let config =
                Reader::new(self.file.display(), &bytes)?.find::<String>("configuration")?;
            let none = || Error::input(self.file.display(), None, "the model has no configuration");
            return print(config.ok_or_else(none)?);
        }
        let facts = if is_model(&self.file) {
            model_facts(&Normalizer::open(&self.file)?)?
        } else if self.messages || self.reading.options().format_of(&self.file) == Format::Notam {
            message_facts(&super::notam::messages(&self.file, &self.reading, Purpose::Normalize)?)
        } else {
            corpus_facts(&self.reading.corpus(&self.file)?)
        };
        if self.json { print_json(&facts) } else { print(lines(&facts)) }
    }
}
