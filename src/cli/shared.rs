//! Arguments and output that several commands have.

use crate::formats::{Format, ReadOptions};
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
}

fn encoding(name: &str) -> Result<&'static encoding_rs::Encoding, &'static str> {
    encoding_rs::Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("no such encoding; try windows-1252, latin1, macintosh or utf-16le")
}

impl Reading {
    pub fn options(&self) -> ReadOptions {
        ReadOptions { format: self.from, encoding: self.encoding, ..ReadOptions::default() }
    }

    pub fn corpus(&self, path: &Path) -> Result<Corpus> {
        Corpus::read(path, &self.options())
    }
}

/// The model to use.
#[derive(clap::Args)]
pub struct Model {
    /// A model file, or the built-in gsw (Swiss German) [default: gsw]
    #[arg(short, long)]
    pub model: Option<PathBuf>,
    /// Where the networks run
    #[arg(long, default_value = "auto", ignore_case = true)]
    device: Device,
}

impl Model {
    pub fn open(&self) -> Result<Normalizer> {
        Normalizer::open(self.model.as_deref().unwrap_or(Path::new("gsw")))?.on(self.device)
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
