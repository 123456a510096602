//! The routes for a user's file: its results, and the file again with them and the corrections.

use super::Server;
use super::api::Results;
use super::job::{Answer, Failure, json, limited, parse};
use axum::response::IntoResponse;
use base64::prelude::{BASE64_STANDARD, Engine};
use normwerk::{Category, Document, Normalized, Options, ReadOptions};
use serde::Deserialize;

/// The forms that a reviewer is offered for a unit.
const FORMS: usize = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Upload {
    name: String,
    /// In base64.
    content: String,
    from: Option<String>,
    encoding: Option<String>,
    /// More options, as a user types them for `normalize`.
    #[serde(default)]
    options: Vec<String>,
    #[serde(default)]
    corrections: Vec<Correction>,
    /// The results that `read` gave, perhaps with another model.
    shown: Option<Vec<Shown>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Shown {
    text: String,
    /// Each one's start, end, form, confidence and category.
    units: Vec<(usize, usize, String, f32, Category)>,
}

impl Shown {
    fn result(&self) -> Result<Normalized, Failure> {
        let controls = |text: &str| text.matches(char::is_control).count();
        Normalized::from_units(&self.text, &self.units)
            .filter(|it| it.units.iter().all(|it| controls(&it.normalized) <= controls(&it.source)))
            .ok_or_else(|| Failure::bad("`shown` has units that don't fit their text"))
    }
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

    fn reading(&self) -> Result<ReadOptions, Failure> {
        let mut reading = ReadOptions::default();
        let mut set = |flag: &str, value: &str| {
            let set = reading.set(&flag.replace('-', "_"), value);
            set.map_err(|problem| Failure::bad(format!("`--{flag} {value}`: {problem}")))
        };
        let mut words = self.options.iter();
        while let Some(word) = words.next() {
            let flag = word
                .strip_prefix("--")
                .ok_or_else(|| Failure::bad(format!("`{word}` is no option")))?;
            match flag.split_once('=') {
                Some((flag, value)) => set(flag, value)?,
                None if ReadOptions::SWITCHES.contains(&&*flag.replace('-', "_")) => {
                    set(flag, "true")?
                }
                None => set(flag, words.next().map_or("", String::as_str))?,
            }
        }
        self.from.iter().try_for_each(|format| set("from", format))?;
        self.encoding.iter().try_for_each(|encoding| set("encoding", encoding))?;
        Ok(reading)
    }

    fn document<'a>(&self, bytes: &'a [u8]) -> Result<Document<'a>, Failure> {
        Ok(Document::new(&self.name, bytes, &self.reading()?)?)
    }

    fn results(&self, server: &Server, bytes: &[u8]) -> Result<Vec<Normalized>, Failure> {
        let (document, mut options) = (self.document(bytes)?, Options::default());
        options.nbest = FORMS;
        let model = server.model.for_format(document.format());
        Ok(model.normalize_segments(&limited(document.segments()?)?, &options)?)
    }
}

pub fn read(server: &Server, body: &[u8]) -> Answer {
    let upload: Upload = parse(body)?;
    Ok(json(&Results { results: upload.results(server, &upload.bytes()?)? }))
}

pub fn write(server: &Server, body: &[u8]) -> Answer {
    let mut upload: Upload = parse(body)?;
    let bytes = upload.bytes()?;
    let now = upload.results(server, &bytes)?;
    let mut results = match &upload.shown {
        Some(shown) => shown.iter().map(Shown::result).collect::<Result<_, _>>()?,
        None => now.clone(),
    };
    upload.corrections.sort_by_key(|correction| correction.segment);
    for own in upload.corrections.chunk_by(|a, b| a.segment == b.segment) {
        let missing = || Failure::bad(format!("the file has no segment {}", own[0].segment));
        let result = results.get_mut(own[0].segment).ok_or_else(missing)?;
        for Correction { unit, source, normalized, .. } in own {
            if normalized.contains(char::is_control) {
                return Err(Failure::bad(
                    "a correction holds a tab, a line break or another control",
                ));
            }
            if result.units.get(*unit).is_none_or(|unit| unit.source != *source) {
                return Err(Failure::bad(format!(
                    "`{source}` is not where its correction says; is this another model?"
                )));
            }
        }
        *result = result.corrected(own.iter().map(|it| (it.unit, it.normalized.clone())));
    }
    let (results, mut output) = (upload.document(&bytes)?.prefer(results, now)?, Vec::new());
    upload.document(&bytes)?.write(&results, &mut output)?;
    Ok(output.into_response())
}
