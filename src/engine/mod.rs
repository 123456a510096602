//! What the engines for words and for NOTAMs have in common: the [`Engine`] interface, what a
//! caller can choose, and what a training is given.

mod attention;
mod corpus;
mod options;
mod overrides;
mod training;

pub use attention::Attention;
pub use corpus::Corpus;
pub use options::{Device, Options, System};
pub use overrides::Overrides;
pub use training::{Progress, TrainingRun, remove_checkpoints};

use crate::text::{Normalized, Segment};
use crate::{Result, store};
use std::any::Any;
use std::io::{self, Write};

/// A model of one domain, as a [`Normalizer`](crate::Normalizer) uses it.
pub trait Engine: Any + Send + Sync {
    /// From the simplest to the best.
    fn systems(&self) -> Vec<System>;

    /// Fails if it can't follow options that others can.
    fn check(&self, _options: &Options) -> Result<()> {
        Ok(())
    }

    /// A result for each segment.
    fn normalize(
        &self,
        segments: &[Segment],
        options: &Options,
        device: normwerk_nets::Device,
    ) -> Vec<Normalized>;

    /// What it was trained with, as TOML.
    fn configuration(&self) -> Option<String>;

    /// Adds its parts to a model file.
    fn write(&self, file: &mut store::Writer);

    /// Its sizes and its origin, as a JSON object.
    fn facts(&self) -> serde_json::Value;

    /// Its parts in other tools' formats. `gzip` compresses the language models, and `note` hears
    /// of what those tools can't take.
    fn export(&self, gzip: bool, note: &mut dyn FnMut(String)) -> Vec<Export<'_>>;
}

type Content<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + 'a>;

/// A file to export.
pub struct Export<'a> {
    pub name: String,
    pub write: Content<'a>,
}

impl<'a> Export<'a> {
    pub fn new(
        name: impl Into<String>,
        write: impl Fn(&mut dyn Write) -> io::Result<()> + 'a,
    ) -> Self {
        Self { name: name.into(), write: Box::new(write) }
    }
}
