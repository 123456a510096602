//! The parts of a workbook, found by their relationships, and the choice of a sheet.

use super::sheet::{SharedStrings, Sheet};
use crate::archive::Archive;
use crate::columns::Cells;
use crate::header::{Evidence, Start, TOP_ROWS};
use crate::spelling::fold;
use crate::{Error, Problem, ReadOptions, Result};
use roxmltree::Document;
use std::fmt::Display;
use std::io::{self, Read};

/// For the parts that are held in memory.
const MAX_PART_BYTES: u64 = 16 << 20;
/// For the sheets and the shared strings together.
pub const MAX_SHEET_BYTES: u64 = 2 << 30;

pub fn damaged(name: &str, cause: impl Display) -> Error {
    Error::input(name, None, format!("not a readable .xlsx workbook: {cause}"))
}

/// The XML of a small part.
pub fn text(archive: &mut Archive, entry: &str) -> Result<String> {
    archive.check_size([entry], MAX_PART_BYTES)?;
    let mut text = String::new();
    let read = archive.stream(entry)?.read_to_string(&mut text);
    read.map(|_| text).map_err(|cause| damaged(&archive.name, format!("{entry}: {cause}")))
}

pub fn parse<'t>(archive: &Archive, entry: &str, text: &'t str) -> Result<Document<'t>> {
    Document::parse(text).map_err(|cause| damaged(&archive.name, format!("{entry}: {cause}")))
}

/// The entries that a part refers to, each with its id and the last word of its type.
pub fn relations(archive: &mut Archive, part: &str) -> Result<Vec<[String; 3]>> {
    let (folder, file) = part.rsplit_once('/').unwrap_or(("", part));
    let Some(entry) = archive.find(&resolve(folder, &format!("_rels/{file}.rels"))) else {
        return Ok(Vec::new());
    };
    let text = text(archive, &entry)?;
    let document = parse(archive, &entry, &text)?;
    let relations = document.root_element().children().filter_map(|node| {
        let kind = node.attribute("Type")?.rsplit('/').next()?;
        let is_used = ["officeDocument", "worksheet", "sharedStrings", "table"].contains(&kind);
        let target = resolve(folder, node.attribute("Target").filter(|_| is_used)?);
        Some([node.attribute("Id")?.into(), kind.into(), archive.find(&target).unwrap_or(target)])
    });
    Ok(relations.collect())
}

fn resolve(folder: &str, target: &str) -> String {
    let mut path = Vec::new();
    let folder = if target.starts_with(['/', '\\']) { "" } else { folder };
    for step in folder.split('/').chain(target.split(['/', '\\'])) {
        match step {
            "" | "." => {}
            ".." => drop(path.pop()),
            _ => path.push(step),
        }
    }
    path.join("/")
}

/// The sheet that is read.
pub struct Chosen {
    pub name: String,
    pub entry: String,
    /// Its place among the workbook's sheets.
    pub index: usize,
    /// The entry of the workbook's main part.
    pub main: String,
    pub start: Start,
    /// The row at `start`, with its number.
    pub first: (usize, Cells),
}

/// The rows at the top with their numbers, and an empty one for each gap.
fn top(bytes: impl io::BufRead, strings: &SharedStrings) -> io::Result<Vec<(usize, Cells)>> {
    let (mut sheet, mut rows, mut filled) = (Sheet::new(bytes)?, Vec::<(usize, Cells)>::new(), 0);
    while filled < TOP_ROWS
        && let Some(row) = sheet.row(strings, &mut |_| Ok(()))?
    {
        if !row.values.is_empty() {
            if rows.last().is_some_and(|last| last.0 + 1 < row.number) {
                rows.push((row.number - 1, Cells::new()));
            }
            rows.push((row.number, row.values));
            filled += 1;
        }
    }
    Ok(rows)
}

/// The sheet that the options name, or else the first visible one that has the source column.
pub fn choose(archive: &mut Archive, options: &ReadOptions) -> Result<(Chosen, SharedStrings)> {
    let file = archive.name.clone();
    let of_kind = |relations: &[[String; 3]], kind: &str| {
        relations.iter().find(|found| found[1] == kind).map(|found| found[2].clone())
    };
    let main = of_kind(&relations(archive, "")?, "officeDocument");
    let main = main.or_else(|| archive.find("xl/workbook.xml"));
    let main = main.ok_or_else(|| damaged(&file, "it has no main part; save it as .xlsx"))?;
    let (parts, text) = (relations(archive, &main)?, text(archive, &main)?);
    let document = parse(archive, &main, &text)?;
    let sheets = document.descendants().filter(|node| node.has_tag_name("sheet")).enumerate();
    let sheets = sheets.filter_map(|(index, node)| {
        let id = node.attributes().find(|attribute| attribute.name() == "id")?.value();
        let [.., entry] = parts.iter().find(|part| part[0] == id && part[1] == "worksheet")?;
        let is_visible = node.attribute("state").is_none_or(|state| state == "visible");
        Some((index, node.attribute("name")?, entry, is_visible))
    });
    let sheets: Vec<_> = sheets.collect();
    let wanted = sheets.iter().filter(|sheet| {
        options.table.sheet.as_ref().map_or(sheet.3, |name| fold(name) == fold(sheet.1))
    });
    let shared = of_kind(&parts, "sharedStrings").or_else(|| archive.find("xl/sharedStrings.xml"));
    let large = wanted.clone().map(|sheet| sheet.2).chain(&shared);
    archive.check_size(large.map(String::as_str), MAX_SHEET_BYTES)?;
    let strings = match &shared {
        Some(entry) => SharedStrings::read(archive.stream(entry)?),
        None => Ok(SharedStrings::default()),
    };
    let strings = strings.map_err(|cause| damaged(&file, cause))?;

    let (mut chosen, mut named) = (None, 0);
    for &(index, name, entry, _) in wanted {
        let rows = top(archive.stream(entry)?, &strings);
        let mut rows = rows.map_err(|cause| damaged(&format!("{file}, sheet `{name}`"), cause))?;
        let cells: Vec<&Cells> = rows.iter().map(|row| &row.1).collect();
        let Some(start) = Start::find(&cells, &options.table) else { continue };
        let is_named = start.evidence == Evidence::Name;
        if chosen.is_none() || is_named && named == 0 {
            let (name, entry, main) = (name.into(), entry.clone(), main.clone());
            let first = rows.swap_remove(start.row);
            chosen = Some(Chosen { name, entry, index, main, start, first });
        }
        named += usize::from(is_named || options.table.is_by_number());
    }
    let Some(chosen) = chosen else {
        let names: Vec<&str> = sheets.iter().map(|sheet| sheet.1).collect();
        let which = options.table.sheet.as_ref().map(|name| format!(" `{name}`"));
        let (which, names) = (which.unwrap_or_default(), names.join(", "));
        let problem = format!("it has no sheet{which} with a table (sheets: {names})");
        return Err(Error::input(file, None, problem));
    };
    if named > 1 {
        let problem = Problem::new(format!("only the sheet `{}` is read", chosen.name));
        options.warn(file, None, problem.remedy("choose another with", "sheet"));
    }
    Ok((chosen, strings))
}
