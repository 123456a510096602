//! Text, JSONL, chats and NOTAMs, and how a file's format is told.

mod chats;
mod jsonl;
mod notam;
mod recognize;
mod survival;

use normwerk_formats::{Alternative, Category, Input, Normalized, Outcome, Piece, ReadOptions};
use normwerk_formats::{Result, Segment};

fn file(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn options(settings: &[(&str, &str)]) -> ReadOptions {
    let mut options = ReadOptions::default();
    settings.iter().for_each(|(name, value)| options.set(name, value).unwrap());
    options
}

/// A stand-in for the model, which puts `«` and `»` around each stretch that may change.
fn bracket(segment: &Segment) -> Normalized {
    let text = &segment.text;
    let spans: Vec<_> = match &segment.units {
        Some(units) => units.iter().map(|unit| unit.span.clone()).collect(),
        None => {
            let starts = [0].into_iter().chain(segment.marked.iter().map(|unit| unit.span.end));
            let ends = segment.marked.iter().map(|unit| unit.span.start).chain([text.len()]);
            let trim = |(start, end): (usize, usize)| {
                let rest = text[start..end].trim_start();
                end - rest.len()..end - rest.len() + rest.trim_end().len()
            };
            starts.zip(ends).map(trim).filter(|span| !span.is_empty()).collect()
        }
    };
    let outcomes = spans.into_iter().map(|span| Outcome {
        best: Alternative::new(format!("«{}»", &text[span.clone()]), 1.0),
        span,
        category: Category::New,
        others: Vec::new(),
    });
    Normalized::assemble(text, outcomes.collect(), Vec::new())
}

/// The file as it is written back, and its segments.
fn run(name: &str, file: &str, options: &ReadOptions) -> Result<(String, Vec<Segment>)> {
    let mut input = Input::new(name, file.as_bytes());
    let (mut output, mut segments) = (Vec::new(), Vec::new());
    for piece in input.recognize(options)?.read(input, options)? {
        match piece? {
            Piece::Verbatim(text) => output.extend(text.bytes()),
            Piece::Deferred(write) => write(&mut output).unwrap(),
            Piece::Segment(segment, echo) => {
                echo(&bracket(&segment), &mut output).unwrap();
                segments.push(segment);
            }
        }
    }
    Ok((String::from_utf8(output).unwrap(), segments))
}

/// Checks that just what stands between `«` and `»` is normalized, with no format named.
#[track_caller]
fn check(expected: &str) {
    let (output, _) = run("a.txt", &expected.replace(['«', '»'], ""), &options(&[])).unwrap();
    assert_eq!(output, expected);
}

/// The stretches of a file that are normalized.
fn normalized(text: &str) -> Vec<String> {
    let (output, _) = run("a.txt", text, &options(&[])).unwrap();
    assert_eq!(output.replace(['«', '»'], ""), text);
    output.split(['«', '»']).skip(1).step_by(2).map(String::from).collect()
}
