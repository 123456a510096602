//! Lines as rows of cells. Quotes are text, unless a spreadsheet has put them there.

use crate::input::MAX_LINE_BYTES;
use crate::{Line, Lines, Result};
use std::borrow::Cow;
use std::collections::VecDeque;

/// The lines that are looked at together.
const BLOCK: usize = 10_000;
/// The most lines of a row whose quoted cells hold line breaks.
const LONGEST_ROW: usize = 50;

pub struct Rows<'a> {
    pub lines: Lines<'a>,
    /// The rows that are read ahead.
    pub block: VecDeque<Line>,
    /// None as long as no row has shown it.
    quoted: Option<bool>,
    /// The most tabs in a row so far.
    pub tabs: usize,
}

/// What stands in the quotes, if a cell is quoted as in CSV.
fn inside(cell: &str) -> Option<&str> {
    let inner = cell.strip_prefix('"')?.strip_suffix('"')?;
    inner.split("\"\"").all(|piece| !piece.contains('"')).then_some(inner)
}

fn tabs(text: &str) -> usize {
    text.matches('\t').count()
}

impl<'a> Rows<'a> {
    pub fn new(lines: Lines<'a>) -> Result<Self> {
        let mut rows = Self { lines, block: VecDeque::new(), quoted: None, tabs: 0 };
        rows.read_block()?;
        Ok(rows)
    }

    pub fn next(&mut self) -> Result<Option<Line>> {
        if self.block.is_empty() {
            self.read_block()?;
        }
        Ok(self.block.pop_front())
    }

    pub fn is_quoted(&self) -> bool {
        self.quoted == Some(true)
    }

    pub fn cells<'t>(&self, row: &'t Line) -> Vec<Cow<'t, str>> {
        let cell = |cell: &'t str| match inside(cell).filter(|_| self.is_quoted()) {
            Some(inner) => inner.replace("\"\"", "\"").into(),
            None => cell.into(),
        };
        row.text.split('\t').map(cell).collect()
    }

    fn read_block(&mut self) -> Result<()> {
        let (mut lines, mut bytes, mut is_open) = (VecDeque::new(), 0, false);
        // A block goes on while a quote is open, so that it doesn't end within a row.
        while lines.len() < BLOCK + LONGEST_ROW * usize::from(is_open)
            && bytes < MAX_LINE_BYTES
            && let Some(line) = self.lines.next().transpose()?
        {
            is_open ^= line.text.matches('"').count() % 2 == 1;
            bytes += line.text.len();
            lines.push_back(line);
        }
        self.tabs = lines.iter().map(|line| tabs(&line.text)).fold(self.tabs, usize::max);
        while let Some(mut row) = lines.pop_front() {
            for line in lines.drain(..self.further_lines(&row, &lines)) {
                row.text.extend([row.ending, &line.text]);
                row.ending = line.ending;
            }
            self.tabs = self.tabs.max(tabs(&row.text));
            self.block.push_back(row);
        }
        self.quoted = self.quoted.or_else(|| self.shows_quoting());
        Ok(())
    }

    /// How many lines a row goes on for. Together they have no more cells than other rows.
    fn further_lines(&self, first: &Line, rest: &VecDeque<Line>) -> usize {
        let last = first.text.rsplit('\t').next().unwrap_or_default();
        let opens = last.len() > 1 && last.starts_with('"') && inside(last).is_none();
        if !opens || self.tabs == 0 || self.quoted == Some(false) {
            return 0;
        }
        let mut text = first.text.clone();
        let is_whole = |line: &Line| {
            text.extend(["\n", &line.text]);
            line.text.contains('"')
                && tabs(&text) == self.tabs
                && text
                    .split('\t')
                    .all(|cell| !cell.contains(['"', '\n']) || inside(cell).is_some())
        };
        rest.iter().take(LONGEST_ROW).position(is_whole).map_or(0, |at| at + 1)
    }

    /// A spreadsheet quotes the cells that need it, or all with text, and leaves no quote bare.
    fn shows_quoting(&self) -> Option<bool> {
        let (mut needed, mut needless, mut bare, mut words) = (0, 0, 0, 0);
        for cell in self.block.iter().flat_map(|row| row.text.split('\t')) {
            match inside(cell) {
                Some(inner) if inner.contains(['"', ',', ';', '\n', '\r']) => needed += 1,
                Some(_) => needless += 1,
                None if cell.contains('"') => bare += 1,
                None => words += usize::from(cell.contains(char::is_alphabetic)),
            }
        }
        // LibreOffice can be told to quote each text, and a header may lack the quotes.
        let is_quoted = needed > bare || bare == 0 && needless > words;
        (is_quoted || bare > 0).then_some(is_quoted)
    }
}
