//! A Q-code and its two halves.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// Two capital letters.
pub type Half = [char; 2];

/// A NOTAM code such as `QMRLC`: subject `MR` (runway), condition `LC` (closed).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct QCode {
    pub(super) subject: Half,
    pub(super) condition: Half,
}

/// Why a Q-code or a classifier could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QCodeError {
    /// The text is not a Q-code.
    #[error("`{0}` is not a Q-code: expected Q and four capital letters, as in QMRLC")]
    Malformed(String),
    /// There was nothing to train on.
    #[error("no message with a Q-code to learn from")]
    NoExamples,
}

impl QCode {
    /// The second and third letter.
    pub fn subject(&self) -> String {
        self.subject.iter().collect()
    }

    /// The fourth and fifth letter.
    pub fn condition(&self) -> String {
        self.condition.iter().collect()
    }
}

impl FromStr for QCode {
    type Err = QCodeError;

    fn from_str(code: &str) -> Result<Self, QCodeError> {
        match *code.as_bytes() {
            [b'Q', a, b, c, d] if code.bytes().all(|byte| byte.is_ascii_uppercase()) => {
                Ok(Self { subject: [a.into(), b.into()], condition: [c.into(), d.into()] })
            }
            _ => Err(QCodeError::Malformed(code.to_owned())),
        }
    }
}

impl TryFrom<String> for QCode {
    type Error = QCodeError;

    fn try_from(code: String) -> Result<Self, QCodeError> {
        code.parse()
    }
}

impl From<QCode> for String {
    fn from(code: QCode) -> Self {
        code.to_string()
    }
}

impl fmt::Display for QCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Q{}{}", self.subject(), self.condition())
    }
}
