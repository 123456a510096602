//! The Corpus Workbench's vertical text: a token a line, between lines of structure.

use crate::columns::{Cells, Column, TARGETS, find};
use crate::convert::vrt::NewVrt;
use crate::parts::{Described, Part, from_field, gather, other_columns, to_field};
use crate::{About, Definition, Input, Result};
use crate::{Line, Lines, Pieces, Problem, Purpose, ReadOptions, xml};
use crate::{Metadata, WriteOptions, Writer};
use quick_xml::escape::{partial_escape, unescape};
use regex::Regex;
use std::rc::Rc;
use std::sync::LazyLock;

const KEY: &str = "norm";
/// Structures that end a segment, beside those of TEI.
const SEGMENTS: [&str; 6] = ["sentence", "paragraph", "msg", "message", "doc", "text"];
/// Markup with these is no vertical text, however its lines fall.
const OTHER_ROOTS: [&str; 5] = ["tei", "tei.2", "teicorpus", "html", "svg"];

static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:<!--\s*)?#vrt positional-attributes:(.*?)\s*(?:-->\s*)?$")
        .expect("a valid pattern")
});
static STRUCTURE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*<(?:[!?].*|/?([A-Za-z_][-.:0-9A-Za-z_]*)(?:[ /].*)?)>\s*$")
        .expect("a valid pattern")
});

static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([-.:\w]+)\s*=\s*(?:"([^"]*)"|'([^']*)')"#).expect("a valid pattern")
});
/// So many structures, and so many attributes of each, count as metadata.
const MOST_OPEN: usize = 64;

struct Reader {
    options: ReadOptions,
    /// The names of the attributes, if the file declares them.
    names: Cells,
    /// The columns of sources and of forms, once they are known.
    columns: Option<(usize, Option<usize>)>,
    /// The most columns so far.
    width: usize,
    /// The open structures with their attributes, and the attributes of them all.
    open: Vec<(String, Metadata)>,
    metadata: Rc<Metadata>,
}

pub(crate) struct Vrt;

impl Definition for Vrt {
    fn about(&self) -> About {
        About {
            name: "vrt",
            description: "The Corpus Workbench's vertical text",
            extensions: &["vrt"],
            has_forms: true,
            is_corpus: true,
            has_columns: true,
            ..About::PLAIN
        }
    }

    fn recognizes(&self, start: &str) -> bool {
        let lines = start.trim_start_matches('\u{feff}').split(['\n', '\r']);
        let lines: Vec<&str> = lines.filter(|line| !line.trim().is_empty()).take(200).collect();
        let mut top = lines.iter().take_while(|line| line.starts_with(['<', '#']));
        if top.any(|line| DECLARATION.is_match(line)) {
            return true;
        }
        // The last line may be cut off.
        let Some((_, whole)) = lines.split_last() else { return false };
        let is_tag = |line: &str| structure(line).is_some() && line.matches('<').count() == 1;
        let is_token = |line: &&str| {
            let word = line.split('\t').next().unwrap_or_default();
            let is_word = !word.is_empty() && (line.contains('\t') || !word.contains(' '));
            is_word && !word.starts_with(' ') && !line.contains("</") && !line.contains("/>")
        };
        let names: Vec<String> = whole.iter().filter_map(|line| structure(line)).collect();
        let tokens: Vec<&str> = whole.iter().copied().filter(|line| !is_tag(line)).collect();
        let with_tabs = tokens.iter().filter(|line| line.contains('\t')).count();
        let is_list = whole.windows(2).any(|pair| !is_tag(pair[0]) && !is_tag(pair[1]));
        is_tag(lines[0])
            && names.iter().any(|name| is_segment(name))
            && !names.iter().any(|name| OTHER_ROOTS.contains(&&**name))
            && tokens.iter().all(is_token)
            && (2 * with_tabs > tokens.len() || is_list)
    }

    fn read<'a>(&self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        Ok(read(input.lines(options), options))
    }

    fn writer(&self, _: WriteOptions) -> Option<Box<dyn Writer>> {
        Some(Box::new(NewVrt::default()))
    }
}

/// The name in a line of structure, in lower case. It is empty for a comment or a declaration.
fn structure(line: &str) -> Option<String> {
    // A token such as `<s>` is told from structure by its other columns.
    let tag = STRUCTURE.captures(line).filter(|_| !line.trim().contains('\t'))?;
    Some(tag.get(1).map_or("", |name| name.as_str()).to_ascii_lowercase())
}

fn is_segment(name: &str) -> bool {
    SEGMENTS.contains(&name) || xml::SEGMENTS.contains(&name)
}

fn read<'a>(mut lines: Lines<'a>, options: &ReadOptions) -> Pieces<'a> {
    let mut reader = Reader {
        options: options.clone(),
        names: Cells::new(),
        columns: None,
        width: 0,
        open: Vec::new(),
        metadata: Rc::default(),
    };
    gather(std::iter::from_fn(move || {
        Some(lines.next()?.and_then(|line| {
            let number = line.number;
            reader.part(line).map_err(|problem| lines.error(number, problem))
        }))
    }))
}

impl Reader {
    fn key(&self) -> &str {
        match &self.options.table.target {
            Some(Column::Name(name)) => name,
            _ => KEY,
        }
    }

    fn columns(&mut self) -> Result<(usize, Option<usize>), Problem> {
        if let Some(columns) = self.columns {
            return Ok(columns);
        }
        let table = &self.options.table;
        let source = match &table.source {
            Some(column) => column.find(&self.names)?.ok_or(column.missing(&self.names))?,
            None => 0,
        };
        let target = match (&table.target, self.options.purpose) {
            (Some(column), _) => column.find(&self.names)?,
            (None, Purpose::Gold) => find(&self.names, &TARGETS, "target_column")?,
            (None, _) => find(&self.names, &[KEY], "target_column")?,
        };
        if target == Some(source) {
            return Err("the source and the target are the same column".into());
        }
        Ok(*self.columns.insert((source, target)))
    }

    /// Opens or closes a structure. An outer one's attribute that an inner one has too is named
    /// as in the Corpus Workbench: `text_id`.
    fn follow(&mut self, name: String, tag: &str) {
        self.open.retain(|open| open.0 != name);
        let value = |text: &str| unescape(text).unwrap_or(text.into()).to_string();
        let found = ATTRIBUTE.captures_iter(tag).map(|it| it.extract());
        let attributes = Metadata::from_iter(found.map(|(_, [key, it])| (key.into(), value(it))));
        let has_content = !name.is_empty() && !tag.trim_end().ends_with("/>");
        if has_content && !attributes.is_empty() && self.open.len() < MOST_OPEN {
            self.open.push((name, attributes));
        }
        let mut all = Metadata::new();
        for (structure, attributes) in self.open.iter().rev() {
            let inner = all.len();
            for (key, value) in attributes.iter().take(MOST_OPEN) {
                let is_taken = all[..inner].iter().any(|entry| entry.0 == *key);
                let key = if is_taken { format!("{structure}_{key}") } else { key.clone() };
                all.push((key, value.clone()));
            }
        }
        self.metadata = Rc::new(all);
    }

    fn part(&mut self, Line { mut text, ending, number }: Line) -> Result<Part, Problem> {
        if let Some(names) = DECLARATION.captures(&text).and_then(|found| found.get(1)) {
            if names.as_str().trim().is_empty() {
                return Err("the declaration names no attribute".into());
            }
            self.names = names.as_str().split_whitespace().map(String::from).enumerate().collect();
            (self.columns, self.width) = (None, self.names.len());
            let end = names.end();
            if self.columns()?.1.is_none_or(|target| target >= self.width) {
                text.insert_str(end, &format!(" {}", self.key()));
            }
            return Ok(Part::Break(text + ending));
        }
        if text.trim().is_empty() {
            return Ok(Part::Break(text + ending));
        }
        if let Some(name) = structure(&text) {
            let ends = is_segment(&name);
            if self.options.with_columns || !self.options.table.only.is_empty() {
                self.follow(name, &text);
            }
            return Ok(if ends { Part::Break(text + ending) } else { Part::Kept(text + ending) });
        }
        let (source, target) = self.columns()?;
        let mut cells: Vec<String> = text.split('\t').map(String::from).collect();
        self.width = self.width.max(cells.len());
        let cell = |at: usize| {
            let cell = cells.get(at).ok_or(format!("there is no column {}", at + 1))?.trim();
            Ok::<String, String>(unescape(cell).unwrap_or(cell.into()).into())
        };
        let others =
            cells.iter().map(String::as_str).enumerate().filter(|_| self.options.with_columns);
        let unit = other_columns(others, &self.names, [Some(source), target]);
        let source = cell(source)?;
        let gold = match (self.options.purpose, target) {
            (Purpose::Normalize, _) => None,
            (_, Some(target)) => Some(from_field(&source, cell(target)?)),
            (Purpose::Predicted, None) => Some(from_field(&source, cell(cells.len() - 1)?)),
            (Purpose::Gold | Purpose::Overrides, None) => {
                let problem = Problem::new("no column is known to hold the gold forms");
                return Err(problem.remedy("give its number with", "target_column"));
            }
        };
        let target = target.unwrap_or(self.width);
        if target > self.width {
            return Err(Problem::new(format!(
                "there is no column {target}, so none can follow it"
            )));
        }
        let form = cell(target).ok().filter(|form| !form.is_empty());
        if form.as_ref().is_some_and(|form| form != "_") {
            self.options.may_replace(format_args!("a form in column {}", target + 1))?;
        }
        let about = Described { unit, segment: self.metadata.clone(), is_kept: false, form };
        let fill = move |form: &str| {
            cells.resize(cells.len().max(target + 1), "_".into());
            cells[target] = partial_escape(to_field(form)).into();
            Ok(cells.join("\t") + ending)
        };
        Ok(Part::Unit { source, gold, line: number, about, fill: Box::new(fill) })
    }
}
