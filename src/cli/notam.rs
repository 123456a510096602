//! What the commands have for NOTAM models.

use super::shared::Reading;
use crate::formats::{Piece, Pieces, Purpose, ReadOptions};
use crate::model::Engine;
use crate::model::notam::{Message, Notam, read_messages};
use crate::notam::{Rules, opens_message};
use crate::{Error, Normalizer, Result};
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
}

impl Tables {
    pub fn rules(&self) -> Result<Rules> {
        let rules = self.rules.as_deref().map_or_else(|| Ok(Rules::builtin()), Rules::from_dir);
        rules.map_err(|error| Error::Unsupported(error.to_string()))
    }

    pub fn apply(&self, mut model: Normalizer) -> Result<Normalizer> {
        match &mut model.engine {
            _ if self.rules.is_none() && !self.expand => {}
            Engine::Notam(notam) => (notam.rules, notam.expand) = (self.rules()?, self.expand),
            Engine::Words(_) => {
                let problem = "--rules and --expand need a NOTAM model, such as -m notam";
                return Err(Error::Unsupported(problem.into()));
            }
        }
        Ok(model)
    }
}

/// What `train` can learn about NOTAMs.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Task {
    /// The Q-code that fits item E
    Qcode,
}

/// Trains one model for all the tasks.
pub fn train(
    tasks: &[Task],
    files: &[PathBuf],
    reading: &Reading,
    seed: u64,
) -> Result<Normalizer> {
    let files = files.iter().map(|path| messages(path, reading, Purpose::Normalize));
    let messages = files.collect::<Result<Vec<_>>>()?.concat();
    let mut notam = Notam::builtin();
    if tasks.contains(&Task::Qcode) {
        super::tell("learning the Q-codes");
        notam.learn_qcodes(&messages, seed)?;
    }
    Ok(Normalizer::of_notam(notam))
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
