//! `normwerk normalize`

use super::shared::{Model, Reading, keep_inputs, probability};
use crate::files::write_atomically;
use crate::formats::{Format, Input, ReadOptions};
use crate::model::Sink;
use crate::{Options, Overrides, Result, System};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// Normalize text
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo 'hüt hani kei ziit' | normwerk normalize
  normwerk normalize chat.txt -m my.model -o normalized.txt
  normwerk normalize chat.txt --to jsonl --nbest 3 --overrides corrections.tsv")]
pub struct Arguments {
    /// The files to read; - is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    model: Model,
    /// The system to use
    #[arg(long, default_value = "full", ignore_case = true)]
    system: System,
    #[command(flatten)]
    reading: Reading,
    /// The output's format [default: the input's, or jsonl for --nbest]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The most forms for a unit in jsonl: its result, and the others as alternatives
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    nbest: u16,
    /// Leave a unit as it is if its best form is less probable than this
    #[arg(long, value_name = "P", default_value = "0", value_parser = probability)]
    min_confidence: f32,
    /// Pairs that always win
    #[arg(long, value_name = "FILE")]
    overrides: Option<PathBuf>,
    /// Replace normalized forms that the input already has
    #[arg(long)]
    overwrite: bool,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let model = self.model.open()?;
        let reading = ReadOptions { overwrite: self.overwrite, ..self.reading.options() };
        let overrides = self.overrides.as_ref().map(|path| {
            Overrides::read(
                path,
                &ReadOptions { encoding: reading.encoding, ..ReadOptions::default() },
            )
        });
        let overrides = overrides.transpose()?.unwrap_or_default().into();
        let options = Options {
            system: self.system,
            nbest: self.nbest.into(),
            min_confidence: self.min_confidence,
            overrides,
        };
        let to = self.to.or((self.nbest > 1).then_some(Format::Jsonl));
        if self.nbest > 1 && to != Some(Format::Jsonl) {
            super::tell("warning: only --to jsonl has room for the alternatives of --nbest");
        }
        let write = |name: &str, output: &mut dyn Write| {
            self.files.iter().try_for_each(|file| {
                let from = reading.format_of(file);
                let format = to.filter(|&to| to != from);
                let pieces = from.read(
                    Input::open(file)?,
                    &ReadOptions {
                        overwrite: self.overwrite || format.is_some(),
                        ..reading.clone()
                    },
                )?;
                let interactive = file == Path::new("-") && io::stdin().is_terminal();
                model.stream(pieces, Sink { name, output, format }, &options, interactive)
            })
        };
        match self.output.as_deref().filter(|path| *path != Path::new("-")) {
            Some(path) => {
                keep_inputs(
                    path,
                    self.files
                        .iter()
                        .filter(|_| !self.overwrite)
                        .chain(&self.overrides)
                        .chain(&self.model.model),
                )?;
                write_atomically(path, |output| write(&path.to_string_lossy(), output))
            }
            None => write("standard output", &mut BufWriter::new(io::stdout().lock())),
        }
    }
}
