//! The routes for a user's file: its results, and the file again with them and the corrections.

use super::Server;
use super::api::Results;
use super::job::{Answer, Failure, json, limited, parse};
use crate::Options;
use crate::formats::{Input, Piece, Pieces};
use crate::model::Sink;
use crate::text::{Alternative, Normalized, Outcome, Segment};
use axum::response::IntoResponse;
use base64::prelude::{BASE64_STANDARD, Engine};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::io::{self, Write};
use std::path::Path;

/// The forms that a reviewer is offered for a unit.
const FORMS: usize = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Upload {
    name: String,
    /// In base64.
    content: String,
    #[serde(default)]
    options: Vec<String>,
    #[serde(default)]
    corrections: Vec<Correction>,
}

/// A reviewer's form for one unit. Segments and units are counted from 0.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Correction {
    segment: usize,
    unit: usize,
    source: String,
    normalized: String,
}

impl Upload {
    fn bytes(&self) -> Result<Vec<u8>, Failure> {
        BASE64_STANDARD
            .decode(&self.content)
            .map_err(|error| Failure::bad(format!("`content` is not base64: {error}")))
    }

    fn pieces<'a>(&self, server: &Server, bytes: &'a [u8]) -> Result<Pieces<'a>, Failure> {
        let options = (server.file_options)(&self.options)?;
        let format = options.format_of(Path::new(&self.name));
        Ok(format.read(Input::new(&self.name, bytes), &options)?)
    }

    fn segments(&self, server: &Server, bytes: &[u8]) -> Result<Vec<Segment>, Failure> {
        limited(self.pieces(server, bytes)?.filter_map(|piece| match piece {
            Ok(Piece::Segment(segment, _)) => Some(Ok(segment)),
            Ok(_) => None,
            Err(error) => Some(Err(error)),
        }))
    }
}

fn options() -> Options {
    Options { nbest: FORMS, ..Options::default() }
}

pub fn read(server: &Server, body: &[u8]) -> Answer {
    let upload: Upload = parse(body)?;
    let segments = upload.segments(server, &upload.bytes()?)?;
    Ok(json(&Results { results: server.model.run(&segments, &options())? }))
}

fn correct(result: &Normalized, corrections: Vec<Correction>) -> io::Result<Normalized> {
    let text = &result.text;
    let bytes: Vec<usize> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
    let outcomes = result.units.iter().map(|unit| Outcome {
        span: bytes[unit.start]..bytes[unit.end],
        category: unit.category,
        best: Alternative { normalized: unit.normalized.clone(), confidence: unit.confidence },
        others: unit.alternatives.clone(),
    });
    let mut outcomes: Vec<Outcome> = outcomes.collect();
    for Correction { unit, source, normalized, .. } in corrections {
        let outcome = outcomes.get_mut(unit).filter(|outcome| text[outcome.span.clone()] == source);
        let outcome = outcome.ok_or_else(|| {
            io::Error::other(format!(
                "`{source}` is not where its correction says; is this another model?"
            ))
        })?;
        outcome.others.retain(|other| other.normalized != normalized);
        outcome.best = Alternative { normalized, confidence: 1.0 };
    }
    Ok(Normalized::assemble(text, outcomes, result.flags.clone()))
}

pub fn write(server: &Server, body: &[u8]) -> Answer {
    let mut upload: Upload = parse(body)?;
    let bytes = upload.bytes()?;
    let count = upload.segments(server, &bytes)?.len();
    let mut corrections = FxHashMap::<usize, Vec<Correction>>::default();
    for correction in std::mem::take(&mut upload.corrections) {
        if correction.segment >= count {
            return Err(Failure::bad(format!("the file has no segment {}", correction.segment)));
        }
        if correction.normalized.contains(char::is_control) {
            return Err(Failure::bad("a correction holds a tab, a line break or another control"));
        }
        corrections.entry(correction.segment).or_default().push(correction);
    }
    let mut number = 0;
    let pieces = upload.pieces(server, &bytes)?.map(|piece| {
        let Ok(Piece::Segment(segment, echo)) = piece else { return piece };
        number += 1;
        let Some(own) = corrections.remove(&(number - 1)) else {
            return Ok(Piece::Segment(segment, echo));
        };
        let corrected =
            |result: &Normalized, output: &mut dyn Write| echo(&correct(result, own)?, output);
        Ok(Piece::Segment(segment, Box::new(corrected)))
    });
    let mut output = Vec::new();
    let sink = Sink { name: &upload.name, output: &mut output, format: None };
    server.model.stream(Box::new(pieces), sink, &options(), false)?;
    Ok(output.into_response())
}
