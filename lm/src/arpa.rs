//! ARPA files. A space is written `<sp>`. A word that is itself spelled like a mark (`<s>`, `</s>`,
//! `<unk>`, `<UNK>`, `<sp>`, after any backslashes) gets one more backslash in front.

use crate::estimate::NEVER;
use crate::model::{Entry, Model};
use crate::vocabulary::{FIRST_WORD, START, UNKNOWN, Vocabulary, WordId};
use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

/// Indexed by id.
const MARKS: [&str; 3] = ["<unk>", "<s>", "</s>"];
/// KenLM takes this for the unknown word too.
const CAPITAL_UNKNOWN: &str = "<UNK>";
const SPACE: &str = "<sp>";
/// The score of a mark that the file does not list, as in KenLM.
const MISSING: f32 = -100.0;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const MAX_LINE_BYTES: u64 = 1 << 20;

/// Why an ARPA file could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ArpaError {
    /// The file could not be opened or unpacked.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A line breaks the format.
    #[error("line {line}: {problem}")]
    Malformed {
        /// Counted from 1.
        line: usize,
        /// What is wrong with it.
        problem: String,
    },
}

fn looks_like_mark(word: &str) -> bool {
    let bare = word.trim_start_matches('\\');
    bare == SPACE || bare == CAPITAL_UNKNOWN || MARKS.contains(&bare)
}

fn escape(word: &str) -> io::Result<Cow<'_, str>> {
    match word {
        " " => Ok(SPACE.into()),
        _ if looks_like_mark(word) => Ok(format!("\\{word}").into()),
        _ if word.is_empty() || word.contains(|c: char| c.is_ascii_whitespace()) => {
            Err(io::Error::other(format!("ARPA files cannot hold the word {word:?}")))
        }
        _ => Ok(word.into()),
    }
}

fn unescape(field: &str) -> &str {
    match field {
        SPACE => " ",
        _ if looks_like_mark(field) => &field[1..],
        _ => field,
    }
}

struct Node {
    prefix: u32,
    word: WordId,
    score: f32,
    backoff: f32,
}

/// A trie in the order in which a file lists it.
#[derive(Default)]
struct Listing {
    vocabulary: Vocabulary,
    levels: Vec<Vec<Node>>,
    index: Vec<FxHashMap<(u32, WordId), u32>>,
}

impl Listing {
    fn node(&mut self, level: usize, prefix: u32, word: WordId) -> u32 {
        let nodes = &mut self.levels[level];
        *self.index[level].entry((prefix, word)).or_insert_with(|| {
            nodes.push(Node { prefix, word, score: f32::NAN, backoff: 0.0 });
            nodes.len() as u32 - 1
        })
    }

    fn add(&mut self, length: usize, line: &str) -> Result<(), String> {
        let fields: Vec<&str> = line.split_ascii_whitespace().collect();
        if !(length + 1..=length + 2).contains(&fields.len()) {
            return Err(format!("expected a score, {length} words and at most a back-off weight"));
        }
        let number = |field: &str| match field.parse::<f32>() {
            Ok(value) if value < f32::INFINITY => Ok(value.clamp(MISSING, -MISSING)),
            _ => Err(format!("`{field}` is not a number")),
        };
        let mut at = 0;
        for (level, field) in fields[1..=length].iter().enumerate() {
            let word = match MARKS.iter().position(|mark| mark == field) {
                Some(mark) => mark as WordId,
                None if *field == CAPITAL_UNKNOWN => UNKNOWN,
                None if length == 1 => self.vocabulary.insert(unescape(field)),
                None => (self.vocabulary.get(unescape(field)))
                    .ok_or_else(|| format!("`{field}` is not among the 1-grams"))?,
            };
            at = self.node(level, at, word);
        }
        let node = &mut self.levels[length - 1][at as usize];
        // Some tools round a probability of one to a little more.
        node.score = number(fields[0])?.min(0.0);
        node.backoff = fields.get(length + 1).map_or(Ok(0.0), |field| number(field))?;
        Ok(())
    }

    fn into_model(mut self) -> Model {
        for mark in 0..FIRST_WORD {
            let at = self.node(0, 0, mark) as usize;
            if self.levels[0][at].score.is_nan() {
                self.levels[0][at].score = if mark == START { NEVER } else { MISSING };
            }
        }
        drop(self.index);
        let order = self.levels.len();
        let mut entries: Vec<Entry> = Vec::new();
        // Where each node of the level below stands among the entries.
        let mut places = vec![0];
        for (level, nodes) in self.levels.iter().enumerate() {
            let mut sorted: Vec<usize> = (0..nodes.len()).collect();
            sorted.sort_unstable_by_key(|&at| (places[nodes[at].prefix as usize], nodes[at].word));
            let mut new_places = vec![0; nodes.len()];
            for at in sorted {
                let Node { prefix, word, score, backoff } = nodes[at];
                if level > 0 {
                    let parent: &mut Entry = &mut entries[places[prefix as usize]];
                    parent.context.get_or_insert((0, 0.0)).0 += 1;
                }
                new_places[at] = entries.len();
                let context = (backoff != 0.0 && level + 1 < order).then_some((0, backoff));
                entries.push(Entry { word, score, context });
            }
            places = new_places;
        }
        Model::link(order, self.vocabulary, &entries).expect("levels are sorted by prefix")
    }
}

/// Where a reader stands in the file.
#[derive(Default)]
struct Parser {
    listing: Listing,
    announced: Vec<usize>,
    /// `None` before `\data\`, 0 in it, then the length of the n-grams being read.
    section: Option<usize>,
    listed: usize,
}

impl Parser {
    /// Takes a line, and says whether it was the last.
    fn line(&mut self, line: &str) -> Result<bool, String> {
        let Some(section) = self.section else {
            self.section = line.ends_with("\\data\\").then_some(0);
            return Ok(false);
        };
        if line.starts_with('\\') {
            if section > 0 && self.listed != self.announced[section - 1] {
                let announced = self.announced[section - 1];
                return Err(format!(
                    "found {} {section}-grams, but the header announces {announced}",
                    self.listed
                ));
            }
            let done = section > 0 && section == self.announced.len();
            let expected =
                if done { "\\end\\".into() } else { format!("\\{}-grams:", section + 1) };
            if line != expected || self.announced.is_empty() {
                return Err(format!(
                    "expected `{expected}` after the counts that the header gives"
                ));
            }
            (self.section, self.listed) = (Some(section + 1), 0);
            return Ok(done);
        }
        if section > 0 {
            self.listed += 1;
            self.listing.add(section, line)?;
            return Ok(false);
        }
        let length = self.announced.len() + 1;
        let count = line
            .replace([' ', '\t'], "")
            .strip_prefix(&format!("ngram{length}="))
            .and_then(|n| n.parse().ok());
        self.announced.push(count.ok_or_else(|| format!("expected `ngram {length}=COUNT`"))?);
        self.listing.levels.push(Vec::new());
        self.listing.index.push(FxHashMap::default());
        Ok(false)
    }
}

impl Model {
    /// The highest order that KenLM loads, unless it was compiled for more.
    pub const KENLM_ORDER: usize = 6;

    /// Reads an ARPA file, which may be packed with gzip.
    pub fn open_arpa(path: &Path) -> Result<Self, ArpaError> {
        let mut file = BufReader::new(File::open(path)?);
        if !file.fill_buf()?.starts_with(&GZIP_MAGIC) {
            return Self::read_arpa(file);
        }
        let mut text = BufReader::new(MultiGzDecoder::new(file));
        let model = Self::read_arpa(&mut text)?;
        // The checksum comes after the last line.
        io::copy(&mut text, &mut io::sink())?;
        Ok(model)
    }

    /// Reads ARPA text. A line may have up to 1 MiB.
    pub fn read_arpa(mut input: impl BufRead) -> Result<Self, ArpaError> {
        let mut parser = Parser::default();
        let (mut bytes, mut line) = (Vec::new(), 0);
        loop {
            line += 1;
            bytes.clear();
            let read = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)?;
            let outcome = match str::from_utf8(bytes.trim_ascii()) {
                _ if read == 0 && parser.section.is_none() => {
                    Err("no `\\data\\` section: this is not an ARPA file".into())
                }
                _ if read == 0 => Err("the file ends before `\\end\\`".into()),
                _ if read as u64 == MAX_LINE_BYTES => Err("longer than 1 MiB".into()),
                Ok("") => Ok(false),
                Ok(text) => parser.line(text),
                Err(_) => Err("not UTF-8".into()),
            };
            if outcome.map_err(|problem| ArpaError::Malformed { line, problem })? {
                return Ok(parser.listing.into_model());
            }
        }
    }

    /// Writes ARPA text. A model of order 1 gets an empty section of bigrams, which KenLM needs.
    pub fn write_arpa(&self, mut output: impl Write) -> io::Result<()> {
        let spellings = MARKS
            .iter()
            .map(|&mark| Ok(mark.into()))
            .chain(self.words().map(|(word, _)| escape(word)));
        let spellings = spellings.collect::<io::Result<Vec<_>>>()?;
        let entries = self.entries();
        let extensions = |entry: &Entry| entry.context.map_or(0, |context| context.0 as usize);
        let mut levels = vec![&entries[..spellings.len()]];
        let mut rest = &entries[spellings.len()..];
        while levels.len() < self.order().max(2) {
            let level;
            (level, rest) = rest.split_at(levels[levels.len() - 1].iter().map(extensions).sum());
            levels.push(level);
        }

        writeln!(output, "\\data\\")?;
        for (level, length) in levels.iter().zip(1..) {
            writeln!(output, "ngram {length}={}", level.len())?;
        }
        let mut prefixes = vec![(String::new(), spellings.len())];
        for (level, length) in levels.iter().zip(1..) {
            writeln!(output, "\n\\{length}-grams:")?;
            let mut longer = Vec::new();
            let repeated =
                prefixes.iter().flat_map(|(prefix, count)| std::iter::repeat_n(prefix, *count));
            for (entry, prefix) in level.iter().zip(repeated) {
                let word = &spellings[entry.word as usize];
                write!(output, "{}\t{prefix}{word}", entry.score)?;
                if let Some((count, backoff)) = entry.context {
                    write!(output, "\t{backoff}")?;
                    longer.push((format!("{prefix}{word} "), count as usize));
                }
                writeln!(output)?;
            }
            prefixes = longer;
        }
        writeln!(output, "\n\\end\\")
    }

    /// Writes ARPA text, packed with gzip.
    pub fn write_arpa_gzip(&self, output: impl Write) -> io::Result<()> {
        let mut packed = io::BufWriter::new(GzEncoder::new(output, Compression::default()));
        self.write_arpa(&mut packed)?;
        packed.into_inner()?.finish()?.flush()
    }
}
