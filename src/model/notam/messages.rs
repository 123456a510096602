//! Item Es with what their files say about them, to train and evaluate on.

use crate::formats::notam::{Briefing, Stretch};
use crate::formats::{Format, Input, Line, Purpose, ReadOptions, read_segments};
use crate::notam::QCode;
use crate::text::Segment;
use crate::{Corpus, Error, Result};
use serde::Deserialize;
use std::path::Path;

#[derive(Clone, Debug)]
pub struct Message {
    pub text: String,
    /// Its rewritten form.
    pub gold: Option<String>,
    pub qcode: Option<QCode>,
    pub line: usize,
}

impl Message {
    /// Whether two texts differ in nothing but spacing and line breaks.
    pub fn same(a: &str, b: &str) -> bool {
        a.split_whitespace().eq(b.split_whitespace())
    }

    /// The whole texts of a corpus where it has their gold forms, and else its units.
    pub fn all_of(corpus: &Corpus) -> Vec<Self> {
        let whole = |segment: &Segment| Segment {
            units: segment.units.clone().filter(|_| segment.gold.is_none()),
            ..segment.clone()
        };
        corpus.segments.iter().map(whole).flat_map(split).collect()
    }

    /// Whether its gold form differs from it.
    pub fn is_changed(&self) -> Option<bool> {
        self.gold.as_ref().map(|gold| !Self::same(&self.text, gold))
    }
}

#[derive(Deserialize)]
struct Record {
    text: String,
    normalized: Option<String>,
    qcode: Option<String>,
}

fn record(line: &Line) -> Result<Message, String> {
    let Record { text, normalized, qcode } = serde_json::from_str(&line.text).map_err(|error| {
        let error = error.to_string().replace(" at line 1 column", " at column");
        format!("expected a JSON object with `text`: {error}")
    })?;
    let qcode = qcode.map(|code| code.trim().to_uppercase()).filter(|code| !code.is_empty());
    let qcode = qcode.map(|code| code.parse::<QCode>().map_err(|error| error.to_string()));
    Ok(Message { text, gold: normalized, qcode: qcode.transpose()?, line: line.number })
}

/// Each given unit is a message.
fn split(Segment { text, units, gold, line }: Segment) -> Vec<Message> {
    let Some(units) = units else { return vec![Message { text, gold, qcode: None, line }] };
    let messages = units.into_iter().zip(line..).map(|(unit, line)| Message {
        text: text[unit.span].into(),
        gold: unit.gold,
        qcode: None,
        line,
    });
    messages.collect()
}

/// The messages of a file, of which there is at least one. Unless the purpose is to normalize, each
/// has a gold form.
pub fn read_messages(path: &Path, options: &ReadOptions) -> Result<Vec<Message>> {
    let mut messages = Vec::new();
    match options.format_of(path) {
        Format::Jsonl => {
            for line in Input::open(path)?.lines(options) {
                let line = line?;
                if !line.text.trim().is_empty() {
                    let explain = |problem| Error::input(path.display(), line.number, problem);
                    messages.push(record(&line).map_err(explain)?);
                }
            }
        }
        Format::Notam => {
            for stretch in Briefing::new(Input::open(path)?, options) {
                if let Stretch::ItemE { text, line, qcode } = stretch? {
                    messages.push(Message { text, gold: None, qcode, line });
                }
            }
        }
        format => {
            let purpose = match (format, options.purpose) {
                (Format::Pairs, Purpose::Normalize) => Purpose::Gold,
                (_, purpose) => purpose,
            };
            let options = ReadOptions { purpose, overwrite: true, ..options.clone() };
            messages.extend(read_segments(path, &options)?.into_iter().flat_map(split));
        }
    }
    messages.retain(|message| !message.text.trim().is_empty());
    let bare = messages.iter().find(|message| message.gold.is_none());
    match bare.filter(|_| options.purpose != Purpose::Normalize) {
        Some(bare) => Err(Error::input(
            path.display(),
            bare.line,
            "the message has no rewritten form: give pairs, or jsonl with `normalized`",
        )),
        None if messages.is_empty() => Err(Error::input(path.display(), None, "it has no message")),
        None => Ok(messages),
    }
}
