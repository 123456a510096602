//! Arguments that several commands have.

use super::output::tell;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use normwerk::{
    Device, Error, Format, Half, Normalizer, NotamOptions, Options, Overrides, ReadOptions, Result,
};
use std::path::PathBuf;

/// How input files are read.
#[derive(clap::Args)]
pub struct ReadArguments {
    /// The input's format [default: what its content or its extension shows]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = formats())]
    from: Option<Format>,
    /// The input's encoding, such as windows-1252 [default: UTF-8, or UTF-16 with a byte order mark]
    #[arg(long, value_name = "NAME", value_parser = option("encoding"))]
    encoding: Option<String>,
    /// The name of the form in CoNLL-U's MISC, on TEI's <w>, or as a tier [default: CorrectForm, norm, normalized]
    #[arg(long, value_name = "NAME", value_parser = option("key"))]
    key: Option<String>,
    /// In ELAN or EXMARaLDA, a tier to read; may be repeated [default: the transcription]
    #[arg(long, value_name = "ID")]
    tier: Vec<String>,
    /// The column or JSON key with the text, by name or number [default: text, source or the like]
    #[arg(long, value_name = "COLUMN", value_parser = option("source_column"), help_heading = TABLES)]
    source_column: Option<String>,
    /// The column or JSON key with the normalized forms, by name or number [default: normalized]
    #[arg(long, value_name = "COLUMN", value_parser = option("target_column"), help_heading = TABLES)]
    target_column: Option<String>,
    /// Take only the rows or segments with this value, such as lang=gsw or sender=Anna; may be repeated
    #[arg(long, value_name = "COLUMN=VALUE", value_parser = option("only"), help_heading = TABLES)]
    only: Vec<String>,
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
    #[arg(long, value_name = "CHARACTER", value_parser = option("delimiter"), help_heading = TABLES)]
    delimiter: Option<String>,
}

const TABLES: &str = "Tables";

pub fn formats() -> impl TypedValueParser<Value = Format> {
    let named = |format: &Format| PossibleValue::new(format.name()).help(format.description());
    PossibleValuesParser::new(Format::ALL.iter().map(named)).try_map(|name| name.parse::<Format>())
}

/// Takes the values that the library's option of this name takes.
fn option(name: &'static str) -> impl Fn(&str) -> Result<String, String> + Clone {
    move |value| ReadOptions::default().set(name, value).map(|()| value.into())
}

impl ReadArguments {
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default().on_warning(|warning| {
            tell(format_args!("warning: {}", warning.render(crate::flags::flag)))
        });
        let values = [
            ("encoding", self.encoding.as_slice()),
            ("key", self.key.as_slice()),
            ("source_column", self.source_column.as_slice()),
            ("target_column", self.target_column.as_slice()),
            ("only", &self.only),
            ("tier", &self.tier),
            ("sheet", self.sheet.as_slice()),
            ("delimiter", self.delimiter.as_slice()),
        ];
        for (name, values) in values {
            values.iter().for_each(|value| options.set(name, value).expect("it was checked"));
        }
        options.format = self.from;
        (options.table.no_header, options.table.token_rows) = (self.no_header, self.token_rows);
        options
    }
}

/// The model to use.
#[derive(clap::Args)]
pub struct ModelArguments {
    /// A model file, or the built-in gsw or gsw-large (Swiss German) or notam [default: gsw, or notam for a briefing]
    #[arg(short, long)]
    pub model: Vec<PathBuf>,
    /// Where the networks run
    #[arg(long, default_value = "auto", ignore_case = true)]
    device: Device,
    /// For NOTAMs: a folder whose tables replace the built-in ones
    #[arg(long, value_name = "DIR")]
    rules: Option<PathBuf>,
    /// For NOTAMs: spell abbreviations out instead of shortening
    #[arg(long)]
    expand: bool,
    /// For a NOTAM transformer: the hypotheses in its search [default: as configured]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=16))]
    beam: Option<u8>,
    /// For a NOTAM pointer-generator: decode with one half of it
    #[arg(long, value_name = "HALF", value_parser = PossibleValuesParser::new(["pointer", "generator"]).map(half))]
    half: Option<Half>,
}

/// Says so if a GPU has to be passed over.
pub fn announced(device: Device) -> Device {
    if let Some(warning) = device.warning() {
        tell(format_args!("warning: {warning}"));
    }
    device
}

fn half(name: String) -> Half {
    if name == "pointer" { Half::Pointer } else { Half::Generator }
}

impl ModelArguments {
    pub fn notam(&self) -> NotamOptions {
        let mut options = NotamOptions::default();
        (options.rules, options.expand) = (self.rules.clone(), self.expand);
        (options.beam, options.half) = (self.beam, self.half);
        options
    }

    pub fn open(&self) -> Result<Normalizer> {
        match &self.model[..] {
            [] | [_] => self.open_one(self.model.first()),
            _ => Err(Error::Unsupported("only evaluate and compare take several models".into())),
        }
    }

    pub fn open_one(&self, name: Option<&PathBuf>) -> Result<Normalizer> {
        let model = name.map_or_else(Normalizer::builtin, Normalizer::open)?;
        model.with(&self.notam())?.on(announced(self.device))
    }
}

/// What wins over a model's choice.
#[derive(clap::Args)]
pub struct ChoiceArguments {
    /// Leave a unit as it is if its best form is less probable than this
    #[arg(long, value_name = "P", default_value = "0", value_parser = probability)]
    min_confidence: f32,
    /// Pairs that always win, in UTF-8
    #[arg(long, value_name = "FILE")]
    pub overrides: Option<PathBuf>,
}

impl ChoiceArguments {
    pub fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        options.min_confidence = self.min_confidence;
        options.overrides =
            self.overrides.as_ref().map(Overrides::open).transpose()?.unwrap_or_default().into();
        Ok(options)
    }
}

fn probability(text: &str) -> Result<f32, &'static str> {
    text.replace(',', ".")
        .parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("expected a number between 0 and 1")
}
