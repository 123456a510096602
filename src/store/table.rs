//! Bulk tables, in bincode. A field of a keyed part is one with `#[serde(with = "store::table")]`.

use super::Decoded;
use bincode::error::DecodeError;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Keeps a forged length from reserving more than any model needs.
const LARGEST: usize = u32::MAX as usize;

fn encoding() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<LARGEST>()
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, encoding()).expect("plain data")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Decoded<T> {
    match bincode::serde::decode_from_slice(bytes, encoding()) {
        Ok((value, _)) => Ok(value),
        Err(DecodeError::OtherString(reason)) => Err(reason),
        Err(other) => Err(other.to_string()),
    }
}

/// Reads a part that is one table, and has had only one version.
pub fn unchanged<T: DeserializeOwned>(_version: u32, bytes: &[u8]) -> Decoded<T> {
    decode(bytes)
}

pub fn serialize<S: Serializer>(value: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(&encode(value))
}

pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    decode(<&[u8]>::deserialize(from)?).map_err(D::Error::custom)
}
