//! A JSON object a line. Our keys are put into the line, whose other bytes stay.

use crate::convert::columns;
use crate::spelling::fold;
use crate::{About, Column, Definition, Input, Result, WriteOptions, Writer};
use crate::{Error, Line, Piece, Pieces, Problem, Purpose, ReadOptions};
use crate::{Normalized, Segment, Unit};
use indexmap::IndexMap;
use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::LazyLock;

const TEXT: &str = "text";
const NORMALIZED: &str = "normalized";
const UNITS: &str = "units";

#[derive(Deserialize)]
struct RecordUnit {
    source: Option<String>,
    normalized: Option<String>,
    start: Option<usize>,
    end: Option<usize>,
}

pub(crate) struct Jsonl;

impl Definition for Jsonl {
    fn about(&self) -> About {
        About {
            name: "jsonl",
            description: "A JSON object a line, with `text`",
            extensions: &["jsonl", "ndjson"],
            has_forms: true,
            has_columns: true,
            ..About::PLAIN
        }
    }

    fn recognizes(&self, start: &str) -> bool {
        let mut lines = start.lines().map(str::trim).filter(|line| !line.is_empty());
        let (Some(first), second) = (lines.next(), lines.next()) else { return false };
        match (Object::parse(first), second) {
            (Ok(record), Some(second)) => !record.values.is_empty() && second.starts_with('{'),
            // One object alone is any JSON file, unless it has our key.
            (Ok(record), None) => record.values.contains_key(TEXT),
            // The first record may be longer than what we see of the file.
            (Err(error), _) => {
                error.is_eof() && second.is_none() && first.starts_with(r#"{"text":"#)
            }
        }
    }

    fn read<'a>(&self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        let (name, own) = (input.name.clone(), options.clone());
        let read = move |line: Result<Line>| {
            let line = line?;
            let number = line.number;
            piece(line, &own).map_err(|problem| Error::input(&name, number, problem))
        };
        Ok(Box::new(input.lines(options).map(read)))
    }

    fn writer(&self, options: WriteOptions) -> Option<Box<dyn Writer>> {
        Some(Box::new(NewJsonl(options)))
    }
}

/// JSON with U+FFFD for each lone surrogate, such as half an emoji. Every offset stays.
pub fn mend(json: &str) -> std::borrow::Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pair = r"\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}";
        Regex::new(&format!(r"\\\\|{pair}|(\\u[dD][89a-fA-F][[:xdigit:]]{{2}})"))
            .expect("a valid pattern")
    });
    ESCAPE.replace_all(json, |found: &Captures| {
        if found.get(1).is_some() { r"\ufffd" } else { &found[0] }.to_string()
    })
}

/// A JSON object as it was written.
struct Object {
    json: String,
    /// The bytes of each key's value.
    values: IndexMap<String, Range<usize>>,
}

/// The bytes that a value takes of the JSON that it was read from.
pub fn span(json: &str, value: &RawValue) -> Range<usize> {
    let start = value.get().as_ptr() as usize - json.as_ptr() as usize;
    start..start + value.get().len()
}

/// `json` with other text in place of some spans, which don't overlap.
pub fn splice(json: &str, mut changes: Vec<(Range<usize>, String)>) -> String {
    changes.sort_by_key(|change| change.0.start);
    let (mut spliced, mut done) = (String::new(), 0);
    for (span, text) in changes {
        spliced.extend([&json[done..span.start], &text]);
        done = span.end;
    }
    spliced + &json[done..]
}

/// The keys of a struct, each with its value as JSON.
fn fields(value: &impl Serialize) -> serde_json::Result<IndexMap<String, String>> {
    let json = serde_json::to_string(value)?;
    let values: IndexMap<String, &RawValue> = serde_json::from_str(&json)?;
    Ok(values.into_iter().map(|(key, value)| (key, value.get().into())).collect())
}

impl Object {
    fn parse(json: &str) -> serde_json::Result<Self> {
        let mended = mend(json);
        let values: IndexMap<String, &RawValue> = serde_json::from_str(&mended)?;
        let values = values.into_iter().map(|(key, value)| (key, span(&mended, value)));
        Ok(Self { json: json.into(), values: values.collect() })
    }

    /// A key's value as JSON, unless it is missing or null.
    fn raw(&self, key: &str) -> Option<&str> {
        Some(&self.json[self.values.get(key)?.clone()]).filter(|&value| value != "null")
    }

    fn get<T: DeserializeOwned>(&self, key: &str, kind: &str) -> Result<Option<T>, String> {
        let value = self.raw(key).map(|value| serde_json::from_str(&mend(value)));
        value.transpose().map_err(|_| format!("expected {kind} in `{key}`"))
    }

    /// The key that a column stands for, in the object's spelling.
    fn key(&self, column: Option<&Column>, usual: &str) -> Result<String, String> {
        let name = match column {
            None => usual,
            Some(Column::Name(name)) => name,
            Some(Column::Index(index)) => {
                (self.values.keys().nth(*index)).ok_or(format!("there is no key {}", index + 1))?
            }
        };
        let other_case = || self.values.keys().find(|key| fold(key) == fold(name));
        let key = (!self.values.contains_key(name)).then(other_case).flatten();
        Ok(key.map_or(name, String::as_str).into())
    }

    /// The JSON with these values. Keys that it lacks are added at its end.
    fn with(&self, values: IndexMap<String, String>) -> serde_json::Result<String> {
        let end = self.values.values().map(|span| span.end).max().unwrap_or_default();
        let changes = values.into_iter().map(|(key, value)| match self.values.get(&key) {
            Some(span) => Ok((span.clone(), value)),
            None => Ok((end..end, format!(",{}:{value}", serde_json::to_string(&key)?))),
        });
        Ok(splice(&self.json, changes.collect::<serde_json::Result<_>>()?))
    }
}

fn piece(line: Line, options: &ReadOptions) -> Result<Piece, Problem> {
    let Line { text: json, ending, number } = line;
    if json.trim().is_empty() {
        return Ok(Piece::Verbatim(json + ending));
    }
    let record = Object::parse(&json).map_err(|error| {
        let error = error.to_string().replace(" at line 1 column", " at column");
        format!("expected a JSON object with `text` on each line: {error}")
    })?;
    let source = record.key(options.table.source.as_ref(), TEXT)?;
    let target = record.key(options.table.target.as_ref(), NORMALIZED)?;
    let text: String = record.get(&source, "a string")?.ok_or_else(|| {
        if record.values.contains_key(&source) {
            return Problem::new(format!(
                "`{source}` is null; give it a string, which may be empty"
            ));
        }
        let keys: Vec<&str> = record.values.keys().take(20).map(String::as_str).collect();
        Problem::new(format!("the object has no `{source}` (its keys: {})", keys.join(", ")))
            .remedy("name the text's key with", "source_column")
    })?;
    let gold: Option<String> = record.get(&target, "a string")?;
    let units = record.get(UNITS, "a list of objects with `source`, or `start` and `end`")?;
    let mut units = units.map(|units| locate(&text, units)).transpose()?;
    let labelled = units.iter().flatten().filter(|unit| unit.gold.is_some()).count();
    let has_forms = labelled > 0 || gold.is_some();
    // The units hold the forms of `normalized`, which another key may contradict.
    let is_other_key = fold(&target) != NORMALIZED;
    if options.purpose == Purpose::Normalize {
        if has_forms {
            options.may_replace("normalized forms")?;
        }
    } else if is_other_key || units.as_ref().is_none_or(|units| labelled < units.len()) {
        units = None;
        if gold.is_none() {
            let elsewhere =
                if is_other_key { "" } else { ", for the whole text or in each of its `units`" };
            return Err(Problem::new(format!("it needs `{target}`{elsewhere}"))
                .remedy("name another key with", "target_column"));
        }
    }
    let others = record.values.keys().filter(|&key| *key != source && *key != target);
    let scalar = |key: &String| match record.get(key, "a value").ok()?? {
        serde_json::Value::String(text) => Some(text),
        other => {
            (other.is_number() || other.is_boolean()).then(|| record.raw(key))?.map(Into::into)
        }
    };
    let others = others.filter(|key| record.raw(key).is_some_and(|it| !it.starts_with(['[', '{'])));
    let metadata = others.filter_map(|key| Some((key.clone(), scalar(key)?))).collect();
    let overwrite = options.overwrite || options.purpose != Purpose::Normalize;
    let echo = move |result: &Normalized, output: &mut dyn Write| {
        if result.is_skipped && has_forms {
            return write!(output, "{}{ending}", record.json);
        }
        let mut values = IndexMap::from([
            (target, serde_json::to_string(&result.normalized)?),
            (UNITS.into(), write_units(record.raw(UNITS), result)?),
        ]);
        values.extend(result.account.as_ref().map(fields).transpose()?.into_iter().flatten());
        if !result.flags.is_empty() {
            values.insert("flags".into(), serde_json::to_string(&result.flags)?);
        }
        let is_taken = |key: &&String| !overwrite && *key != UNITS && record.raw(key).is_some();
        if let Some(key) = values.keys().find(is_taken) {
            let problem = format!(
                "line {number} of the input has a `{key}` that only `overwrite` may replace"
            );
            return Err(io::Error::other(problem));
        }
        write!(output, "{}{ending}", record.with(values)?)
    };
    let segment = Segment { units, gold, metadata, ..Segment::raw(text, number) };
    Ok(Piece::Segment(segment, Box::new(echo)))
}

/// The result's units as JSON. Those that were given keep their source and their other keys.
fn write_units(given: Option<&str>, result: &Normalized) -> serde_json::Result<String> {
    let json = given.unwrap_or("[]");
    let given: Vec<&RawValue> = serde_json::from_str(json)?;
    if given.len() != result.units.len() {
        return serde_json::to_string(&result.units);
    }
    let changes = given.into_iter().zip(&result.units).map(|(old, new)| {
        let (unit, mut values) = (Object::parse(old.get())?, fields(new)?);
        values.retain(|key, _| key != "source" || unit.raw(key).is_none());
        Ok((span(json, old), unit.with(values)?))
    });
    Ok(splice(json, changes.collect::<serde_json::Result<_>>()?))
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
            "unit {number} is not found in the text after the one before; offsets count code points"
        ))?;
        done = span.end;
        Ok(Unit::new(span, unit.normalized))
    });
    units.collect()
}

/// The keys that our results have.
const OF_SEGMENTS: &str =
    "text normalized units flags edits dropped refused suggestions confidence notams";
const OF_UNITS: &str = "source normalized start end confidence category alternatives";

/// Metadata with its values as JSON, under names that differ from our `own`.
fn beside(
    metadata: &[(String, String)],
    own: &str,
) -> serde_json::Result<IndexMap<String, String>> {
    let free = |name: &String| match own.split(' ').any(|own| own == fold(name)) {
        true => format!("input {name}"),
        false => name.clone(),
    };
    metadata.iter().map(|(name, value)| Ok((free(name), serde_json::to_string(value)?))).collect()
}

/// Undoes [`fields`].
fn object(values: impl IntoIterator<Item = (String, String)>) -> serde_json::Result<String> {
    let values = values.into_iter().map(|(key, value)| Ok((key, RawValue::from_string(value)?)));
    serde_json::to_string(&values.collect::<serde_json::Result<IndexMap<_, _>>>()?)
}

struct NewJsonl(WriteOptions);

impl Writer for NewJsonl {
    fn write(
        &mut self,
        segment: &Segment,
        result: &Normalized,
        output: &mut dyn Write,
    ) -> io::Result<()> {
        if !self.0.metadata {
            serde_json::to_writer(&mut *output, result)?;
            return writeln!(output);
        }
        let mut values = beside(&segment.metadata, OF_SEGMENTS)?;
        values.extend(fields(result)?);
        if result.account.is_none()
            && (0..result.units.len()).any(|at| !columns(segment, at).is_empty())
        {
            let units = result.units.iter().enumerate().map(|(at, unit)| {
                object(fields(unit)?.into_iter().chain(beside(columns(segment, at), OF_UNITS)?))
            });
            values[UNITS] = format!("[{}]", units.collect::<Result<Vec<_>, _>>()?.join(","));
        }
        writeln!(output, "{}", object(values)?)
    }
}
