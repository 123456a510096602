//! Reading word lists. A line has a word, and may go on with a count or a log probability, and
//! with a class.

use crate::search::language_model::{Listed, Orthography, WordList};
use crate::text::{LONGEST_WORD, compose, fold};
use crate::{Error, Result};
use indexmap::IndexSet;
use normwerk_formats::{Input, ReadOptions};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A line of a list.
pub struct Row {
    pub word: String,
    /// Its share of its file's counts.
    share: Option<f64>,
    class: Option<String>,
}

impl Row {
    pub fn is_counted(&self) -> bool {
        self.share.is_some()
    }
}

fn row(line: &str) -> Option<Row> {
    let separator = ['\t', ';', ' ', ','].into_iter().find(|&it| line.trim().contains(it));
    let cells =
        line.split(separator.unwrap_or('\t')).map(str::trim).filter(|cell| !cell.is_empty());
    let unquoted =
        |cell| str::strip_prefix(cell, '"').and_then(|it| it.strip_suffix('"')).unwrap_or(cell);
    let mut cells: Vec<&str> = cells.map(unquoted).collect();
    let number = |cell: &str| {
        let digits = cell.replace(',', ".").replace(['\'', '’'], "");
        digits.parse::<f64>().ok().filter(|number| number.is_finite())
    };
    // As `uniq -c` writes it.
    if matches!(cells[..], [first, second, ..] if number(first).is_some() && number(second).is_none())
    {
        cells.swap(0, 1);
    }
    let (word, rest) = cells.split_first()?;
    let (count, word) = (rest.iter().position(|cell| number(cell).is_some()), compose(word));
    let class = rest.iter().enumerate().find(|cell| Some(cell.0) != count);
    let (share, class) =
        (count.and_then(|at| number(rest[at])), class.map(|cell| cell.1.to_string()));
    Some(Row { word: word.split(' ').next().filter(|word| !word.is_empty())?.into(), share, class })
}

/// A list's rows. Numbers up to 0 are logarithms, to the base that makes them probabilities.
fn read(path: &Path, options: &ReadOptions) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for line in Input::open(path)?.lines(options) {
        let line = line?;
        rows.extend(row(&line.text).map(|row| (row, line.number)));
    }
    let numbers = || rows.iter().filter_map(|row| row.0.share);
    let are_equal =
        numbers().nth(1).is_some() && numbers().zip(numbers().skip(1)).all(|it| it.0 == it.1);
    if 2 * numbers().count() <= rows.len() || are_equal {
        let has_classes = 2 * rows.iter().filter(|row| row.0.class.is_some()).count() > rows.len();
        let plain = |(row, _): (Row, _)| Row {
            share: None,
            class: row.class.filter(|_| has_classes),
            ..row
        };
        return Ok(rows.into_iter().map(plain).collect());
    }
    let negative = rows.iter().find(|row| row.0.share.is_some_and(|number| number < 0.0));
    if let Some((_, line)) = negative.filter(|_| numbers().any(|number| number > 0.0)) {
        let problem =
            "a negative number, where other lines have counts; give counts or log probabilities";
        return Err(Error::input(path.display(), *line, problem));
    }
    let sum = |base: f64| numbers().map(|number| base.powf(number)).sum::<f64>();
    let base = negative.map(|_| {
        [2.0, std::f64::consts::E].into_iter().find(|&base| sum(base) < 1.1).unwrap_or(10.0)
    });
    let total = base.map_or(numbers().sum(), sum);
    // A line without a number is a header or a title.
    let shares = rows.into_iter().filter_map(|(row, _)| {
        let share =
            row.share.map(|number| base.map_or(number, |base| base.powf(number)) / total)?;
        Some(Row { share: (share > 0.0).then_some(share), ..row })
    });
    Ok(shares.collect())
}

/// The rows of several lists, the most frequent first.
pub fn read_all(files: &[PathBuf], options: &ReadOptions) -> Result<Vec<Row>> {
    let mut all = Vec::new();
    for file in files {
        let rows = read(file, options)?;
        if rows.is_empty() {
            return Err(Error::input(file.display(), None, "the file holds no words"));
        }
        all.extend(rows);
    }
    all.sort_by(|a, b| b.share.unwrap_or(0.0).total_cmp(&a.share.unwrap_or(0.0)));
    Ok(all)
}

/// None if the rows have neither counts nor classes. A word without a count is among the rarest, and
/// a word has the class of its most frequent spelling.
pub fn counted(rows: &[Row], orthography: &Orthography) -> Option<WordList> {
    rows.iter().find(|row| row.share.is_some() || row.class.is_some())?;
    let rarest = rows.iter().rev().find_map(|row| row.share).unwrap_or(1.0 / rows.len() as f64);
    let (mut words, mut classes) = (BTreeMap::<String, (f64, f64, u16)>::new(), IndexSet::new());
    let mut originals = BTreeMap::<String, f64>::new();
    for Row { word, share, class } in
        rows.iter().filter(|row| row.word.chars().nth(LONGEST_WORD).is_none())
    {
        let (total, capital, own) = words.entry(orthography.respell(fold(word))).or_default();
        let share = share.unwrap_or(rarest);
        *total += share;
        if orthography.respell(fold(word)) != fold(word) {
            *originals.entry(fold(word)).or_default() += share;
        }
        *capital += if word.starts_with(char::is_uppercase) { share } else { 0.0 };
        if let Some(class) = class.as_ref().filter(|_| *own == 0) {
            *own = u16::try_from(classes.insert_full(class).0 + 1).unwrap_or(0);
        }
    }
    originals.retain(|word, share| 2.0 * *share > words[&orthography.respell(word.clone())].0);
    let words = words.iter().map(|(word, &(total, capital, class))| {
        (word.as_str(), Listed::new(total, capital / total, class))
    });
    Some(WordList::new(&words.collect::<Vec<_>>(), orthography.clone(), originals.into_keys()))
}
