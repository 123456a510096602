//! The formats of annotated corpora: TEI, CoNLL-U, VRT, WebAnno TSV and transcripts. Telegram's
//! exports are here too, as their text has markup.

mod conllu;
mod tei;
mod telegram;
mod transcripts;
mod vrt;
mod webanno;

use normwerk_formats::{Alternative, Category, Input, Normalized, Outcome, Piece, Purpose};
use normwerk_formats::{ReadOptions, Result, Segment, segments};
use unicode_segmentation::UnicodeSegmentation;

const FORMS: [(&str, &str); 11] = [
    ("hüt", "heute"),
    ("hani", "habe ich"),
    ("ziit", "Zeit"),
    ("gschaffet", "geschafft"),
    ("gange", "gegangen"),
    ("zu sammen", "zusammen"),
    // Parts of words, which must never be normalized.
    ("gschaf", "WRONG"),
    ("fet", "WRONG"),
    ("ha", "WRONG"),
    ("ni", "WRONG"),
    ("am", "WRONG"),
];

/// A stand-in for a model.
fn model(segment: &Segment) -> Normalized {
    let text = &segment.text;
    let mut units = segment.units.clone().unwrap_or(segment.marked.clone());
    if segment.units.is_none() {
        let tokens = text.split_word_bound_indices().filter(|token| !token.1.trim().is_empty());
        for span in tokens.map(|(at, token)| at..at + token.len()) {
            let next = segment.marked.partition_point(|unit| unit.span.end <= span.start);
            if segment.marked.get(next).is_none_or(|unit| span.end <= unit.span.start) {
                units.push(normwerk_formats::Unit::new(span, None));
            }
        }
        units.sort_by_key(|unit| unit.span.start);
    }
    let outcomes = units.into_iter().map(|unit| {
        let source = &text[unit.span.clone()];
        let form = FORMS.iter().find(|pair| pair.0 == source && !unit.kept);
        let best = Alternative::new(form.map_or(source, |pair| pair.1), 1.0);
        Outcome { span: unit.span, category: Category::New, best, others: Vec::new() }
    });
    Normalized::assemble(text, outcomes.collect(), Vec::new())
}

fn options(format: &str) -> ReadOptions {
    let mut options = ReadOptions::default();
    options.set("from", format).unwrap();
    options
}

fn rewrite(name: &str, file: &str, options: &ReadOptions) -> Result<String> {
    let (mut input, mut output) = (Input::new(name, file.as_bytes()), Vec::new());
    for piece in input.recognize(options)?.read(input, options)? {
        match piece? {
            Piece::Segment(segment, echo) => echo(&model(&segment), &mut output).unwrap(),
            Piece::Verbatim(text) => output.extend(text.bytes()),
            Piece::Deferred(write) => write(&mut output).unwrap(),
        }
    }
    Ok(String::from_utf8(output).unwrap())
}

fn normalize(format: &str, file: &str) -> String {
    rewrite("file", file, &options(format)).unwrap()
}

fn refusal(format: &str, file: &str) -> String {
    rewrite("file", file, &options(format)).unwrap_err().to_string()
}

fn read(format: &str, file: &str, purpose: Purpose) -> Vec<Segment> {
    let mut options = options(format).for_purpose(purpose);
    options.overwrite = true;
    let pieces = options.format.unwrap().read(Input::new("file", file.as_bytes()), &options);
    segments(pieces.unwrap()).collect::<Result<_>>().unwrap()
}

/// Each unit that has a gold form, as `source>form`.
fn gold(format: &str, file: &str) -> Vec<String> {
    let pairs = |segment: Segment| {
        let units = segment.units.unwrap_or(segment.marked).into_iter();
        units.filter_map(move |unit| Some(format!("{}>{}", &segment.text[unit.span], unit.gold?)))
    };
    read(format, file, Purpose::Gold).into_iter().flat_map(pairs).collect()
}

/// The name of the format that a file is taken for, unless it is refused.
fn recognized(name: &str, file: &str) -> Option<&'static str> {
    let format = Input::new(name, file.as_bytes()).recognize(&ReadOptions::default());
    format.ok().map(|format| format.name())
}
