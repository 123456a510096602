//! The rows of a new table, whether it is CSV or a workbook.

use super::{WriteOptions, Writer};
use crate::columns::{NEW, SOURCES, TARGETS};
use crate::spelling::fold;
use crate::{Normalized, Segment};
use indexmap::IndexSet;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, Write};

const HEADER: [&str; 2] = ["text", NEW];
/// The columns of a token sheet. The first five tell a reader that it is one.
pub const TOKEN_SHEET: [&str; 7] =
    ["token", NEW, "doubtful", "confidence", "alternatives", "before", "after"];
/// A unit is doubtful below this confidence.
const SURE: f32 = 0.9;
/// The units of context on each side.
const CONTEXT: usize = 5;
const MOST_COLUMNS: usize = 1000;

/// Where rows go. The first is the header.
pub trait Sheet {
    fn add(&mut self, cells: &[String], is_marked: bool, output: &mut dyn Write) -> io::Result<()>;

    fn finish(&mut self, _output: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}

pub struct NewTable<S> {
    sheet: S,
    options: WriteOptions,
    /// The names of the metadata so far.
    names: IndexSet<String>,
    /// With metadata, the rows wait here, since the header is known only after the last.
    waiting: Option<BufWriter<File>>,
}

impl<S: Sheet> NewTable<S> {
    pub fn new(sheet: S, options: WriteOptions) -> Self {
        Self { sheet, options, names: IndexSet::new(), waiting: None }
    }

    fn own_columns(&self) -> &'static [&'static str] {
        if self.options.token_sheet { &TOKEN_SHEET } else { &HEADER }
    }

    /// No metadata gets a name that a reader would take for the text or its forms.
    fn header(&self) -> Vec<String> {
        let is_taken = |name: &str| {
            [self.own_columns(), &SOURCES, &TARGETS].iter().any(|all| all.contains(&&*fold(name)))
        };
        let free =
            |name: &String| if is_taken(name) { format!("input {name}") } else { name.into() };
        let own = self.own_columns().iter().map(|name| name.to_string());
        own.chain(self.names.iter().map(free)).collect()
    }

    fn add<'a>(
        &mut self,
        (mut cells, is_marked): (Vec<String>, bool),
        metadata: impl Iterator<Item = &'a (String, String)>,
        output: &mut dyn Write,
    ) -> io::Result<()> {
        let own = self.own_columns().len();
        let Some(waiting) = &mut self.waiting else {
            cells.resize(own, String::new());
            return self.sheet.add(&cells, is_marked, output);
        };
        for (name, value) in metadata {
            let at = own + self.names.insert_full(name.clone()).0;
            if at >= MOST_COLUMNS {
                return Err(io::Error::other("the metadata needs more than 1,000 columns"));
            }
            cells.resize(cells.len().max(at + 1), String::new());
            cells[at].clone_from(value);
        }
        Ok(serde_json::to_writer(waiting, &(cells, is_marked))?)
    }
}

/// The cells of a unit in a token sheet, and whether it is doubtful.
fn token_row(result: &Normalized, at: usize) -> (Vec<String>, bool) {
    let (units, unit) = (&result.units, &result.units[at]);
    let sources = |from: usize, to: usize| {
        Vec::from_iter(units[from..to.min(units.len())].iter().map(|it| &*it.source)).join(" ")
    };
    let alternatives = Vec::from_iter(unit.alternatives.iter().map(|it| &*it.normalized));
    let is_doubtful = unit.confidence < SURE;
    let cells = vec![
        unit.source.clone(),
        unit.normalized.clone(),
        if is_doubtful { "?" } else { "" }.into(),
        format!("{:.0}%", 100.0 * unit.confidence),
        alternatives.join(" | "),
        sources(at.saturating_sub(CONTEXT), at),
        sources(at + 1, at + 1 + CONTEXT),
    ];
    (cells, is_doubtful)
}

impl<S: Sheet> Writer for NewTable<S> {
    fn start(&mut self, output: &mut dyn Write) -> io::Result<()> {
        if self.options.metadata {
            self.waiting = Some(BufWriter::new(tempfile::tempfile()?));
            return Ok(());
        }
        self.sheet.add(&self.header(), false, output)
    }

    fn write(
        &mut self,
        segment: &Segment,
        result: &Normalized,
        output: &mut dyn Write,
    ) -> io::Result<()> {
        if !self.options.token_sheet {
            let cells = vec![result.text.clone(), result.normalized.clone()];
            return self.add((cells, false), segment.metadata.iter(), output);
        }
        for at in 0..result.units.len() {
            let given = segment.units.iter().filter_map(|units| units.get(at));
            let metadata = segment.metadata.iter().chain(given.flat_map(|unit| &unit.metadata));
            self.add(token_row(result, at), metadata, output)?;
        }
        self.add((Vec::new(), false), [].iter(), output)
    }

    fn finish(&mut self, output: &mut dyn Write) -> io::Result<()> {
        if let Some(waiting) = self.waiting.take() {
            let (mut file, header) = (waiting.into_inner()?, self.header());
            self.sheet.add(&header, false, output)?;
            file.rewind()?;
            for row in serde_json::Deserializer::from_reader(BufReader::new(file)).into_iter() {
                let (mut cells, is_marked): (Vec<String>, bool) = row?;
                cells.resize(header.len(), String::new());
                self.sheet.add(&cells, is_marked, output)?;
            }
        }
        self.sheet.finish(output)
    }
}
