//! A JSON object a line. Keys that are not ours are kept as they were written.

use crate::{About, Definition, Input, Result, Writer};
use crate::{Line, Lines, Piece, Pieces, Problem, Purpose, ReadOptions};
use crate::{Normalized, Segment, Unit};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};
use std::io::{self, Write};

#[derive(Deserialize)]
struct Record {
    text: String,
    normalized: Option<String>,
    units: Option<Vec<RecordUnit>>,
}

#[derive(Deserialize)]
struct RecordUnit {
    source: Option<String>,
    normalized: Option<String>,
    start: Option<usize>,
    end: Option<usize>,
}

type Object = IndexMap<String, Box<RawValue>>;

pub(crate) struct Jsonl;

impl Definition for Jsonl {
    fn about(&self) -> About {
        About {
            name: "jsonl",
            description: "A JSON object a line, with `text`",
            extensions: &["jsonl", "ndjson"],
            has_forms: true,
            ..About::PLAIN
        }
    }

    fn read<'a>(&self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        Ok(read(input.lines(options), options))
    }

    fn writer(&self) -> Option<Box<dyn Writer>> {
        Some(Box::new(Self))
    }
}

fn read<'a>(mut lines: Lines<'a>, options: &ReadOptions) -> Pieces<'a> {
    let options = options.clone();
    Box::new(std::iter::from_fn(move || {
        let line = lines.next()?;
        Some(line.and_then(|line| {
            let number = line.number;
            piece(line, &options).map_err(|problem| lines.error(number, problem))
        }))
    }))
}

fn piece(line: Line, options: &ReadOptions) -> Result<Piece, Problem> {
    if line.text.trim().is_empty() {
        return Ok(Piece::Verbatim(line.text + line.ending));
    }
    let explain = |error: serde_json::Error| {
        format!(
            "expected a JSON object with `text` on each line: {}",
            error.to_string().replace(" at line 1 column", " at column")
        )
    };
    let mut object: Object = serde_json::from_str(&line.text).map_err(explain)?;
    let Record { text, normalized, units } = serde_json::from_str(&line.text).map_err(explain)?;
    let mut units = units.map(|units| locate(&text, units)).transpose()?;
    let labelled = units.iter().flatten().filter(|unit| unit.gold.is_some()).count();
    if options.purpose == Purpose::Normalize {
        if labelled > 0 || normalized.is_some() {
            options.may_replace("normalized forms")?;
        }
    } else if units.as_ref().is_none_or(|units| labelled < units.len()) {
        units = None;
        normalized
            .as_ref()
            .ok_or("it needs `normalized`, for the whole text or in each of its `units`")?;
    }
    let echo = move |result: &Normalized, output: &mut dyn Write| {
        // Given units keep their other keys too.
        let given: Vec<Object> = object
            .get("units")
            .and_then(|units| serde_json::from_str(units.get()).ok())
            .unwrap_or_default();
        let units = match given.len() != result.units.len() {
            true => to_raw_value(&result.units)?,
            false => to_raw_value(
                &given
                    .into_iter()
                    .zip(&result.units)
                    .map(|(old, new)| merge(old, new))
                    .collect::<io::Result<Vec<_>>>()?,
            )?,
        };
        object.insert("normalized".into(), to_raw_value(&result.normalized)?);
        object.insert("units".into(), units);
        if let Some(account) = &result.account {
            object = merge(object, account)?;
        }
        if !result.flags.is_empty() {
            object.insert("flags".into(), to_raw_value(&result.flags)?);
        }
        serde_json::to_writer(&mut *output, &object)?;
        output.write_all(line.ending.as_bytes())
    };
    Ok(Piece::Segment(
        Segment { units, gold: normalized, ..Segment::raw(text, line.number) },
        Box::new(echo),
    ))
}

fn merge(mut old: Object, new: &impl serde::Serialize) -> io::Result<Object> {
    old.extend(serde_json::from_str::<Object>(&serde_json::to_string(new)?)?);
    Ok(old)
}

/// Finds each unit in the text, by its offsets or else by its source.
fn locate(text: &str, units: Vec<RecordUnit>) -> Result<Vec<Unit>, String> {
    let bytes: Vec<usize> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
    let mut done = 0;
    let units = units.into_iter().zip(1..).map(|(unit, number)| {
        let span = match (unit.start, unit.end, &unit.source) {
            (Some(start), Some(end), _) => {
                bytes.get(start).zip(bytes.get(end)).map(|(&start, &end)| start..end)
            }
            (_, _, Some(source)) => {
                text[done..].find(source).map(|at| done + at..done + at + source.len())
            }
            _ => None,
        };
        let span = span.filter(|span| done <= span.start && span.start <= span.end);
        let span =
            span.filter(|span| unit.source.is_none_or(|source| source == text[span.clone()]));
        let span = span.ok_or(format!(
            "unit {number} is not found in `text` after the one before; offsets count code points"
        ))?;
        done = span.end;
        Ok(Unit::new(span, unit.normalized))
    });
    units.collect()
}

impl Writer for Jsonl {
    fn write(&mut self, result: &Normalized, output: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer(&mut *output, result)?;
        writeln!(output)
    }
}
