//! Reads the table files and indexes them by word.

use std::path::Path;
use std::{fs, io};

use rustc_hash::FxHashMap;
use toml::Spanned;

use crate::Error;
use crate::notam::tokens::{Kind, tokenize};

/// A line number, and what is wrong there.
type Problem = (usize, String);

struct File {
    name: &'static str,
    builtin: &'static str,
    load: fn(&mut Tables, &str) -> Result<(), Problem>,
}

macro_rules! table_file {
    ($name:literal, $load:expr) => {
        File {
            name: $name,
            builtin: include_str!(concat!("../../../data/notam/", $name)),
            load: $load,
        }
    };
}

const FILES: [File; 6] = [
    table_file!("abbreviations.tsv", |tables, text| tables.load_rows(text, true)),
    table_file!("phraseology.tsv", |tables, text| tables.load_rows(text, false)),
    table_file!("guard.toml", |tables, text| tables.load_lists(text, GUARD_LISTS)),
    table_file!("rules.toml", |tables, text| tables.load_lists(text, RULE_LISTS)),
    table_file!("language.toml", |tables, text| tables.load_lists(text, LANGUAGE_LISTS)),
    table_file!("qcodes.tsv", Tables::load_qcodes),
];

/// A list of the TOML files, where each is explained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Status,
    Qualifier,
    Facility,
    Label,
    Beacon,
    Unit,
    Filler,
    ReferenceOpener,
    ReferenceWord,
    ReasonOpener,
    Outage,
    Negation,
    Availability,
    Scope,
    Condition,
    Cause,
    Modifier,
    Continuation,
    OrderLeader,
    OrderEquipment,
    OrderLink,
    English,
    Particle,
    Foreign,
}

const GUARD_LISTS: &[(&str, List)] = &[
    ("status", List::Status),
    ("qualifiers", List::Qualifier),
    ("facilities", List::Facility),
    ("labels", List::Label),
    ("beacons", List::Beacon),
    ("units", List::Unit),
    ("fillers", List::Filler),
    ("reference_openers", List::ReferenceOpener),
    ("reference_words", List::ReferenceWord),
];
const RULE_LISTS: &[(&str, List)] = &[
    ("reason_openers", List::ReasonOpener),
    ("outages", List::Outage),
    ("negations", List::Negation),
    ("availabilities", List::Availability),
    ("scopes", List::Scope),
    ("conditions", List::Condition),
    ("causes", List::Cause),
    ("modifiers", List::Modifier),
    ("continuations", List::Continuation),
    ("order_leaders", List::OrderLeader),
    ("order_equipment", List::OrderEquipment),
    ("order_links", List::OrderLink),
];
const LANGUAGE_LISTS: &[(&str, List)] =
    &[("english", List::English), ("particles", List::Particle), ("foreign", List::Foreign)];

/// The lists that a word is in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lists(u32);

impl Lists {
    pub fn has(self, list: List) -> bool {
        self.0 >> list as u32 & 1 == 1
    }
}

/// A demand on the word before or after a phrase.
#[derive(Clone, Debug)]
struct Context {
    looks_back: bool,
    wanted: bool,
    words: Vec<String>,
}

/// A row of `abbreviations.tsv` or `phraseology.tsv`.
#[derive(Clone, Debug)]
pub struct Row {
    /// `None` for phrases that stay as they are.
    pub short: Option<String>,
    /// What expanding writes, if the row expands.
    pub long: Option<String>,
    pub shortens: bool,
    contexts: Vec<Context>,
}

impl Row {
    /// Whether the row applies between two words. `#` stands for any number.
    pub fn fits(&self, before: &str, after: &str) -> bool {
        self.contexts.iter().all(|context| {
            let neighbour = if context.looks_back { before } else { after };
            context.wanted == context.words.iter().any(|w| w.eq_ignore_ascii_case(neighbour))
        })
    }
}

/// All that the tables say about one word.
#[derive(Clone, Debug, Default)]
pub struct Word {
    pub lists: Lists,
    /// The rows that have this word as their short form.
    pub short_in: Vec<usize>,
    /// The rows that have this word alone as a long form.
    pub long_in: Vec<usize>,
    /// The word's number in the phrase tree. Its short form has the same one, so that a phrase
    /// is found however many of its words are abbreviated already.
    pub stem: usize,
}

/// The tables, indexed.
#[derive(Clone, Debug, Default)]
pub struct Tables {
    pub rows: Vec<Row>,
    words: FxHashMap<String, Word>,
    /// Phrases of several tokens as a tree: (node, stem) leads to a node. The root is 0.
    branches: FxHashMap<(usize, usize), usize>,
    /// The rows whose phrase ends at a node.
    leaves: FxHashMap<usize, Vec<usize>>,
    /// Longest first.
    pub reason_openers: Vec<Vec<String>>,
    pub subjects: FxHashMap<String, String>,
    pub conditions: FxHashMap<String, String>,
    /// Phrases with their rows, which enter the tree when all stems are known.
    pending: Vec<(Vec<String>, usize)>,
}

impl Tables {
    /// Loads each file from `dir`, or the built-in one where it is missing.
    pub fn load(dir: Option<&Path>) -> Result<Self, Error> {
        if let Some(dir) = dir {
            fs::read_dir(dir).map_err(Error::io(dir.display()))?;
            if !FILES.iter().any(|file| dir.join(file.name).exists()) {
                let names = FILES.map(|file| file.name).join(", ");
                return Err(Error::input(dir.display(), None, format!("it holds none of {names}")));
            }
        }
        let mut tables = Self::default();
        for file in &FILES {
            let path = dir.unwrap_or(Path::new("")).join(file.name);
            let own = match dir.map(|_| fs::read(&path)) {
                Some(Ok(bytes)) => Some(bytes),
                Some(Err(cause)) if cause.kind() != io::ErrorKind::NotFound => {
                    return Err(Error::io(path.display())(cause));
                }
                _ => None,
            };
            decode(own.as_deref().unwrap_or(file.builtin.as_bytes()))
                .and_then(|text| (file.load)(&mut tables, text))
                .map_err(|(line, problem)| Error::input(path.display(), line, problem))?;
        }
        tables.grow_tree();
        Ok(tables)
    }

    /// Looks a word up in capitals.
    pub fn word(&self, word: &str) -> Option<&Word> {
        self.words.get(word)
    }

    /// The length and the rows of the longest phrase of several words that `words` starts with.
    pub fn longest_phrase<'t>(
        &'t self,
        words: impl Iterator<Item = &'t Word>,
    ) -> Option<(usize, &'t [usize])> {
        let (mut node, mut longest) = (0, None);
        for (length, word) in (1..).zip(words) {
            let Some(&next) = self.branches.get(&(node, word.stem)) else { break };
            node = next;
            if let Some(rows) = self.leaves.get(&node) {
                longest = Some((length, &rows[..]));
            }
        }
        longest
    }

    fn entry(&mut self, word: &str) -> &mut Word {
        let stem = self.words.len();
        self.words.entry(word.to_owned()).or_insert_with(|| Word { stem, ..Word::default() })
    }

    fn load_rows(&mut self, text: &str, expands: bool) -> Result<(), Problem> {
        for (line, cells) in rows(text) {
            self.add_row(&cells, expands).map_err(|problem| (line, problem))?;
        }
        Ok(())
    }

    fn add_row(&mut self, cells: &[&str], expands: bool) -> Result<(), String> {
        let (short, longs, options) = match *cells {
            [short, longs] if !short.is_empty() => (short, longs, ""),
            [short, longs, options] if !short.is_empty() => (short, longs, options),
            _ => return Err("expected a short form, a tab, long forms and perhaps options".into()),
        };
        let plain =
            |form: &str| form.split_whitespace().collect::<Vec<_>>().join(" ").to_uppercase();
        let longs: Vec<_> = longs.split('|').map(plain).collect();
        if longs.iter().any(String::is_empty) {
            return Err("a long form is empty".into());
        }
        if let Some(form) = cells[..2].iter().find(|form| form.contains(char::is_numeric)) {
            return Err(format!("`{form}` has a digit, and numbers are never rewritten"));
        }
        let mut row = Row {
            short: (short != "=").then(|| plain(short)),
            long: expands.then(|| longs[0].clone()),
            shortens: true,
            contexts: Vec::new(),
        };
        for option in options.split_whitespace() {
            match option.split_once(':') {
                None if option == "only-shorten" => row.long = None,
                None if option == "only-expand" => row.shortens = false,
                Some((key @ ("after" | "not-after" | "before" | "not-before"), words)) => {
                    row.contexts.push(Context {
                        looks_back: key.ends_with("after"),
                        wanted: !key.starts_with("not-"),
                        words: words.split(',').map(plain).collect(),
                    });
                }
                _ => {
                    return Err(format!(
                        "unknown option `{option}`: expected only-shorten, only-expand, after:, \
                         not-after:, before: or not-before:"
                    ));
                }
            }
        }

        let index = self.rows.len();
        let short = row.short.clone();
        self.rows.push(row);
        if let Some(short) = &short {
            self.entry(short).short_in.push(index);
        }
        // A short form with a mark in it, such as U/S, is found as a phrase of its own tokens.
        let spelled =
            short.iter().filter(|s| !s.contains(' ') && !s.chars().all(char::is_alphabetic));
        for form in longs.iter().chain(spelled) {
            match &tokenize(form)[..] {
                [word] => self.add_long_word(word.text, index)?,
                phrase => {
                    let words = phrase.iter().map(|token| token.text.to_owned()).collect();
                    self.pending.push((words, index));
                }
            }
        }
        Ok(())
    }

    fn add_long_word(&mut self, word: &str, row: usize) -> Result<(), String> {
        let short = self.rows[row].short.clone();
        if let Some(&earlier) = self.entry(word).long_in.first()
            && self.rows[earlier].short != short
        {
            let other = self.rows[earlier].short.as_deref().unwrap_or("=");
            return Err(format!("`{word}` already has the short form `{other}`"));
        }
        self.entry(word).long_in.push(row);
        if let Some(short) = short {
            self.entry(word).stem = self.entry(&short).stem;
        }
        Ok(())
    }

    fn grow_tree(&mut self) {
        for (phrase, row) in std::mem::take(&mut self.pending) {
            let mut node = 0;
            for word in &phrase {
                let (stem, fresh) = (self.entry(word).stem, self.branches.len() + 1);
                node = *self.branches.entry((node, stem)).or_insert(fresh);
            }
            self.leaves.entry(node).or_default().push(row);
        }
    }

    fn load_lists(&mut self, text: &str, known: &[(&str, List)]) -> Result<(), Problem> {
        let line = |offset| line_at(text.as_bytes(), offset);
        let lists: std::collections::BTreeMap<Spanned<String>, Vec<Spanned<String>>> =
            toml::from_str(text).map_err(|error| {
                (line(error.span().map_or(0, |span| span.start)), error.message().to_owned())
            })?;
        for (key, entries) in &lists {
            let Some(&(_, list)) = known.iter().find(|(name, _)| name == key.get_ref()) else {
                let names: Vec<_> = known.iter().map(|(name, _)| *name).collect();
                let problem = format!("unknown list `{key}`: expected {}", names.join(", "));
                return Err((line(key.span().start), problem));
            };
            for entry in entries {
                let word = entry.get_ref().trim().to_uppercase();
                if list == List::ReasonOpener && !word.is_empty() {
                    self.reason_openers.push(word.split_whitespace().map(Into::into).collect());
                } else if let Some(short) = self.short_word(&word) {
                    self.entry(&short).lists.0 |= 1 << list as u32;
                } else {
                    return Err((line(entry.span().start), format!("`{word}` is not one word")));
                }
            }
        }
        self.reason_openers.sort_by_key(|words| std::cmp::Reverse(words.len()));
        // A list that is left out by mistake would switch a part of the guard off unnoticed.
        match known.iter().find(|(name, _)| !lists.contains_key(*name)) {
            Some((name, _)) => {
                Err((1, format!("`{name}` is missing: write `{name} = []` for none")))
            }
            None => Ok(()),
        }
    }

    /// The form in which the rules see an entry of a list, if it is one word.
    fn short_word(&self, entry: &str) -> Option<String> {
        let row = self.word(entry).and_then(|word| word.long_in.first());
        let short = row.and_then(|&row| self.rows[row].short.as_deref());
        let one_word = !entry.contains(char::is_whitespace)
            && tokenize(entry).iter().any(|token| token.kind == Kind::Word);
        one_word.then(|| short.filter(|short| !short.contains(' ')).unwrap_or(entry).to_owned())
    }

    fn load_qcodes(&mut self, text: &str) -> Result<(), Problem> {
        for (line, cells) in rows(text) {
            let (names, code, name) = match cells[..] {
                ["subject", code, name] if code.len() == 2 => (&mut self.subjects, code, name),
                ["condition", code, name] if code.len() == 2 => (&mut self.conditions, code, name),
                _ => {
                    let problem = "expected `subject` or `condition`, two letters and a name";
                    return Err((line, format!("{problem}, with tabs between them")));
                }
            };
            names.insert(code.to_uppercase(), name.to_owned());
        }
        Ok(())
    }
}

fn decode(bytes: &[u8]) -> Result<&str, Problem> {
    match str::from_utf8(bytes) {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}')),
        Err(error) => Err((line_at(bytes, error.valid_up_to()), "not UTF-8".into())),
    }
}

fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

/// The line numbers and cells of a TSV file, without comments and empty rows.
fn rows(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    (1..)
        .zip(text.lines().map(str::trim_end))
        .filter(|(_, row)| !row.is_empty() && !row.starts_with('#'))
        .map(|(line, row)| (line, row.split('\t').map(str::trim).collect()))
}
