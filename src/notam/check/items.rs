//! The header and the items of a message, in capitals and with single spaces.

use crate::notam::QCode;
use std::ops::Range;

/// A regular expression that is compiled once.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a valid pattern"));
        &*PATTERN
    }};
}
pub(super) use pattern;

#[derive(Default)]
pub struct Items {
    pub number: String,
    /// `N`, `R` or `C`. Briefing services often leave it out, and other items with it.
    pub kind: Option<char>,
    /// The number of the message that it replaces or cancels.
    pub reference: Option<String>,
    items: Vec<(char, String)>,
}

fn tidy(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ").to_uppercase()
}

impl Items {
    pub fn new(message: &str, item_e: Option<Range<usize>>) -> Self {
        let item_e = item_e.unwrap_or(message.len()..message.len());
        let (before, mut all) = (tidy(&message[..item_e.start]), Self::default());
        let header = all.cut(&before, "QABCDE").to_string();
        all.items.retain(|item| item.0 != 'E');
        all.items.push(('E', tidy(&message[item_e.clone()])));
        all.cut(&tidy(&message[item_e.end..]), "FG");
        let mut numbers =
            pattern!(r"[A-Z]?[0-9]+/[0-9]+").find_iter(&header).map(|it| it.as_str().into());
        all.number = numbers.next().unwrap_or_default();
        if let Some(found) =
            pattern!(r"\bNOTAM ?([NRC])\b ?([A-Z]?[0-9]+/[0-9]+)?").captures(&header)
        {
            all.kind = found[1].chars().next();
            all.reference = found.get(2).map(|number| number.as_str().into());
        }
        all
    }

    /// Takes the items with these letters, which come in that order. Returns what stands before them.
    fn cut<'a>(&mut self, text: &'a str, mut letters: &str) -> &'a str {
        let marks = pattern!(r"(?:^| )([A-GQ])\)").captures_iter(text).filter_map(|found| {
            letters = letters.split_once(&found[1])?.1;
            Some((found[1].chars().next()?, found.get(0)?.range()))
        });
        let marks = Vec::from_iter(marks);
        for (at, (letter, span)) in marks.iter().enumerate() {
            let end = marks.get(at + 1).map_or(text.len(), |next| next.1.start);
            self.items.push((*letter, text[span.end..end].trim().into()));
        }
        &text[..marks.first().map_or(text.len(), |first| first.1.start)]
    }

    /// None if the item is missing or empty.
    pub fn get(&self, letter: char) -> Option<&str> {
        self.items.iter().find(|item| item.0 == letter && !item.1.is_empty()).map(|item| &*item.1)
    }

    /// A field of item Q, from 0: FIR, code, traffic, purpose, scope, lower and upper limit, position.
    pub fn qualifier(&self, number: usize) -> Option<&str> {
        let whole = self.get('Q').filter(|fields| fields.split('/').count() == 8);
        Some(whole?.split('/').nth(number)?.trim()).filter(|field| !field.is_empty())
    }

    pub fn code(&self) -> Option<QCode> {
        self.qualifier(1)?.parse().ok()
    }
}
