//! Who writes in a chat, and where its text names them.

use super::line::{Line, lines};
use super::notes::{MARK, has_verb};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

/// A name has at most this many words in the text.
const LONGEST_NAME: usize = 6;
/// The start of a system line seldom recurs more often.
const FEW: usize = 5;

/// The mentions and the words of a text. An address or a file name is one token, as it must not be
/// cut where it holds a name.
fn tokens(text: &str) -> Vec<Range<usize>> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let chunk = r"@?\u{2068}[^\u{2068}\u{2069}]*\u{2069}|[^\s\u{2068}]+";
        let whole = r"\u{2068}|://|www\.|\\|\w@\w|#\w|\w\.[a-z]{2,4}(?-u:\b)";
        [chunk, whole, r"@?\w+(?:['’]s)?"].map(|text| Regex::new(text).expect("a valid pattern"))
    });
    let ([chunk, whole, word], mut tokens) = (&*PATTERNS, Vec::new());
    for chunk in chunk.find_iter(text) {
        let place = |word: regex::Match| chunk.start() + word.start()..chunk.start() + word.end();
        match whole.is_match(chunk.as_str()) {
            true => tokens.push(chunk.range()),
            false => tokens.extend(word.find_iter(chunk.as_str()).map(place)),
        }
    }
    tokens
}

#[derive(Default)]
pub struct Senders {
    /// As the lines spell them.
    all: FxHashSet<String>,
    /// The names with a capital, and their capitalized words. In lower case, `Mami` is a word.
    names: FxHashSet<String>,
    /// The names in lower case, which count after `@`.
    mentions: FxHashSet<String>,
    /// The first word of each of `names`.
    first_words: FxHashSet<String>,
}

impl Senders {
    pub fn of(chat: &str) -> Self {
        // How many lines each has, and whether any is more than a notice. iOS gives the notices of
        // a group the group's name as their sender.
        let mut found: FxHashMap<&str, (usize, bool)> = FxHashMap::default();
        for line in lines(chat, 0) {
            for (name, body) in std::iter::successors(line.split(), |(_, body)| body.split()) {
                let (count, writes) = found.entry(name).or_default();
                *count += 1;
                *writes |= !body.text.starts_with(MARK) || line.text.starts_with(MARK);
            }
        }
        let mut senders = Self::default();
        for (&name, &(count, writes)) in &found {
            let words: Vec<&str> = name.split_whitespace().collect();
            let lower = words.iter().filter(|word| word.starts_with(char::is_lowercase)).count();
            let is_long = words.len() > LONGEST_NAME;
            let is_system_line = match words.len() > 2 && has_verb(name) {
                true => is_long || count <= FEW,
                false => is_long && count <= FEW && lower > 3,
            };
            if !is_system_line {
                senders.add(name, writes);
            }
        }
        senders
    }

    /// For a chat whose file says who writes.
    pub fn named<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut senders = Self::default();
        names.into_iter().for_each(|name| senders.add(name, true));
        senders
    }

    fn add(&mut self, name: &str, with_parts: bool) {
        self.all.insert(name.into());
        let name: String = name.nfc().collect();
        let words: Vec<&str> = tokens(&name).into_iter().map(|word| &name[word]).collect();
        let whole = words.join(" ");
        self.mentions.insert(whole.to_lowercase());
        if whole.contains(char::is_uppercase) && whole.chars().count() > 1 {
            self.first_words.insert(words[0].into());
            self.names.insert(whole);
        }
        for &word in &words {
            if with_parts && word.starts_with(char::is_uppercase) && word.chars().count() > 2 {
                self.first_words.insert(word.into());
                self.names.insert(word.into());
            }
        }
    }

    /// What follows the stamp and the sender. None for a line without a sender.
    pub fn body<'a>(&self, line: &Line<'a>) -> Option<Line<'a>> {
        line.split().filter(|(name, _)| self.all.contains(*name)).map(|(_, body)| body)
    }

    /// Whether `text` starts with a sender and goes on like a system line.
    pub fn is_subject(&self, text: &str) -> bool {
        let mut spaces = text.match_indices(' ').take(LONGEST_NAME);
        spaces.any(|(at, _)| self.all.contains(&text[..at])) && has_verb(text)
    }

    /// The names and mentions in a line of typed text, in order.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let tokens = tokens(text);
        let (mut found, mut rest) = (Vec::new(), &tokens[..]);
        while let Some(first) = rest.first() {
            let length = self.name_length(rest.iter().map(|token| &text[token.clone()]));
            found.extend(length.map(|length| first.start..rest[length - 1].end));
            rest = &rest[length.unwrap_or(1)..];
        }
        found
    }

    /// How many of these tokens make the longest name that they start with.
    fn name_length<'a>(&self, tokens: impl Iterator<Item = &'a str>) -> Option<usize> {
        let has = |names: &FxHashSet<String>, name: &str| {
            let genitives = ["", "s", "'s", "’s"].into_iter();
            genitives
                .filter_map(|ending| name.strip_suffix(ending))
                .any(|name| names.contains(name))
        };
        let (mut name, mut longest) = (String::new(), None);
        for (token, length) in tokens.zip(1..=LONGEST_NAME) {
            if length == 1 && token.ends_with('\u{2069}') {
                return Some(1);
            }
            name.extend(token.nfc());
            let is_name = match name.strip_prefix('@') {
                Some(name) => has(&self.mentions, &name.to_lowercase()) || has(&self.names, name),
                None if length == 1 && !has(&self.first_words, &name) => return None,
                None => has(&self.names, &name),
            };
            longest = is_name.then_some(length).or(longest);
            name.push(' ');
        }
        longest
    }
}
