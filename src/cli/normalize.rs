//! `normwerk normalize`

mod targets;

use super::shared::{Model, Reading, keep_inputs, probability};
use crate::files::write_atomically;
use crate::formats::{Format, Input, ReadOptions};
use crate::model::Sink;
use crate::{Error, Options, Overrides, Result, System};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use targets::{Ending, Target};

/// Normalize text
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo 'hüt hani kei ziit' | normwerk normalize
  normwerk normalize chat.txt -m my.model -o normalized.txt
  normwerk normalize chat.txt --to jsonl --nbest 3 --overrides corrections.tsv
  normwerk normalize 'WhatsApp Chat.zip' --to xlsx -o chat.xlsx
  normwerk normalize survey.csv --source-column answer --only lang=gsw -o normalized.csv
  normwerk normalize corpus/*.xml -o normalized/
  normwerk normalize briefing.txt --from notam -m notam")]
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
    /// The file to write, or a folder (it exists, or ends in /) [default: standard output]
    #[arg(short, long, value_name = "FILE|DIR")]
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
                &ReadOptions {
                    encoding: reading.encoding,
                    on_warning: reading.on_warning,
                    ..ReadOptions::default()
                },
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
        let targets = self.targets(to, &reading)?;
        let write = |target: &Target, name: &str, output: &mut dyn Write| {
            let files = |output: &mut dyn Write| {
                target.files.iter().try_for_each(|file| {
                    let from = reading.format_of(file);
                    let format = target.plain.or(to.filter(|&to| to != from));
                    let overwrite = self.overwrite || format.is_some();
                    let repack = format.is_none() && target.is_zip();
                    let reading = ReadOptions { overwrite, repack, ..reading.clone() };
                    let pieces = from.read(Input::open(file)?, &reading)?;
                    let pieces = super::notam::watch_for_briefing(&model, file, pieces);
                    let interactive = file == Path::new("-") && io::stdin().is_terminal();
                    let output = &mut Ending::new(output);
                    model.stream(pieces, Sink { name, output, format }, &options, interactive)?;
                    match target.files.len() {
                        1 => Ok(()),
                        _ => output.close(format.unwrap_or(from)).map_err(Error::io(name)),
                    }
                })
            };
            match target.plain {
                Some(format) => format.enclose(name, output, files),
                None => files(output),
            }
        };
        targets.iter().try_for_each(|target| match &target.path {
            Some(path) => {
                write_atomically(path, |output| write(target, &path.to_string_lossy(), output))
            }
            None => write(target, "standard output", &mut BufWriter::new(io::stdout().lock())),
        })
    }

    /// What is to be written. Nothing is, unless all of it can be.
    fn targets(&self, to: Option<Format>, reading: &ReadOptions) -> Result<Vec<Target<'_>>> {
        let output = self.output.as_deref().filter(|path| *path != Path::new("-"));
        let targets = Target::plan(&self.files, output, to, reading)?;
        for path in targets.iter().filter_map(|target| target.path.as_deref()) {
            keep_inputs(
                path,
                self.files
                    .iter()
                    .filter(|_| !self.overwrite)
                    .chain(&self.overrides)
                    .chain(&self.model.model),
            )?;
        }
        Ok(targets)
    }
}
