//! Telling a file's format.

use crate::{Error, Format, Input, Problem, Purpose, ReadOptions, Result, unread};
use encoding_rs::UTF_8;
use std::path::Path;

/// How much of a file is looked at.
const SAMPLE_BYTES: usize = 1 << 16;
/// What opens each entry of a zip file.
const ZIP_ENTRY: &[u8] = b"PK\x03\x04";

impl Input<'_> {
    /// The format that the options name, or else the one that the content or the extension shows.
    /// Where nothing tells, it is text, or pairs if forms are needed. Markup and structured data
    /// that no format reads are refused.
    pub fn recognize(&mut self, options: &ReadOptions) -> Result<Format> {
        if let Some(format) = options.format {
            return Ok(format);
        }
        let name = self.name.clone();
        let start = self.peek(SAMPLE_BYTES)?;
        let start = &start[..start.len().min(SAMPLE_BYTES)];
        let found = match start.starts_with(ZIP_ENTRY) {
            true => of_zip(start, Format::of(Path::new(&name))),
            false => of_text(start, Path::new(&name), options),
        };
        found.map_err(|problem| {
            Error::input(
                name,
                None,
                problem.remedy_with("to read it as plain text, say", "from", "text"),
            )
        })
    }
}

fn refusal(kind: &str) -> Problem {
    Problem::new(format_args!("this seems to be {kind}, which normwerk has no reader for"))
}

fn of_text(bytes: &[u8], path: &Path, options: &ReadOptions) -> Result<Format, Problem> {
    let start = options.encoding.unwrap_or(UTF_8).decode(bytes).0.replace("\r\n", "\n");
    let (start, named) = (start.replace('\r', "\n"), Format::of(path));
    if let Some(kind) = unread::by_signature(&start) {
        // The workbook's reader knows more about old and encrypted ones.
        return named.filter(|&format| format == Format::XLSX).ok_or_else(|| refusal(kind));
    }
    let needs_forms = options.purpose != Purpose::Normalize;
    let lines = || start.lines().filter(|line| !line.trim().is_empty());
    let has_tabs = 2 * lines().filter(|line| line.contains('\t')).count() > lines().count();
    let has_cells = match named {
        Some(format) => format == Format::CSV || format == Format::PAIRS,
        None => needs_forms && has_tabs,
    };
    // A cell may hold a line of a chat or a whole NOTAM.
    let fits_in_cell = |format: Format| format == Format::WHATSAPP || format == Format::NOTAM;
    let mut formats = Format::ALL.iter().filter(|&&format| !(has_cells && fits_in_cell(format)));
    if let Some(&format) = formats.find(|format| format.0.recognizes(&start)) {
        return Ok(format);
    }
    if unread::is_binary(&start) && named != Some(Format::XLSX) && named != Some(Format::WHATSAPP) {
        return Err(refusal("a binary file, or UTF-16 without a byte order mark")
            .remedy("name its encoding with", "encoding"));
    }
    let kind = match named {
        Some(_) => None,
        None if has_cells => None,
        // A single record whose text has another key.
        None if options.table.source.is_some()
            && start.starts_with('{')
            && lines().count() == 1 =>
        {
            return Ok(Format::JSONL);
        }
        None => unread::by_shape(&start).or(unread::by_extension(path)),
    };
    let usual = if needs_forms { Format::PAIRS } else { Format::TEXT };
    kind.map_or(Ok(named.unwrap_or(usual)), |kind| Err(refusal(kind)))
}

/// Tells a workbook from a chat by the names of the first entries.
fn of_zip(start: &[u8], named: Option<Format>) -> Result<Format, Problem> {
    let entries =
        (0..start.len()).map(|at| &start[at..]).filter(|rest| rest.starts_with(ZIP_ENTRY));
    let names = entries.filter_map(|entry| {
        let length = u16::from_le_bytes([*entry.get(26)?, *entry.get(27)?]);
        entry.get(30..30 + usize::from(length))
    });
    let mut is_package = false;
    for (at, name) in names.enumerate() {
        match name.split(|&byte| byte == b'/').next().unwrap_or(name) {
            b"[Content_Types].xml" | b"_rels" | b"docProps" | b"customXml" => is_package = true,
            b"xl" => return Ok(Format::XLSX),
            b"word" => return Err(refusal("a Word document")),
            b"ppt" => return Err(refusal("a PowerPoint file")),
            b"mimetype" => return Err(refusal("an OpenDocument or EPUB file")),
            _ if name.ends_with(b".txt") && !is_package => return Ok(Format::WHATSAPP),
            // What follows may be the inside of a workbook that was sent in a chat.
            _ if at == 0 => break,
            _ => {}
        }
    }
    Ok(if is_package || named == Some(Format::XLSX) { Format::XLSX } else { Format::WHATSAPP })
}
