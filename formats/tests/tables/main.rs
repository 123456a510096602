//! CSV, pairs and workbooks.

mod csv;
mod pairs;
mod survival;
mod xlsx;

use normwerk_formats::*;
use std::sync::{Arc, Mutex};

fn file(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// `settings` is a format, and then options such as `token_rows` and `only=pos=NN`.
fn options(settings: &str) -> ReadOptions {
    let mut options = ReadOptions::default();
    for setting in format!("from={settings}").split(' ') {
        let (name, value) = setting.split_once('=').unwrap_or((setting, "true"));
        options.set(name, value).unwrap();
    }
    options
}

/// The stand-in for a model writes capitals.
fn result(segment: &Segment) -> Normalized {
    let spans = match &segment.units {
        Some(units) => units.iter().map(|unit| unit.span.clone()).collect(),
        None => vec![Unit::new(0..segment.text.len(), None).span],
    };
    let outcomes = spans.into_iter().map(|span| {
        let best = Alternative::new(segment.text[span.clone()].to_uppercase(), 1.0);
        Outcome { span, category: Category::New, best, others: Vec::new() }
    });
    Normalized::assemble(&segment.text, outcomes.collect(), Vec::new())
}

fn pieces<'a>(options: &ReadOptions, file: &'a [u8]) -> Result<Pieces<'a>> {
    options.format.unwrap().read(Input::new("file", file), options)
}

/// All pieces are read before the first is written.
fn normalize(settings: &str, file: impl AsRef<[u8]>) -> Result<Vec<u8>> {
    let mut output = Vec::new();
    for piece in pieces(&options(settings), file.as_ref())?.collect::<Result<Vec<_>>>()? {
        match piece {
            Piece::Verbatim(text) => output.extend(text.bytes()),
            Piece::Deferred(write) => write(&mut output).unwrap(),
            Piece::Segment(segment, echo) => echo(&result(&segment), &mut output).unwrap(),
        }
    }
    Ok(output)
}

#[track_caller]
fn text(settings: &str, file: impl AsRef<[u8]>) -> String {
    String::from_utf8(normalize(settings, file).unwrap()).unwrap()
}

#[track_caller]
fn refuses(settings: &str, file: impl AsRef<[u8]>, message: &str) {
    let outcome =
        normalize(settings, &file).map(|output| String::from_utf8_lossy(&output).into_owned());
    let error = outcome.unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

/// The segments and the warnings.
#[track_caller]
fn read(settings: &str, purpose: Purpose, file: impl AsRef<[u8]>) -> (Vec<Segment>, String) {
    let warnings = Arc::new(Mutex::new(String::new()));
    let heard = Arc::clone(&warnings);
    let options = options(settings).for_purpose(purpose);
    let options = options.on_warning(move |warning| *heard.lock().unwrap() += &warning.problem);
    let all =
        segments(pieces(&options, file.as_ref()).unwrap()).collect::<Result<Vec<_>>>().unwrap();
    let all = all.into_iter().map(|segment| Segment { line: 0, ..segment }).collect();
    (all, warnings.lock().unwrap().clone())
}

#[track_caller]
fn gold(settings: &str, file: impl AsRef<[u8]>) -> Vec<Segment> {
    read(settings, Purpose::Gold, file).0
}

fn units(segments: &[Segment]) -> Vec<(&str, &str)> {
    segments.iter().flat_map(Segment::pairs).collect()
}
