//! What the commands have for NOTAM models.

use super::shared::Reading;
use crate::formats::{Piece, Pieces, Purpose, ReadOptions};
use crate::model::Engine;
use crate::model::notam::{Message, Task, read_messages};
use crate::notam::{Rules, opens_message};
use crate::{Error, Normalizer, Result, Trainer};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use normwerk_nets::Half;
use std::path::{Path, PathBuf};

/// How a NOTAM model rewrites.
#[derive(clap::Args)]
pub struct Tables {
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

fn half(name: String) -> Half {
    if name == "pointer" { Half::Pointer } else { Half::Generator }
}

impl Tables {
    pub fn rules(&self) -> Result<Rules> {
        let rules = self.rules.as_deref().map_or_else(|| Ok(Rules::builtin()), Rules::from_dir);
        rules.map_err(|error| Error::Unsupported(error.to_string()))
    }

    pub fn apply(&self, mut model: Normalizer) -> Result<Normalizer> {
        if let Engine::Notam(notam) = &mut model.engine {
            if self.rules.is_some() {
                notam.rules = self.rules()?;
            }
            notam.expand = self.expand;
            notam.set_search(self.beam, self.half)?;
        } else if self.rules.is_some() || self.expand || self.beam.is_some() || self.half.is_some()
        {
            let problem =
                "--rules, --expand, --beam and --half need a NOTAM model, such as -m notam";
            return Err(Error::Unsupported(problem.into()));
        }
        Ok(model)
    }
}

/// Trains one model for all the tasks, or else to rewrite.
pub fn train(
    trainer: Trainer,
    tasks: &[Task],
    files: &[PathBuf],
    dev: Option<&Path>,
    reading: &Reading,
) -> Result<Normalizer> {
    let tasks = if tasks.is_empty() { &[Task::Rewrite] } else { tasks };
    let needs_pairs = tasks.iter().any(|&task| task != Task::Qcode);
    let read = |path: &Path| {
        messages(path, reading, if needs_pairs { Purpose::Gold } else { Purpose::Normalize })
    };
    let all = files.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?.concat();
    let dev = dev.map(read).transpose()?;
    trainer.on_progress(super::progress::reporter()).train_notam(tasks, &all, dev.as_deref())
}

pub fn messages(path: &Path, reading: &Reading, purpose: Purpose) -> Result<Vec<Message>> {
    read_messages(path, &ReadOptions { purpose, ..reading.options() })
}

/// Warns once if a NOTAM model is given the lines of a briefing one by one.
pub fn watch_for_briefing<'a>(
    model: &Normalizer,
    file: &'a Path,
    pieces: Pieces<'a>,
) -> Pieces<'a> {
    let mut watching = model.notam().is_ok();
    Box::new(pieces.inspect(move |piece| {
        if let Ok(Piece::Segment(segment, _)) = piece
            && watching
            && opens_message(&segment.text)
            && !segment.text.contains("E)")
        {
            watching = false;
            let hint = "this opens a whole message; read briefings with --from notam";
            super::tell(format_args!(
                "warning: {}",
                Error::input(file.display(), segment.line, hint)
            ));
        }
    }))
}
