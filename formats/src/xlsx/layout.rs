//! Making room for our column: it is visible, and inside the tables and filters around the source.

use super::package::{Chosen, damaged, parse, relations, text};
use super::reference::{Area, MAX_COLUMNS, widen};
use super::sheet::{Other, SharedStrings, Sheet};
use super::tags::{encode, invalid};
use crate::archive::Archive;
use crate::patch::Patch;
use crate::{Error, Problem, Result};
use roxmltree::Node;
use std::collections::BTreeMap;
use std::io;
use std::ops::{Range, RangeInclusive};

const MAX_MERGED: usize = 1 << 22;

/// Bytes of a part, and what replaces them.
pub type Edits = Vec<(Range<u64>, String)>;

/// What Excel calls a table: a range with a name, and a part of its own.
struct ListObject {
    entry: String,
    area: Area,
    has_header: bool,
    has_totals: bool,
}

/// A `<col>` element that hides columns.
struct Hidden {
    /// Counted from 1.
    columns: RangeInclusive<usize>,
    span: Range<u64>,
    /// Its tag up to the attributes, and those that tell the columns' looks.
    opening: String,
    looks: String,
}

/// What a sheet has beside its values.
#[derive(Default)]
pub struct Layout {
    /// For each column, whether something stands in it.
    used: Vec<bool>,
    merged: Vec<Area>,
    hidden: Vec<Hidden>,
    /// The `ref` of `<dimension>`, `<autoFilter>` and `<sortState>`, by the element's name.
    references: BTreeMap<String, (String, Range<u64>)>,
    /// Those that hold the source.
    tables: Vec<ListObject>,
    filter: Option<Area>,
}

impl Layout {
    /// Reads the whole sheet, as most of this stands after its rows.
    pub fn read(
        archive: &mut Archive,
        sheet: &Chosen,
        strings: &SharedStrings,
        source: usize,
    ) -> Result<Self> {
        let mut layout = Self { used: vec![false; MAX_COLUMNS], ..Self::default() };
        let top = sheet.first.0;
        let scanned = layout.scan(archive.stream(&sheet.entry)?, strings, top);
        scanned.map_err(|cause| damaged(&archive.name, cause))?;
        let is_below = |area: &Area| *area.rows.end() >= top;
        let filter = layout.references.get("autoFilter").and_then(|found| Area::parse(&found.0));
        layout.filter = filter.filter(|area| is_below(area) && area.columns.contains(&source));
        for [_, kind, entry] in relations(archive, &sheet.entry)? {
            if kind != "table" {
                continue;
            }
            let text = text(archive, &entry)?;
            let document = parse(archive, &entry, &text)?;
            let get = |name| document.root_element().attribute(name);
            let Some(area) = get("ref").and_then(Area::parse).filter(is_below) else { continue };
            layout.used[area.columns.clone()].fill(true);
            let has_header = get("headerRowCount") != Some("0");
            let has_totals = get("totalsRowCount").is_some_and(|count| count != "0");
            if area.columns.contains(&source) {
                layout.tables.push(ListObject { entry, area, has_header, has_totals });
            }
        }
        layout.merged.retain(is_below);
        layout.merged.iter().for_each(|area| layout.used[area.columns.clone()].fill(true));
        Ok(layout)
    }

    fn scan(
        &mut self,
        xml: impl io::BufRead,
        strings: &SharedStrings,
        top: usize,
    ) -> io::Result<()> {
        let mut sheet = Sheet::new(xml)?;
        while let Some(row) = sheet.row(strings, &mut |other| self.note(other))? {
            for cell in row.cells.iter().filter(|_| row.number >= top) {
                self.used[cell.column] |= cell.has_formula || row.values.contains_key(&cell.column);
            }
        }
        Ok(())
    }

    fn note(&mut self, Other { tag, end }: Other) -> io::Result<()> {
        let number = |name| tag.get(name)?.parse::<usize>().ok();
        match (tag.name(), tag.attribute("ref")) {
            ("mergeCell", _) if self.merged.len() == MAX_MERGED => {
                return Err(invalid("more merged ranges than the limit of 4 million"));
            }
            ("mergeCell", Some((reference, _))) => self.merged.extend(Area::parse(reference)),
            (name @ ("dimension" | "autoFilter" | "sortState"), Some((reference, span))) => {
                self.references.insert(name.into(), (reference.into(), span));
            }
            ("col", _) if self.hidden.len() < MAX_COLUMNS => {
                let is_hidden = matches!(tag.get("hidden"), Some("1" | "true"))
                    || tag.get("width").is_some_and(|width| width.parse() == Ok(0.0));
                if let (true, Some(min), Some(max)) = (is_hidden, number("min"), number("max")) {
                    let looks = ["width", "style", "hidden", "customWidth", "outlineLevel"]
                        .map(|name| Some(format!(" {name}=\"{}\"", tag.get(name)?)));
                    self.hidden.push(Hidden {
                        columns: min..=max,
                        span: tag.span.start..end,
                        opening: format!("<{}col", tag.prefix()),
                        looks: looks.into_iter().flatten().collect(),
                    });
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The column for a new one: beside the table or the filter, or else after all others.
    pub fn free_column(&self) -> usize {
        let areas = self.tables.iter().map(|table| &table.area).chain(&self.filter);
        match areas.map(|area| area.columns.end() + 1).max() {
            Some(next) => next + self.used[next..].iter().take_while(|&&used| used).count(),
            None => self.used.iter().rposition(|&used| used).map_or(0, |last| last + 1),
        }
    }

    /// The rows in which a merged cell covers a column, by the first of each stretch.
    pub fn covered_rows(&self, column: usize) -> BTreeMap<usize, usize> {
        let areas = self.merged.iter().filter(|area| area.columns.contains(&column));
        let first = |area: &Area| {
            area.rows.start().saturating_add(usize::from(*area.columns.start() == column))
        };
        areas.map(|area| (first(area), *area.rows.end())).collect()
    }

    /// The rows of the tables' headers (true) and totals (false).
    pub fn table_rows(&self) -> BTreeMap<usize, bool> {
        let rows =
            self.tables.iter().flat_map(|ListObject { area, has_header, has_totals, .. }| {
                let header = has_header.then_some((*area.rows.start(), true));
                header.into_iter().chain(has_totals.then_some((*area.rows.end(), false)))
            });
        rows.collect()
    }

    /// The changes to the sheet outside its rows.
    pub fn sheet_edits(&self, target: usize) -> Edits {
        let grown =
            self.references.iter().filter(|found| found.0 == "dimension" || self.grows(target));
        let grown = grown.filter_map(|(_, (old, span))| Some((span.clone(), widen(old, target)?)));
        let mut edits: Edits = grown.collect();
        let number = target + 1;
        let hidden = self.hidden.iter().find(|hidden| hidden.columns.contains(&number));
        if let Some(Hidden { columns, span, opening, looks }) =
            hidden.filter(|_| !self.used[target])
        {
            let pieces = [
                (*columns.start(), number - 1, &**looks),
                (number, number, r#" width="30" customWidth="1""#),
                (number + 1, *columns.end(), looks),
            ];
            let pieces = pieces.into_iter().filter(|(min, max, _)| min <= max);
            let tag = |(min, max, looks)| format!(r#"{opening} min="{min}" max="{max}"{looks}/>"#);
            edits.push((span.clone(), pieces.map(tag).collect()));
        }
        edits
    }

    /// Whether the filter grows, which it does unless an empty column parts it from the target.
    fn grows(&self, target: usize) -> bool {
        let between =
            self.filter.as_ref().and_then(|area| self.used.get(area.columns.end() + 1..target));
        between.is_some_and(|between| between.iter().all(|&used| used))
    }

    /// The changes to the other parts. A table that can't grow is an error, unless the user has
    /// chosen the column.
    pub fn patches(
        &self,
        archive: &mut Archive,
        sheet: &Chosen,
        (target, header, is_chosen): (usize, &str, bool),
    ) -> Result<Vec<Patch>> {
        let mut patches = Vec::new();
        let mut add = |entry: &str, edits: Edits| {
            let mut patch = Patch::new(entry);
            patch.plan(edits);
            patches.push(patch);
        };
        for table in self.tables.iter().filter(|table| *table.area.columns.end() < target) {
            let text = text(archive, &table.entry)?;
            let document = parse(archive, &table.entry, &text)?;
            let root = document.root_element();
            match grow_table(root, target, header)
                .filter(|_| table.area.columns.end() + 1 == target)
            {
                Some(edits) => add(&table.entry, edits),
                None if is_chosen => {}
                None => {
                    let name = root.attribute("displayName").unwrap_or_default();
                    let problem = Problem::new(format!(
                        "the table `{name}` has no room for a column, and sorting it would part \
                         the forms from their sources"
                    ));
                    let advice = "give it an empty column and name that with";
                    let problem = problem.remedy(advice, "target_column");
                    return Err(Error::input(&archive.name, *table.area.rows.start(), problem));
                }
            }
        }
        if self.grows(target) {
            let text = text(archive, &sheet.main)?;
            let document = parse(archive, &sheet.main, &text)?;
            let edits =
                document.descendants().filter_map(|node| grow_name(node, sheet.index, target));
            add(&sheet.main, edits.collect());
        }
        Ok(patches)
    }
}

fn edit(span: Range<usize>, new: String) -> (Range<u64>, String) {
    (span.start as u64..span.end as u64, new)
}

/// None if the table gets its columns from a query, or has one of this name.
fn grow_table(root: Node, target: usize, header: &str) -> Option<Edits> {
    let list = root.children().find(|node| node.has_tag_name("tableColumns"))?;
    let columns = || list.children().filter(|node| node.has_tag_name("tableColumn"));
    let is_taken = columns()
        .filter_map(|node| node.attribute("name"))
        .any(|name| name.eq_ignore_ascii_case(header));
    if is_taken || root.attribute("tableType") == Some("queryTable") {
        return None;
    }
    let ranged = root.descendants().filter(|node| !node.has_tag_name("sortCondition"));
    let references = ranged.filter_map(|node| node.attribute_node("ref"));
    let mut edits: Edits = references
        .filter_map(|old| Some(edit(old.range_value(), widen(old.value(), target)?)))
        .collect();
    let count = list.attribute_node("count");
    edits.extend(count.map(|old| edit(old.range_value(), (columns().count() + 1).to_string())));
    let id = columns().filter_map(|node| node.attribute("id")?.parse::<u32>().ok()).max()?;
    let last = columns().next_back()?.range();
    let (opening, _) = root.document().input_text()[last.clone()].split_once("tableColumn")?;
    let (id, name) =
        (u64::from(id) + 1, encode(header).replace('"', "&quot;").replace('\n', "_x000a_"));
    edits.push(edit(
        last.end..last.end,
        format!(r#"{opening}tableColumn id="{id}" name="{name}"/>"#),
    ));
    Some(edits)
}

/// The workbook repeats a sheet's filter as a hidden name.
fn grow_name(node: Node, sheet: usize, target: usize) -> Option<(Range<u64>, String)> {
    let is_filter = node.attribute("name") == Some("_xlnm._FilterDatabase")
        && node.attribute("localSheetId") == Some(&sheet.to_string());
    let span = node.first_child().filter(|_| is_filter)?.range();
    let (_, old) = node.document().input_text()[span.clone()].rsplit_once('!')?;
    Some(edit(span.end - old.len()..span.end, widen(old, target)?))
}
