//! The tasks of a NOTAM model.

use crate::Error;

/// What can be learned about NOTAMs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Task {
    /// To rewrite item E, with a transformer
    Rewrite,
    /// Whether item E needs changing
    Change,
    /// The Q-code that fits item E
    Qcode,
}

impl std::str::FromStr for Task {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_ascii_lowercase().as_str() {
            "rewrite" => Ok(Self::Rewrite),
            "change" => Ok(Self::Change),
            "qcode" => Ok(Self::Qcode),
            _ => Err(Error::unsupported(format!(
                "no task `{name}`: there are rewrite, change and qcode"
            ))),
        }
    }
}
