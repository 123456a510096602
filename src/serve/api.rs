//! The routes for texts, tokens and what the model is.

use super::Server;
use super::job::{Answer, Failure, json, limited, parse};
use crate::formats::Format;
use crate::text::{LONGEST_WORD, Normalized, Segment, fold};
use crate::{Options, Overrides, System};
use axum::http::StatusCode;
use clap::ValueEnum;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

const MAX_NBEST: usize = 20;
/// The bytes of an override's source. The time to find overrides grows with the longest.
pub const LONGEST_SOURCE: usize = 128;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Batch {
    texts: Option<Vec<String>>,
    tokens: Option<Vec<Vec<String>>>,
    #[serde(default)]
    system: System,
    nbest: Option<usize>,
    #[serde(default)]
    min_confidence: f32,
    #[serde(default)]
    overrides: IndexMap<String, String>,
}

#[derive(Serialize)]
pub struct Results {
    pub results: Vec<Normalized>,
}

pub fn normalize(server: &Server, body: &[u8]) -> Answer {
    let batch: Batch = parse(body)?;
    let nbest = batch.nbest.unwrap_or(1);
    if nbest > MAX_NBEST {
        return Err(Failure::bad(format!("`nbest` is over the limit of {MAX_NBEST}")));
    }
    let mut overrides = Overrides::default();
    for (source, form) in &batch.overrides {
        if source.len().max(form.len()) > LONGEST_SOURCE {
            let problem = format!("an override is longer than the limit of {LONGEST_SOURCE} bytes");
            return Err(Failure::bad(problem));
        }
        overrides.insert(source, form);
    }
    let options = Options {
        system: batch.system,
        nbest,
        min_confidence: batch.min_confidence,
        overrides: overrides.into(),
    };
    let given = |tokens: Vec<String>| {
        Ok(Segment::from_units(tokens.into_iter().map(|token| (token, None)), 0))
    };
    let segments = match (batch.texts, batch.tokens) {
        (Some(texts), None) => limited(texts.into_iter().map(|text| Ok(Segment::raw(text, 0))))?,
        (None, Some(tokens)) => limited(tokens.into_iter().map(given))?,
        _ => return Err(Failure::bad("send either `texts` or `tokens`")),
    };
    Ok(json(&Results { results: server.model.run(&segments, &options)? }))
}

pub fn model(server: &Server, _: &[u8]) -> Answer {
    let formats = Format::value_variants().iter().filter_map(Format::to_possible_value);
    Ok(json(&serde_json::json!({
        "version": env!("CARGO_PKG_VERSION"),
        "systems": server.model.systems(),
        "attention": server.model.systems().contains(&System::Nmt),
        "notam": server.model.notam().is_ok(),
        "formats": formats.map(|format| format.get_name().to_string()).collect::<Vec<_>>(),
    })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pair {
    source: String,
    normalized: String,
}

/// A code point of an item E.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Place {
    text: String,
    #[serde(default)]
    at: usize,
}

pub fn attention(server: &Server, body: &[u8]) -> Answer {
    let Ok(notam) = server.model.notam() else { return word_attention(server, body) };
    let Place { text, at } = parse(body)?;
    let text = &limited([Ok(Segment::raw(text, 0))].into_iter())?[0].text;
    let at = text.char_indices().nth(at).map_or(text.len(), |(byte, _)| byte);
    let rewriter = notam.rewriter(server.model.device).ok_or_else(|| {
        Failure::new(StatusCode::UNPROCESSABLE_ENTITY, "the model has no transformer")
    })?;
    Ok(json(&rewriter.attention(text, at).ok_or_else(|| Failure::bad("the text is empty"))?))
}

fn word_attention(server: &Server, body: &[u8]) -> Answer {
    let pair: Pair = parse(body)?;
    let [source, normalized] =
        [&pair.source, &pair.normalized].map(|side| fold(side).chars().collect::<Vec<_>>());
    if source.is_empty() || source.len().max(normalized.len()) > LONGEST_WORD {
        return Err(Failure::bad(format!("a word must have 1 to {LONGEST_WORD} characters")));
    }
    let weights = server.model.words()?.attention(&pair.source, &pair.normalized);
    let weights = weights.ok_or_else(|| {
        let problem = "the model has no network that knows these characters";
        Failure::new(StatusCode::UNPROCESSABLE_ENTITY, problem)
    })?;
    Ok(json(&serde_json::json!({"source": source, "normalized": normalized, "weights": weights})))
}
