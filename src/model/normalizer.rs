//! A model, ready for use.

use super::file::{Reader, Writer};
use super::notam::Notam;
use super::words::Words;
use super::{Config, Device, Options, System};
use crate::files::write_file;
use crate::text::{Normalized, Segment};
use crate::{Error, Result};
use std::fmt::Display;
use std::path::Path;

/// The kinds of model.
pub enum Engine {
    Words(Box<Words>),
    Notam(Box<Notam>),
}

/// A trained or built-in model. It can be shared between threads, and spreads each batch over
/// rayon's thread pool.
pub struct Normalizer {
    pub(crate) engine: Engine,
    pub(crate) device: normwerk_nets::Device,
}

impl std::fmt::Debug for Normalizer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("Normalizer")
            .field("systems", &self.systems())
            .finish_non_exhaustive()
    }
}

impl Normalizer {
    pub(crate) fn new(engine: Engine, device: normwerk_nets::Device) -> Self {
        Self { engine, device }
    }

    pub(crate) fn of_notam(notam: Notam) -> Self {
        Self::new(Engine::Notam(Box::new(notam)), normwerk_nets::Device::Cpu)
    }

    /// Opens a built-in model by its name (`gsw`, `notam`), or else a model file. It runs on the CPU.
    pub fn open(model: impl AsRef<Path>) -> Result<Self> {
        let path = model.as_ref();
        match path.to_str() {
            #[cfg(feature = "gsw")]
            Some("gsw") => Self::read("gsw", include_bytes!("../../data/gsw.model")),
            #[cfg(not(feature = "gsw"))]
            Some("gsw") => Err(Error::Unsupported(
                "this build lacks the cargo feature `gsw`; name a model file".into(),
            )),
            Some("notam") => Ok(Self::of_notam(Notam::builtin())),
            _ => {
                Self::read(path.display(), &std::fs::read(path).map_err(Error::io(path.display()))?)
            }
        }
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::read("model", bytes)
    }

    fn read(name: impl Display, bytes: &[u8]) -> Result<Self> {
        let file = Reader::new(name, bytes)?;
        if let Some(notam) = Notam::read(&file)? {
            return Ok(Self::of_notam(notam));
        }
        let config = Config::from_toml(&file.get::<String>("configuration")?)
            .map_err(|error| file.damaged(error))?;
        Ok(Self::new(
            Engine::Words(Box::new(Words::read(config, &file)?)),
            normwerk_nets::Device::Cpu,
        ))
    }

    /// The bytes of its model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = Writer::default();
        match &self.engine {
            Engine::Words(words) => words.write(&mut file),
            Engine::Notam(notam) => notam.write(&mut file),
        }
        file.finish()
    }

    /// Writes its model file. An existing one is replaced whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_file(path.as_ref(), |file| file.write_all(&self.to_bytes()))
    }

    /// Moves its networks to a device.
    pub fn on(self, device: Device) -> Result<Self> {
        Ok(Self { device: device.resolve()?, ..self })
    }

    /// The systems that it holds, from the simplest to the best.
    pub fn systems(&self) -> Vec<System> {
        match &self.engine {
            Engine::Words(words) => {
                System::ALL.into_iter().filter(|&system| words.has(system)).collect()
            }
            Engine::Notam(notam) => notam.systems(),
        }
    }

    /// Tokenizes and normalizes messages or sentences. A large batch is faster than many small ones.
    ///
    /// A NOTAM model takes item Es or whole messages, and a result's units are its edits.
    pub fn normalize<S: AsRef<str>>(
        &self,
        texts: &[S],
        options: &Options,
    ) -> Result<Vec<Normalized>> {
        self.run(
            &texts.iter().map(|text| Segment::raw(text.as_ref(), 0)).collect::<Vec<_>>(),
            options,
        )
    }

    /// Normalizes lists of tokens and keeps their boundaries: each token gets one unit. A result's
    /// `text` is its tokens with spaces between them. A NOTAM model takes each token for an item E.
    pub fn normalize_tokens<S: AsRef<str>>(
        &self,
        segments: &[impl AsRef<[S]>],
        options: &Options,
    ) -> Result<Vec<Normalized>> {
        let segments = segments.iter().map(|tokens| {
            Segment::from_units(tokens.as_ref().iter().map(|token| (token, None)), 0)
        });
        self.run(&segments.collect::<Vec<_>>(), options)
    }

    /// Fails if the model can't do what the options ask.
    pub(crate) fn check(&self, options: &Options) -> Result<()> {
        let systems = self.systems();
        if !systems.contains(&options.system) {
            let names: Vec<String> = systems.iter().map(System::to_string).collect();
            return Err(Error::Unsupported(format!(
                "the model has no system `{}`, only {}",
                options.system,
                names.join(", ")
            )));
        }
        if options.nbest == 0 || !(0.0..=1.0).contains(&options.min_confidence) {
            return Err(Error::Unsupported(
                "`nbest` must be at least 1, and `min_confidence` between 0 and 1".into(),
            ));
        }
        match &self.engine {
            Engine::Words(_) => Ok(()),
            Engine::Notam(notam) => notam.check(options),
        }
    }

    pub(crate) fn run(&self, segments: &[Segment], options: &Options) -> Result<Vec<Normalized>> {
        self.check(options)?;
        match &self.engine {
            Engine::Words(words) => Ok(words.normalize(segments, options, self.device)),
            Engine::Notam(notam) => Ok(notam.normalize(segments, options, self.device)),
        }
    }

    /// For the jobs that only a model of words can do.
    pub(crate) fn words(&self) -> Result<&Words> {
        match &self.engine {
            Engine::Words(words) => Ok(words),
            Engine::Notam(_) => Err(Error::Unsupported(
                "this needs a model of words; a NOTAM model shows its work with `normwerk normalize --to jsonl`, and is scored by `normwerk evaluate`".into(),
            )),
        }
    }

    /// For the jobs that only a NOTAM model can do.
    pub(crate) fn notam(&self) -> Result<&Notam> {
        match &self.engine {
            Engine::Notam(notam) => Ok(notam),
            Engine::Words(_) => {
                Err(Error::Unsupported("this needs a NOTAM model, such as `notam`".into()))
            }
        }
    }
}
