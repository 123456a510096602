//! What a caller can choose when normalizing.

use super::Overrides;
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// One of the systems that a model holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum System {
    /// All that the model holds, chosen in context
    #[default]
    Full,
    /// The most frequent form in training, else a copy
    Baseline,
    /// Character-level statistical machine translation, word by word
    Csmt,
    /// The neural ensemble with its language models, word by word
    Nmt,
}

impl System {
    /// From the simplest to the best.
    pub(crate) const ALL: [Self; 4] = [Self::Baseline, Self::Csmt, Self::Nmt, Self::Full];
}

impl std::fmt::Display for System {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl std::str::FromStr for System {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found =
            Self::ALL.into_iter().find(|system| system.to_string().eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            Error::Unsupported(format!(
                "no system `{name}`: there are full, baseline, csmt and nmt"
            ))
        })
    }
}

/// Where neural networks run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Device {
    /// A CUDA GPU if the build and the machine have one, else the CPU
    #[default]
    Auto,
    /// The CPU
    Cpu,
    /// The first CUDA GPU
    Cuda,
}

impl std::str::FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda),
            _ => {
                Err(Error::unsupported(format!("no device `{name}`: there are auto, cpu and cuda")))
            }
        }
    }
}

impl Device {
    /// What to tell the user if `Auto` falls back to the CPU although the machine has a GPU.
    pub fn warning(self) -> Option<String> {
        match (self == Self::Auto).then(normwerk_nets::Device::gpu)? {
            Err(why @ normwerk_nets::NoGpu::Unusable(_)) => Some(format!("{why}; using the CPU")),
            _ => None,
        }
    }

    pub(crate) fn resolve(self) -> Result<normwerk_nets::Device> {
        match self {
            Self::Auto => Ok(normwerk_nets::Device::gpu().unwrap_or_default()),
            Self::Cpu => Ok(normwerk_nets::Device::Cpu),
            Self::Cuda => {
                normwerk_nets::Device::gpu().map_err(|error| Error::Unsupported(error.to_string()))
            }
        }
    }
}

/// How to normalize. Start from `Options::default()` and set what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The system to use.
    pub system: System,
    /// The most forms for a unit: its result, and the others as alternatives.
    pub nbest: usize,
    /// A unit whose best form is less probable than this stays as it is.
    pub min_confidence: f32,
    /// Forms that always win.
    pub overrides: Arc<Overrides>,
}

impl Default for Options {
    fn default() -> Self {
        Self { system: System::Full, nbest: 1, min_confidence: 0.0, overrides: Arc::default() }
    }
}
