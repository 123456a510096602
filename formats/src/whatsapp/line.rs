//! The lines of a chat: their stamps and their senders.

use regex::Regex;
use std::sync::LazyLock;

/// The invisible marks of direction that phones put around names and notes.
pub const MARKS: [char; 8] = [
    '\u{200e}', '\u{200f}', '\u{feff}', '\u{202a}', '\u{202b}', '\u{202c}', '\u{2068}', '\u{2069}',
];

/// `[date, time] ` on iOS and in copied messages, `date, time: ` on older iOS, and `date, time - `
/// on Android. Before 2015, Android named the month, and often put the time first.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    let short = r"[0-9]{1,4}[./-] ?[0-9]{1,2}";
    let month = r"[A-Za-zÀ-ÿ]{3,10}\.?";
    let named =
        format!(r"(?:[0-9]{{1,2}}\.?\s(?:de\s)?{month}|{month}\s[0-9]{{1,2}})(?:,?\s[0-9]{{4}})?");
    let date = format!(r"(?:{short}[./-] ?[0-9]{{1,4}}\.?|{named})");
    // `PM`, `p. m.`, `nachm.`, `abends` and the like.
    let half = r"(?:\s?[A-Za-z]{1,11}\.?(?:\s?[Mm]\.)?)?";
    let time = format!(r"[0-9]{{1,2}}[:.h][0-9]{{2}}(?:[:.][0-9]{{2}})?{half}");
    let both = |date: &str| format!(r"(?:{date},?\s(?:(?:um|à|at|alle)\s)?{time}|{time},\s{date})");
    let (stamp, copied) = (both(&date), both(&format!(r"(?:{date}|{short}\.?)")));
    let marks = String::from_iter(MARKS);
    Regex::new(&format!(r"^[{marks}]*(?:\[{copied}\]|{stamp}(?:\s[-–]|:))(?:\s|$)"))
        .expect("a valid pattern")
});

/// A line of a chat.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    /// Its offset in the chat, and that of the next line.
    pub start: usize,
    pub next: usize,
    /// Empty if it has none.
    pub stamp: &'a str,
}

/// The lines of `chat` from an offset on.
pub fn lines(chat: &str, mut start: usize) -> impl Iterator<Item = Line<'_>> + Clone {
    std::iter::from_fn(move || {
        let rest = chat.get(start..).filter(|rest| !rest.is_empty())?;
        let end = rest.bytes().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(rest.len());
        let next = start + end + if rest[end..].starts_with("\r\n") { 2 } else { 1 };
        let line = Line { next, ..Line::new(&rest[..end], start) };
        start = next;
        Some(line)
    })
}

impl<'a> Line<'a> {
    pub fn new(text: &'a str, start: usize) -> Self {
        let stamp = STAMP.find(text).map_or("", |stamp| stamp.as_str());
        Self { text, start, next: start + text.len(), stamp }
    }

    /// What stands between the stamp and a colon, and the rest of the line. That is the sender and
    /// the message, unless this is a system line with a colon.
    pub fn split(&self) -> Option<(&'a str, Self)> {
        let rest = (!self.stamp.is_empty()).then_some(&self.text[self.stamp.len()..])?;
        let ends_name = |&at: &usize| rest[at + 1..].chars().next().is_none_or(char::is_whitespace);
        let colon = rest.match_indices(':').map(|(at, _)| at).find(ends_name)?;
        let space = rest[colon + 1..].chars().next().map_or(0, char::len_utf8);
        let (name, body) = (&rest[..colon], &rest[colon + 1 + space..]);
        // A system line may quote a group's name that holds a colon.
        let quotes = name.matches(['"', '„', '“', '”', '«', '»']).count();
        let name = name.trim_matches(|c: char| c.is_whitespace() || c == '~' || MARKS.contains(&c));
        let body = Self::new(body, self.start + self.text.len() - body.len());
        quotes.is_multiple_of(2).then_some((name, body))
    }

    /// Whether its stamp is one of iOS.
    pub fn is_ios(&self) -> bool {
        self.stamp.trim_end().ends_with([']', ':'])
    }

    /// Whether it has the stamp of a copied message, in brackets and without seconds.
    pub fn is_copied(&self) -> bool {
        let numbers = self.stamp.split(|c: char| !c.is_ascii_digit()).filter(|n| !n.is_empty());
        self.stamp.contains('[') && numbers.count() < 6 && self.stamp.matches(':').count() < 2
    }

    /// What all stamps of one export share: the punctuation, and the length of the year.
    pub fn style(&self) -> (String, bool) {
        let marks = self.stamp.chars().filter(char::is_ascii_punctuation).take(4).collect();
        (marks, self.stamp.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 4))
    }
}
