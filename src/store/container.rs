//! The bytes of a model file: magic, format version, checksum, length, and then each part with its
//! name, version and length. Numbers are little-endian.

use super::{CONFIGURATION, Decoded, Part, table};
use crate::{Error, Result};
use serde::Serialize;
use std::fmt::Display;

pub const MAGIC: &[u8; 8] = b"NORMWERK";
const FORMAT: u32 = 1;

/// Collects the parts of a model.
#[derive(Default)]
pub struct Writer(Vec<u8>);

impl Writer {
    /// Adds a part whose fields are stored by key.
    pub fn put(&mut self, part: Part, value: &impl Serialize) {
        self.add(part, &rmp_serde::to_vec_named(value).expect("plain data"));
    }

    /// Adds a part that is one bulk table.
    pub fn put_table(&mut self, part: Part, value: &impl Serialize) {
        self.add(part, &table::encode(value));
    }

    fn add(&mut self, Part { name, version }: Part, bytes: &[u8]) {
        self.0.push(name.len() as u8);
        for field in [name.as_bytes(), &version.to_le_bytes(), &(bytes.len() as u64).to_le_bytes()]
        {
            self.0.extend(field);
        }
        self.0.extend(bytes);
    }

    pub fn finish(self) -> Vec<u8> {
        let (checksum, length) = (crc32fast::hash(&self.0), self.0.len() as u64);
        [MAGIC, &FORMAT.to_le_bytes()[..], &checksum.to_le_bytes(), &length.to_le_bytes(), &self.0]
            .concat()
    }
}

/// A part as a file holds it.
pub struct Stored<'a> {
    pub name: &'a str,
    pub version: u32,
    pub bytes: &'a [u8],
}

/// A checked model file.
pub struct Reader<'a> {
    file: String,
    pub parts: Vec<Stored<'a>>,
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

fn take_part<'a>(bytes: &mut &'a [u8]) -> Option<Stored<'a>> {
    let [length] = take(bytes)?;
    let name = std::str::from_utf8(bytes.split_off(..usize::from(length))?).ok()?;
    let version = u32::from_le_bytes(take(bytes)?);
    let length = usize::try_from(u64::from_le_bytes(take(bytes)?)).ok()?;
    Some(Stored { name, version, bytes: bytes.split_off(..length)? })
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
            reader.parts.push(part);
        }
        Ok(reader)
    }

    fn error(&self, problem: impl Display) -> Error {
        Error::Model { file: self.file.clone(), problem: problem.to_string() }
    }

    pub fn newer(&self, what: String) -> Error {
        self.error(format!("the model {what}, from a newer release; update normwerk"))
    }

    pub fn damaged(&self, why: impl Display) -> Error {
        self.error(format!("the model file is damaged ({why})"))
    }

    /// Fails if the file has a part, or a version of one, that is not among the `known`.
    pub fn expect(&self, known: &[Part]) -> Result<()> {
        let is_known = |stored: &&Stored| {
            known.iter().any(|part| part.name == stored.name && stored.version <= part.version)
        };
        match self.parts.iter().find(|stored| !is_known(stored)) {
            Some(Stored { name, version, .. }) => {
                Err(self.newer(format!("has version {version} of the part `{name}`")))
            }
            None => Ok(()),
        }
    }

    pub fn has(&self, part: Part) -> bool {
        self.parts.iter().any(|stored| stored.name == part.name)
    }

    /// A part that a model may lack. `read` gets its version and its bytes.
    pub fn find<T>(
        &self,
        part: Part,
        read: impl FnOnce(u32, &[u8]) -> Decoded<T>,
    ) -> Result<Option<T>> {
        let stored = self.parts.iter().find(|stored| stored.name == part.name);
        stored.map(|stored| read(stored.version, stored.bytes)).transpose().map_err(|reason| {
            self.error(format!("the model's part `{}` can't be read: {reason}", part.name))
        })
    }

    /// The stored configuration, as it stands.
    pub fn configuration<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        self.get(CONFIGURATION, |_, bytes| {
            toml::from_str(&table::decode::<String>(bytes)?).map_err(|error| error.message().into())
        })
    }

    pub fn get<T>(&self, part: Part, read: impl FnOnce(u32, &[u8]) -> Decoded<T>) -> Result<T> {
        let lacking = || self.damaged(format!("it lacks the part `{}`", part.name));
        self.find(part, read)?.ok_or_else(lacking)
    }
}
