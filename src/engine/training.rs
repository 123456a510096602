//! Reporting on a training, and keeping it so that it can go on after a break.

use crate::files::Replace;
use crate::store::table;
use crate::text::mix;
use normwerk_nets::{Checkpoint, Device, Observer, Status};
use serde::Serialize;
use std::path::PathBuf;
use std::sync::Arc;

/// News from a training.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Progress {
    /// A step has begun.
    Step(&'static str),
    /// Something that the user should know.
    Note(String),
    /// A network has seen another batch.
    #[non_exhaustive]
    Network {
        /// Its number in the ensemble, from 0.
        member: usize,
        /// The share of its schedule that is done.
        done: f32,
        /// The mean loss in this epoch.
        loss: f32,
        /// Its best accuracy on the dev set.
        accuracy: f32,
    },
}

/// Where and how a training runs.
#[derive(Clone)]
pub struct TrainingRun {
    pub seed: u64,
    pub device: Device,
    /// The folder for checkpoints.
    pub checkpoints: Option<PathBuf>,
    pub report: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl TrainingRun {
    /// The checkpoint's name is a hash of `job`, so only the very same training picks it up.
    pub fn observer<J: Serialize>(&self, member: usize, job: &J) -> impl Observer + use<J> {
        let bytes = table::encode(&(env!("CARGO_PKG_VERSION"), job));
        let name = format!(
            "{:016x}.checkpoint",
            bytes.iter().fold(0, |hash, &byte| mix(hash, byte.into()))
        );
        Checkpointer {
            member,
            path: self.checkpoints.as_ref().map(|folder| folder.join(name)),
            report: self.report.clone(),
        }
    }
}

struct Checkpointer {
    member: usize,
    path: Option<PathBuf>,
    report: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Observer for Checkpointer {
    /// A damaged checkpoint is as good as none.
    fn resume(&mut self) -> Option<Checkpoint> {
        let file = std::fs::read(self.path.as_ref()?).ok()?;
        let (_, bytes) = file
            .split_first_chunk()
            .filter(|(checksum, bytes)| **checksum == crc32fast::hash(bytes).to_le_bytes())?;
        let checkpoint = table::decode(bytes).ok()?;
        (self.report)(Progress::Note(format!(
            "network {} goes on from its checkpoint",
            self.member + 1
        )));
        Some(checkpoint)
    }

    fn batch_done(&mut self, Status { done, loss, accuracy }: Status) {
        (self.report)(Progress::Network { member: self.member, done, loss, accuracy });
    }

    fn epoch_done(&mut self, checkpoint: &Checkpoint) -> std::io::Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let bytes = table::encode(checkpoint);
        let checksum = crc32fast::hash(&bytes).to_le_bytes();
        Replace::Anything
            .write_with(path, |file| {
                file.write_all(&checksum).and_then(|()| file.write_all(&bytes))
            })
            .map_err(std::io::Error::other)
    }
}

/// Removes a folder's checkpoints, and the folder if nothing else is in it. One that stays does no harm.
pub fn remove_checkpoints(folder: &std::path::Path) {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    files
        .filter(|file| file.extension().is_some_and(|extension| extension == "checkpoint"))
        .for_each(|file| drop(std::fs::remove_file(file)));
    let _ = std::fs::remove_dir(folder);
}
