//! What the tests and the fuzzer ask of every format: that it reads or refuses any bytes, and can
//! read again what it wrote.

use super::{Format, Input, Piece, Purpose, ReadOptions};
use crate::Result;
use crate::text::tokenize::tokenize;
use crate::text::{Alternative, Category, Normalized, Outcome, Segment};

/// A form with all that has a meaning in some format.
pub const AWKWARD: &str = "=a|b \\p <c> & \"d\", 'e'; _x000A_";

pub fn result(segment: &Segment, form: &str) -> Normalized {
    let spans = match &segment.units {
        Some(units) => units.iter().map(|unit| unit.span.clone()).collect(),
        None => tokenize(&segment.text, |_| false),
    };
    let best = Alternative { normalized: form.into(), confidence: 1.0 };
    let outcome =
        |span| Outcome { span, category: Category::New, best: best.clone(), others: Vec::new() };
    Normalized::assemble(&segment.text, spans.into_iter().map(outcome).collect(), Vec::new())
}

/// The file with [`AWKWARD`] for each unit, and its segments.
pub fn rewrite(format: Format, file: &[u8], purpose: Purpose) -> Result<(Vec<u8>, Vec<Segment>)> {
    let options = ReadOptions {
        purpose,
        overwrite: true,
        on_warning: Some(|_| ()),
        ..ReadOptions::default()
    };
    let (mut output, mut segments) = (Vec::new(), Vec::new());
    for piece in format.read(Input::new("file", file), &options)? {
        match piece? {
            Piece::Verbatim(text) => output.extend(text.bytes()),
            Piece::Segment(segment, echo) => {
                echo(&result(&segment, AWKWARD), &mut output).unwrap();
                segments.push(segment);
            }
        }
    }
    Ok((output, segments))
}

/// Whether the file could be read.
pub fn survives(format: Format, file: &[u8]) -> bool {
    let _ = rewrite(format, file, Purpose::Gold);
    let Ok((output, _)) = rewrite(format, file, Purpose::Normalize) else { return false };
    if let Err(error) = rewrite(format, &output, Purpose::Normalize) {
        panic!("{error}, after {:?}", String::from_utf8_lossy(file));
    }
    true
}

/// Panics if a format fails on these bytes.
#[cfg(fuzzing)]
pub fn fuzz_formats(file: &[u8]) {
    use Format::*;
    for format in [Text, Pairs, Jsonl, Csv, Xlsx, Conllu, Tei, Vrt, Whatsapp, Notam] {
        survives(format, file);
    }
}
