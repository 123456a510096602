//! The model file: magic, format version, checksum, length, and then named parts, each with a
//! version of its own. Numbers are little-endian.

use crate::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Display;

pub const MAGIC: &[u8; 8] = b"NORMWERK";
const FORMAT: u32 = 1;
/// The version that every part has in this release.
const PART: u32 = 1;
/// Keeps a forged length from reserving more than any model needs.
const LARGEST_PART: usize = u32::MAX as usize;

fn encoding() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<LARGEST_PART>()
}

/// Collects the parts of a model.
#[derive(Default)]
pub struct Writer(Vec<u8>);

impl Writer {
    pub fn put(&mut self, name: &str, value: &impl Serialize) {
        let bytes = bincode::serde::encode_to_vec(value, encoding()).expect("plain data");
        self.0.push(name.len() as u8);
        self.0.extend(
            [name.as_bytes(), &PART.to_le_bytes(), &(bytes.len() as u64).to_le_bytes(), &bytes]
                .concat(),
        );
    }

    pub fn finish(self) -> Vec<u8> {
        let (checksum, length) = (crc32fast::hash(&self.0), self.0.len() as u64);
        [MAGIC, &FORMAT.to_le_bytes()[..], &checksum.to_le_bytes(), &length.to_le_bytes(), &self.0]
            .concat()
    }
}

pub struct Part<'a> {
    pub name: &'a str,
    pub version: u32,
    pub bytes: &'a [u8],
}

/// A checked model file.
pub struct Reader<'a> {
    file: String,
    pub parts: Vec<Part<'a>>,
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

fn take_part<'a>(bytes: &mut &'a [u8]) -> Option<Part<'a>> {
    let [length] = take(bytes)?;
    let name = std::str::from_utf8(bytes.split_off(..usize::from(length))?).ok()?;
    let version = u32::from_le_bytes(take(bytes)?);
    let length = usize::try_from(u64::from_le_bytes(take(bytes)?)).ok()?;
    Some(Part { name, version, bytes: bytes.split_off(..length)? })
}

impl<'a> Reader<'a> {
    pub fn new(file: impl Display, bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Self { file: file.to_string(), parts: Vec::new() };
        let (magic, mut bytes) = bytes.split_at(bytes.len().min(MAGIC.len()));
        if !MAGIC.starts_with(magic) {
            return Err(reader.error("not a normwerk model"));
        }
        let short = || reader.error("the model file is cut short; copy or train it again");
        let format = u32::from_le_bytes(take(&mut bytes).ok_or_else(short)?);
        if format > FORMAT {
            return Err(reader.newer(format!("has format version {format}")));
        }
        let checksum = u32::from_le_bytes(take(&mut bytes).ok_or_else(short)?);
        let length = u64::from_le_bytes(take(&mut bytes).ok_or_else(short)?);
        if length > bytes.len() as u64 {
            return Err(short());
        }
        if format == 0 || length < bytes.len() as u64 || checksum != crc32fast::hash(bytes) {
            return Err(reader.damaged("its checksum is wrong"));
        }
        while !bytes.is_empty() {
            let part =
                take_part(&mut bytes).ok_or_else(|| reader.damaged("a part is cut short"))?;
            if part.version > PART {
                return Err(reader
                    .newer(format!("has version {} of the part `{}`", part.version, part.name)));
            }
            reader.parts.push(part);
        }
        Ok(reader)
    }

    fn error(&self, problem: impl Display) -> Error {
        Error::Model { file: self.file.clone(), problem: problem.to_string() }
    }

    fn newer(&self, what: String) -> Error {
        self.error(format!("the model {what}, from a newer release; update normwerk"))
    }

    pub fn damaged(&self, why: impl Display) -> Error {
        self.error(format!("the model file is damaged ({why})"))
    }

    /// A part that a model may lack.
    pub fn find<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let decode = |part: &Part| {
            bincode::serde::decode_from_slice(part.bytes, encoding()).map(|decoded| decoded.0)
        };
        let found = self.parts.iter().find(|part| part.name == name).map(decode).transpose();
        found.map_err(|error| {
            let reason = match error {
                bincode::error::DecodeError::OtherString(reason) => reason,
                other => other.to_string(),
            };
            self.error(format!("the model's part `{name}` can't be read: {reason}"))
        })
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.find(name)?.ok_or_else(|| self.damaged(format!("it lacks the part `{name}`")))
    }
}
