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

fn knob(name: &str, default: f32) -> f32 {
    static ALL: std::sync::LazyLock<Vec<(String, f32)>> = std::sync::LazyLock::new(|| {
        std::env::vars()
            .filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_string(), v.parse().ok()?)))
            .collect()
    });
    ALL.iter().find(|knob| knob.0 == name).map_or(default, |knob| knob.1)
}

fn tick(what: &str) {
    static START: std::sync::LazyLock<std::time::Instant> =
        std::sync::LazyLock::new(std::time::Instant::now);
    if knob("TICK", 0.0) > 0.0 {
        eprintln!("{:6.1} {what}", START.elapsed().as_secs_f32());
    }
}
