//! The model file: named parts, each with a version of its own.
//!
//! An engine lists its [`Part`]s, and reads each with a function that gets the stored version. That
//! function is the place for migrations: it turns the bytes of any released version into today's
//! types. A part or a version that the engine does not list comes from a newer release, and the
//! file is refused.
//!
//! What may gain a field is stored by key, as MessagePack, so a new field needs only
//! `#[serde(default)]` with the value that keeps older models as they were. A [`table`] is stored
//! by position, which is faster and smaller, and any change to its type needs a new version.

mod container;
pub mod table;
pub mod v1;

pub use container::{MAGIC, Reader, Writer};

use serde::de::DeserializeOwned;

/// A part's name, with the version that this release writes.
#[derive(Clone, Copy)]
pub struct Part {
    pub name: &'static str,
    pub version: u32,
}

/// The whole configuration that a model was trained with, as TOML. No default is laid under it.
pub const CONFIGURATION: Part = Part { name: "configuration", version: 1 };

/// A part's value, or why it can't be read.
pub type Decoded<T> = Result<T, String>;

/// Reads what [`Writer::put`] wrote.
pub fn keyed<T: DeserializeOwned>(bytes: &[u8]) -> Decoded<T> {
    rmp_serde::from_slice(bytes).map_err(|error| error.to_string())
}
