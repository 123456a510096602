//! Word models in KenLM's binary formats. A model file holds the binary as it is, and querying it
//! takes the cargo feature `kenlm`.

use super::Scorer;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// How every such file starts.
pub const MAGIC: &[u8] = b"mmap lm http://kheafield.com/code";

/// An opened file.
pub struct Binary {
    bytes: Vec<u8>,
    model: library::Model,
}

impl Binary {
    pub fn new(bytes: Vec<u8>) -> Result<Self, String> {
        Ok(Self { model: library::Model::open(&bytes)?, bytes })
    }

    pub fn scorer(&self) -> Box<dyn Scorer + '_> {
        self.model.scorer()
    }
}

impl std::fmt::Debug for Binary {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "KenLM binary of {} bytes", self.bytes.len())
    }
}

impl Serialize for Binary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.bytes.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Binary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(Vec::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

#[cfg(not(feature = "kenlm"))]
mod library {
    pub enum Model {}

    impl Model {
        pub fn open(_: &[u8]) -> Result<Self, String> {
            Err("a KenLM binary needs a build with the cargo feature `kenlm`; an ARPA file works in any".into())
        }

        pub fn scorer(&self) -> Box<dyn super::Scorer> {
            match *self {}
        }
    }
}

#[cfg(feature = "kenlm")]
mod library {
    use crate::search::{END, SPACE, Scorer, State, Symbol};
    use std::io::Write;

    pub struct Model(kenlm::Model);

    impl Model {
        /// KenLM opens only files, so the bytes go through a temporary one.
        pub fn open(bytes: &[u8]) -> Result<Self, String> {
            let mut file = tempfile::NamedTempFile::new().map_err(|error| error.to_string())?;
            file.write_all(bytes).map_err(|error| error.to_string())?;
            let config =
                kenlm::Config { load_method: kenlm::LoadMethod::Read, ..Default::default() };
            kenlm::Model::with_config(file.path(), config)
                .map(Self)
                .map_err(|error| error.to_string())
        }

        pub fn scorer(&self) -> Box<dyn Scorer + '_> {
            Box::new(Words { model: &self.0, texts: vec![String::new()] })
        }
    }

    /// A state is the number of a text so far.
    struct Words<'a> {
        model: &'a kenlm::Model,
        texts: Vec<String>,
    }

    impl Scorer for Words<'_> {
        fn width(&self) -> usize {
            2
        }

        fn start(&mut self, _: usize) -> State {
            0
        }

        fn extend(&mut self, state: State, symbols: &[Symbol], scores: &mut [f32]) -> State {
            let mut text = self.texts[state as usize].clone();
            scores.fill(0.0);
            for &symbol in symbols {
                if matches!(symbol, SPACE | END) && !text.ends_with(' ') {
                    // KenLM refuses only a word with a NUL in it, which then goes unscored.
                    if let Some(word) =
                        self.model.full_scores(&text, false, false).unwrap_or_default().last()
                    {
                        scores[0] += word.log_prob * std::f32::consts::LN_10;
                        scores[1] -= f32::from(word.oov);
                    }
                }
                text.extend(char::from_u32(symbol));
            }
            self.texts.push(text);
            self.texts.len() as State - 1
        }
    }
}
