//! Arguments and output that several commands have.

use crate::formats::{Column, Condition, Format, ReadOptions, TableOptions};
use crate::{Corpus, Device, Error, Normalizer, Result};
use std::io::Write;
use std::path::{Path, PathBuf};

/// How input files are read.
#[derive(clap::Args)]
pub struct Reading {
    /// The input's format [default: what the extension says]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    from: Option<Format>,
    /// The input's encoding, such as windows-1252 [default: UTF-8, or UTF-16 with a byte order mark]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static encoding_rs::Encoding>,
    /// The name of the form in CoNLL-U's MISC or on TEI's <w> [default: CorrectForm, norm]
    #[arg(long, value_name = "NAME", value_parser = key)]
    key: Option<String>,
    /// The column with the text, by name or number [default: text, source or the like]
    #[arg(long, value_name = "COLUMN", help_heading = TABLES)]
    source_column: Option<Column>,
    /// The column with the normalized forms, by name or number [default: normalized]
    #[arg(long, value_name = "COLUMN", help_heading = TABLES)]
    target_column: Option<Column>,
    /// Take only the rows with this value, such as lang=gsw; may be repeated
    #[arg(long, value_name = "COLUMN=VALUE", help_heading = TABLES)]
    only: Vec<Condition>,
    /// The table has no header
    #[arg(long, help_heading = TABLES)]
    no_header: bool,
    /// A row is a token, and an empty row ends the segment [default: a row is a segment]
    #[arg(long, help_heading = TABLES)]
    token_rows: bool,
    /// The workbook's sheet [default: the first with the source column]
    #[arg(long, value_name = "NAME", help_heading = TABLES)]
    sheet: Option<String>,
    /// What parts the cells of a CSV file, such as ; or tab [default: what fits the header]
    #[arg(long, value_name = "CHARACTER", value_parser = delimiter, help_heading = TABLES)]
    delimiter: Option<u8>,
}

const TABLES: &str = "Tables";

fn key(name: &str) -> Result<String, &'static str> {
    let is_name = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    is_name.then(|| name.into()).ok_or("expected a name such as Norm")
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected one ASCII character, or tab"),
    }
}

fn encoding(name: &str) -> Result<&'static encoding_rs::Encoding, &'static str> {
    encoding_rs::Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("no such encoding; try windows-1252, latin1, macintosh or utf-16le")
}

impl Reading {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            format: self.from,
            encoding: self.encoding,
            key: self.key.clone(),
            table: TableOptions {
                source: self.source_column.clone(),
                target: self.target_column.clone(),
                only: self.only.clone(),
                no_header: self.no_header,
                token_rows: self.token_rows,
                sheet: self.sheet.clone(),
                delimiter: self.delimiter,
            },
            on_warning: Some(|message| super::tell(format_args!("warning: {message}"))),
            ..ReadOptions::default()
        }
    }

    pub fn corpus(&self, path: &Path) -> Result<Corpus> {
        Corpus::read(path, &self.options())
    }
}

/// The model to use.
#[derive(clap::Args)]
pub struct Model {
    /// A model file, or the built-in gsw (Swiss German) or notam [default: gsw]
    #[arg(short, long)]
    pub model: Option<PathBuf>,
    /// Where the networks run
    #[arg(long, default_value = "auto", ignore_case = true)]
    device: Device,
    #[command(flatten)]
    pub tables: super::notam::Tables,
}

impl Model {
    pub fn open(&self) -> Result<Normalizer> {
        let model = Normalizer::open(self.model.as_deref().unwrap_or(Path::new("gsw")))?;
        self.tables.apply(model)?.on(self.device)
    }
}

pub fn probability(text: &str) -> Result<f32, &'static str> {
    text.replace(',', ".")
        .parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("expected a number between 0 and 1")
}

/// Refuses an output that would replace one of the inputs.
pub fn keep_inputs<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let Some(target) = output.canonicalize().ok().filter(|target| target.is_file()) else {
        return Ok(());
    };
    match inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
        true => Err(Error::input(
            output.display(),
            None,
            "this is an input too, and would be lost; name another output",
        )),
        false => Ok(()),
    }
}

pub fn print(text: impl std::fmt::Display) -> Result<()> {
    write!(std::io::stdout().lock(), "{text}").map_err(Error::io("standard output"))
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value).expect("plain data") + "\n")
}
