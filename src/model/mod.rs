//! Configuration, training, the model file, and the [`Normalizer`].

pub mod config;
mod corpus;
pub mod file;
mod normalizer;
pub mod notam;
mod options;
mod overrides;
mod stream;
mod trainer;
pub mod words;

pub use config::Config;
pub use corpus::Corpus;
pub use normalizer::{Engine, Normalizer};
pub use options::{Device, Options, System};
pub use overrides::Overrides;
pub use stream::Sink;
pub use trainer::Trainer;
