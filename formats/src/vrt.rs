//! The Corpus Workbench's vertical text: a token a line, between lines of structure.

use crate::columns::{Cells, Column, TARGETS, find};
use crate::parts::{Part, from_field, gather, to_field};
use crate::{About, Definition, Input, Result};
use crate::{Line, Lines, Pieces, Problem, Purpose, ReadOptions, xml};
use quick_xml::escape::{partial_escape, unescape};
use regex::Regex;
use std::sync::LazyLock;

const KEY: &str = "norm";
/// Structures that end a segment, beside those of TEI.
const SEGMENTS: [&str; 6] = ["sentence", "paragraph", "msg", "message", "doc", "text"];

static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:<!--\s*)?#vrt positional-attributes:(.*?)\s*(?:-->\s*)?$")
        .expect("a valid pattern")
});
static STRUCTURE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*<(?:[!?].*|/?([A-Za-z_][-.:0-9A-Za-z_]*)(?:[ /].*)?)>\s*$")
        .expect("a valid pattern")
});

struct Reader {
    options: ReadOptions,
    /// The names of the attributes, if the file declares them.
    names: Cells,
    /// The columns of sources and of forms, once they are known.
    columns: Option<(usize, Option<usize>)>,
    /// The most columns so far.
    width: usize,
}

pub(crate) struct Vrt;

impl Definition for Vrt {
    fn about(&self) -> About {
        About {
            name: "vrt",
            description: "The Corpus Workbench's vertical text",
            extensions: &["vrt"],
            has_forms: true,
            has_columns: true,
            ..About::PLAIN
        }
    }

    fn read<'a>(&self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        Ok(read(input.lines(options), options))
    }
}

fn read<'a>(mut lines: Lines<'a>, options: &ReadOptions) -> Pieces<'a> {
    let mut reader =
        Reader { options: options.clone(), names: Cells::new(), columns: None, width: 0 };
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

    fn part(&mut self, Line { mut text, ending, number }: Line) -> Result<Part, Problem> {
        if let Some(names) = DECLARATION.captures(&text).and_then(|found| found.get(1)) {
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
        // A token such as `<s>` is told from structure by its other columns.
        if let Some(tag) = STRUCTURE.captures(&text).filter(|_| !text.trim().contains('\t')) {
            let name = tag.get(1).map_or("", |name| name.as_str()).to_ascii_lowercase();
            let ends = SEGMENTS.contains(&&*name) || xml::SEGMENTS.contains(&&*name);
            return Ok(if ends { Part::Break(text + ending) } else { Part::Kept(text + ending) });
        }
        let (source, target) = self.columns()?;
        let mut cells: Vec<String> = text.split('\t').map(String::from).collect();
        self.width = self.width.max(cells.len());
        let cell = |at: usize| {
            let cell = cells.get(at).ok_or(format!("there is no column {}", at + 1))?.trim();
            Ok::<String, String>(unescape(cell).unwrap_or(cell.into()).into())
        };
        let source = cell(source)?;
        let gold = match (self.options.purpose, target) {
            (Purpose::Normalize, _) => None,
            (_, Some(target)) => Some(from_field(&source, cell(target)?)),
            (Purpose::Predicted, None) => Some(from_field(&source, cell(cells.len() - 1)?)),
            (Purpose::Gold | Purpose::Overrides, None) => {
                return Err("give the number of the gold forms' column with --target-column".into());
            }
        };
        let target = target.unwrap_or(self.width);
        if target > self.width {
            return Err(Problem::new(format!(
                "there is no column {target}, so none can follow it"
            )));
        }
        if cells.get(target).is_some_and(|cell| !["", "_"].contains(&cell.trim())) {
            self.options.may_replace(format_args!("a form in column {}", target + 1))?;
        }
        let fill = move |form: &str| {
            cells.resize(cells.len().max(target + 1), "_".into());
            cells[target] = partial_escape(to_field(form)).into();
            Ok(cells.join("\t") + ending)
        };
        Ok(Part::Unit { source, gold, line: number, fill: Box::new(fill) })
    }
}
