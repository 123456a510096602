//! CoNLL-U: a word a line, with its normalization in the MISC column. In CoNLL-U Plus, a comment
//! names the columns.

use crate::columns::Cells;
use crate::convert::conllu::NewConllu;
use crate::parts::{Described, Part, from_field, gather, other_columns, to_field};
use crate::{About, Definition, Error, Input, Result};
use crate::{Line, Lines, Pieces, Problem, Purpose, ReadOptions};
use crate::{Metadata, WriteOptions, Writer};
use regex::Regex;
use std::iter::Peekable;
use std::rc::Rc;
use std::sync::LazyLock;

pub const KEY: &str = "CorrectForm";
/// The comment that holds for all sentences up to the next such.
const DOCUMENT: &str = "newdoc id";
const COLUMNS: &str = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC";
/// What would break the MISC column, and how it is written there.
const ESCAPES: [(&str, &str); 3] = [("\\", r"\\"), ("|", r"\p"), ("=", r"\u003D")];
/// The most lines that `goeswith` makes one unit of.
const MAX_PARTS: usize = 32;

static DECLARATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^#\s*global\.columns\s*=(.*?)\s*$").expect("a valid pattern"));
/// A word whose ID, UPOS, FEATS and HEAD have the shape that the format prescribes.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    let any = r"\t[^\t]+";
    let word = format!(
        r"^\d+([-.]\d+)?{any}{any}\t[_A-Z]+{any}\t(_|[^\t]+=[^\t]+)\t(_|\d+)({any}){{3}}\s*$"
    );
    Regex::new(&word).expect("a valid pattern")
});

/// Where the columns that matter are, counted from 0.
#[derive(Clone, Copy)]
struct Layout {
    width: usize,
    form: usize,
    id: Option<usize>,
    head: Option<usize>,
    relation: Option<usize>,
    /// Equal to `width` if the column is still to be added.
    misc: usize,
}

impl Layout {
    fn new(names: &str) -> Option<Self> {
        let find = |name| names.split_whitespace().position(|it| it.eq_ignore_ascii_case(name));
        let width = names.split_whitespace().count();
        let [id, head, relation, misc] = ["ID", "HEAD", "DEPREL", "MISC"].map(find);
        Some(Self { width, form: find("FORM")?, id, head, relation, misc: misc.unwrap_or(width) })
    }

    /// Whether a line is a further part of the word with this ID.
    fn goes_with(&self, line: &str, id: Option<&str>) -> bool {
        let cell = |at: Option<usize>| Some(line.split('\t').nth(at?)?.trim());
        cell(self.relation).is_some_and(|relation| relation.split(':').next() == Some("goeswith"))
            && cell(self.head).zip(id).is_none_or(|(head, id)| head == id || head == "_")
            && !line.starts_with('#')
    }
}

/// The line of a word, with its form taken out.
struct Word {
    cells: Vec<String>,
    /// The other items of MISC, and the place of the form among them.
    items: Vec<String>,
    place: usize,
    given: Option<String>,
    ending: String,
}

impl Word {
    fn new(line: &Line, layout: Layout, key: &str) -> Result<Self, String> {
        let row = line.text.trim_end();
        let mut cells: Vec<String> = row.split('\t').map(String::from).collect();
        let (expected, found) = (layout.width, cells.len());
        if found != expected {
            return Err(format!("expected {expected} columns with tabs between, not {found}"));
        }
        cells.resize(found.max(layout.misc + 1), "_".into());
        let mut items: Vec<String> = cells[layout.misc].split('|').map(String::from).collect();
        let place = items.iter().position(|item| item.starts_with(key));
        let given = place.map(|place| unescape(&items.remove(place)[key.len()..]));
        let given = given.map(|given| from_field(&cells[layout.form], given));
        let ending = [&line.text[row.len()..], line.ending].concat();
        Ok(Self { cells, place: place.unwrap_or(items.len()), items, given, ending })
    }

    fn write(mut self, misc: usize, item: Option<String>) -> String {
        if item.is_some() || self.given.is_some() {
            self.items.splice(self.place..self.place, item);
            self.items.retain(|item| item != "_");
            self.cells[misc] =
                if self.items.is_empty() { "_".into() } else { self.items.join("|") };
        }
        self.cells.join("\t") + &self.ending
    }
}

struct Reader<'a> {
    name: String,
    lines: Peekable<Lines<'a>>,
    options: ReadOptions,
    layout: Layout,
    /// The key with its `=`.
    key: String,
    /// The last word of a range that has a form of its own, and so stands for its words.
    covered: usize,
    /// Whether it is still to be shown that the file holds gold forms.
    lacks_gold: bool,
    /// The names of the columns.
    names: Cells,
    /// From the comments of the sentence.
    metadata: Rc<Metadata>,
}

pub(crate) struct Conllu;

impl Definition for Conllu {
    fn about(&self) -> About {
        About {
            name: "conllu",
            description: "CoNLL-U, with `CorrectForm` in MISC",
            extensions: &["conllu", "conllup"],
            has_forms: true,
            is_corpus: true,
            joint: Some(2),
            ..About::PLAIN
        }
    }

    fn recognizes(&self, start: &str) -> bool {
        let lines = start.trim_start_matches('\u{feff}').split(['\n', '\r']);
        let mut lines = lines.filter(|line| !line.trim().is_empty()).peekable();
        let is_plus = lines.peek().is_some_and(|line| DECLARATION.is_match(line));
        let words: Vec<&str> = lines.filter(|line| !line.starts_with('#')).take(10).collect();
        // The last line may be cut off.
        let whole = &words[..words.len() - usize::from(words.len() > 1)];
        is_plus || (!whole.is_empty() && whole.iter().all(|line| WORD.is_match(line)))
    }

    fn read<'a>(&self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        let mut reader = Reader {
            name: input.name.clone(),
            lines: input.lines(options).peekable(),
            options: options.clone(),
            layout: Layout::new(COLUMNS).expect("the standard columns have FORM"),
            key: format!("{}=", options.key.as_deref().unwrap_or(KEY)),
            covered: 0,
            names: names_of(COLUMNS),
            metadata: Rc::default(),
            lacks_gold: options.purpose == Purpose::Gold,
        };
        Ok(gather(std::iter::from_fn(move || reader.next().transpose())))
    }

    fn writer(&self, _: WriteOptions) -> Option<Box<dyn Writer>> {
        Some(Box::new(NewConllu::default()))
    }
}

impl Reader<'_> {
    fn next(&mut self) -> Result<Option<Part>> {
        match self.lines.next().transpose()? {
            Some(line) => self.part(line).map(Some),
            None if std::mem::take(&mut self.lacks_gold) => {
                let problem =
                    Problem::new(format!("no word has `{}` in its MISC column", self.key));
                Err(Error::input(&self.name, None, problem.remedy("name the key with", "key")))
            }
            None => Ok(None),
        }
    }

    fn error(&self, line: &Line, problem: impl Into<Problem>) -> Error {
        Error::input(&self.name, line.number, problem)
    }

    fn part(&mut self, mut line: Line) -> Result<Part> {
        if line.text.trim().is_empty() {
            self.covered = 0;
            Rc::make_mut(&mut self.metadata).retain(|entry| entry.0 == DOCUMENT);
            return Ok(Part::Break(line.text + line.ending));
        }
        if let Some(names) = DECLARATION.captures(&line.text).and_then(|found| found.get(1)) {
            let (layout, end) = (Layout::new(names.as_str()), names.end());
            self.layout = layout.ok_or_else(|| self.error(&line, "the columns lack FORM"))?;
            self.names = names_of(names.as_str());
            if self.layout.misc == self.layout.width {
                line.text.insert_str(end, " MISC");
            }
            return Ok(Part::Break(line.text + line.ending));
        }
        let layout = self.layout;
        // Where FORM comes first, a word such as `#tag` is told from a comment by its columns.
        let is_row =
            layout.form == 0 && layout.width > 1 && line.text.split('\t').count() == layout.width;
        if line.text.starts_with('#') && !is_row {
            let entry = line.text[1..].split_once('=').map(|it| (it.0.trim(), it.1.trim()));
            if let Some((key, value)) =
                entry.filter(|it| it.0 != "text" && self.metadata.len() < 100)
            {
                let metadata = Rc::make_mut(&mut self.metadata);
                metadata.retain(|entry| entry.0 != key);
                metadata.push((key.into(), value.into()));
            }
            return Ok(Part::Kept(line.text + line.ending));
        }
        let word = Word::new(&line, layout, &self.key).map_err(|it| self.error(&line, it))?;
        let id = layout.id.map(|at| word.cells[at].trim().to_string());
        if let Some(id) = &id {
            let ids: Result<Vec<usize>, _> = id.splitn(2, ['-', '.']).map(str::parse).collect();
            match ids.map_err(|_| self.error(&line, "expected an ID such as 1, 1-2 or 1.1"))?[..] {
                [word] if word > self.covered => {}
                [_, last] if id.contains('-') && word.given.is_some() => self.covered = last,
                _ if layout.misc == layout.width => {
                    return Ok(Part::Kept(word.write(layout.misc, None)));
                }
                _ => return Ok(Part::Kept(line.text + line.ending)),
            }
        }
        let mut words = vec![word];
        let goes_on = |next: &Result<Line>| {
            next.as_ref().is_ok_and(|next| layout.goes_with(&next.text, id.as_deref()))
        };
        while words.len() < MAX_PARTS
            && let Some(Ok(next)) = self.lines.next_if(goes_on)
        {
            words.push(Word::new(&next, layout, &self.key).map_err(|it| self.error(&next, it))?);
        }
        if words.iter().any(|word| word.given.is_some()) {
            let replaced = self.options.may_replace(format_args!("`{}`", self.key));
            replaced.map_err(|problem| self.error(&line, problem))?;
            self.lacks_gold = false;
        }
        Ok(self.unit(words, line.number))
    }

    /// The parts of a word that was written apart are one unit, and the first has its form.
    fn unit(&self, words: Vec<Word>, line: usize) -> Part {
        let Layout { form, misc, .. } = self.layout;
        let parts: Vec<&str> = words.iter().map(|word| &*word.cells[form]).collect();
        let has_form = words.iter().any(|word| word.given.is_some());
        let gold = match has_form {
            true => {
                let first = words[0].given.as_deref().unwrap_or(parts[0]);
                let rest = words[1..].iter().filter_map(|word| word.given.as_deref());
                rest.filter(|form| !form.is_empty())
                    .fold(first.into(), |all: String, it| all + " " + it)
            }
            false => parts.concat(),
        };
        let (source, key) = (parts.join(" "), self.key.clone());
        let cells = words[0].cells.iter().map(String::as_str).enumerate();
        let cells = cells.filter(|cell| self.options.with_columns && cell.1 != "_");
        let unit = other_columns(cells, &self.names, [Some(form), Some(misc)]);
        let (unchanged, segment) = (source.clone(), self.metadata.clone());
        let form = has_form.then(|| gold.clone());
        let about = Described { unit, segment, is_kept: false, form };
        let fill = move |form: &str| {
            let mut item = (form != unchanged).then(|| key + &escape(&to_field(form)));
            Ok(words.into_iter().map(|word| word.write(misc, item.take())).collect())
        };
        Part::Unit { source, gold: self.options.gold(gold), line, about, fill: Box::new(fill) }
    }
}

pub fn escape(form: &str) -> String {
    ESCAPES.iter().fold(form.into(), |form, (plain, escaped)| form.replace(plain, escaped))
}

fn unescape(value: &str) -> String {
    let stretch = |text: &str| text.replace(r"\p", "|").replace(r"\u003D", "=").replace(r"\s", " ");
    value.split(r"\\").map(stretch).collect::<Vec<_>>().join("\\")
}

fn names_of(columns: &str) -> Cells {
    columns.split_whitespace().map(str::to_lowercase).enumerate().collect()
}
