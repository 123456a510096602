//! Finding what is wrong with a whole message before it is issued.
//!
//! A message is cut into its [`items`]. Each rule of [`RULES`] is a small function that reports on
//! them: those of [`form`] on the format, and those of [`meaning`] on the Q-code against the text.

mod form;
mod items;
mod meaning;

use super::NotamOptions;
use super::rules::Rules;
use crate::{Error, Result};
use items::Items;
use normwerk_formats::notam::{MessageError, parse_briefing};
use normwerk_formats::{Input, ReadOptions};
use serde::Serialize;
use std::fmt;
use std::path::Path;

type Rule = fn(&Items, &Rules, &mut Faults);

const RULES: [(&str, Rule); 12] = [
    ("reference", form::reference),
    ("items", form::required),
    ("period", form::period),
    ("schedule", form::schedule),
    ("location", form::location),
    ("qualifiers", form::qualifiers),
    ("position", form::position),
    ("limits", form::limits),
    ("runway", form::runways),
    ("code", meaning::code),
    ("subject", meaning::subject),
    ("condition", meaning::condition),
];

/// What a rule has found: whether it is an error, the item, and why.
#[derive(Default)]
struct Faults(Vec<(bool, &'static str, String)>);

impl Faults {
    fn error(&mut self, item: &'static str, reason: impl Into<String>) {
        self.0.push((true, item, reason.into()));
    }

    fn warning(&mut self, item: &'static str, reason: impl Into<String>) {
        self.0.push((false, item, reason.into()));
    }
}

/// A fault of one message.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The line on which the message starts.
    pub line: usize,
    /// Its number, such as `A1234/25`, if it has one.
    pub message: String,
    /// `error` if it breaks the format or contradicts the text, and `warning` if it is only unusual.
    pub severity: &'static str,
    /// `header`, or the item's letter.
    pub item: &'static str,
    /// The name of the rule that found it.
    pub rule: &'static str,
    /// What is wrong.
    pub reason: String,
}

/// The faults of the messages in a briefing. It prints as a list.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// How many messages were checked.
    pub messages: usize,
    /// In the order of the messages.
    pub findings: Vec<Finding>,
}

impl Check {
    /// Checks a file. `-` is standard input. The options may name the tables of Q-codes.
    pub fn file(
        path: impl AsRef<Path>,
        reading: &ReadOptions,
        options: &NotamOptions,
    ) -> Result<Self> {
        let lines = Input::open(path.as_ref())?.lines(reading).map(|line| Ok(line?.text + "\n"));
        Self::named(path.as_ref().display(), &lines.collect::<Result<String>>()?, options)
    }

    /// Checks the messages in a text.
    pub fn text(text: &str, options: &NotamOptions) -> Result<Self> {
        Self::named("the text", &text.replace("\r\n", "\n").replace('\r', "\n"), options)
    }

    fn named(name: impl fmt::Display, text: &str, options: &NotamOptions) -> Result<Self> {
        let (tables, mut check) = (options.rules()?, Self::default());
        for message in parse_briefing(text) {
            let mut add = |number: &str, rule, mut faults: Faults| {
                faults.0.dedup();
                check.findings.extend(faults.0.into_iter().map(|(is_error, item, reason)| {
                    let severity = if is_error { "error" } else { "warning" };
                    Finding {
                        line: message.line,
                        message: number.into(),
                        severity,
                        item,
                        rule,
                        reason,
                    }
                }));
            };
            if message.parsed == Err(MessageError::NotAMessage) {
                let reason = "this is no NOTAM in ICAO's format, and was not checked".into();
                add("", "items", Faults(vec![(false, "header", reason)]));
                continue;
            }
            let start = message.span.start;
            let item_e = message
                .parsed
                .as_ref()
                .ok()
                .map(|it| it.item_e.start - start..it.item_e.end - start);
            let items = Items::new(&text[message.span.clone()], item_e);
            for (name, rule) in RULES {
                let mut faults = Faults::default();
                rule(&items, &tables, &mut faults);
                add(&items.number, name, faults);
            }
            check.messages += 1;
        }
        let problem =
            "there is no whole message, with a header such as `A1234/25 NOTAMN` or an item Q";
        if check.messages == 0 { Err(Error::input(name, None, problem)) } else { Ok(check) }
    }

    /// How many findings are errors.
    pub fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.severity == "error").count()
    }
}

impl fmt::Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for Finding { line, message, severity, item, rule, reason } in &self.findings {
            let item = if item.len() == 1 { format!("item {item}") } else { item.to_string() };
            let place = format!("line {line} {message}");
            writeln!(formatter, "{}: {severity} in {item}: {reason} [{rule}]", place.trim_end())?;
        }
        let (errors, all) = (self.errors(), self.findings.len());
        writeln!(
            formatter,
            "messages: {}, errors: {errors}, warnings: {}",
            self.messages,
            all - errors
        )
    }
}
