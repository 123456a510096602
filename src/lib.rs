//! Rewrites non-standard text into its standard form.
//!
//! A [`Normalizer`] is a built-in model, a model file, or what a [`Trainer`] made from a [`Corpus`].
//!
//! ```
//! use normwerk::{Normalizer, Options};
//!
//! let model = Normalizer::open("gsw")?;
//! let results = model.normalize(&["hüt hani kei ziit"], &Options::default())?;
//! assert_eq!(results[0].normalized, "heute habe ich keine Zeit");
//! assert_eq!(results[0].units[1].normalized, "habe ich");
//! # Ok::<(), normwerk::Error>(())
//! ```

#![warn(missing_docs)]
// Much of the crate serves the commands alone.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod context;
mod csmt;
mod error;
mod eval;
mod files;
mod formats;
mod lexicon;
mod metrics;
mod model;
mod neural;
mod notam;
mod search;
#[cfg(feature = "serve")]
mod serve;
mod text;

pub use error::{Error, Result};
pub use eval::Report;
#[cfg(fuzzing)]
pub use formats::round_trip::fuzz_formats;
pub use model::{Config, Corpus, Device, Normalizer, Options, Overrides, System, Trainer};
pub use neural::Progress;
pub use text::{Alternative, Category, Normalized, NormalizedUnit};
