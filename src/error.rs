//! What can go wrong.

use std::fmt::Display;
use std::io;

/// The result of everything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done. The message is meant for the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{file}: {cause}")]
    #[non_exhaustive]
    Io {
        /// The file's name.
        file: String,
        /// What the system reported.
        cause: io::Error,
    },
    /// A text, corpus or configuration is malformed.
    #[error("{file}{}: {problem}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
    #[non_exhaustive]
    Input {
        /// The file's name.
        file: String,
        /// Counted from 1.
        line: Option<usize>,
        /// What is wrong.
        problem: String,
    },
    /// A model file is cut short, damaged, or from a later release.
    #[error("{file}: {problem}")]
    #[non_exhaustive]
    Model {
        /// The file's name.
        file: String,
        /// What is wrong.
        problem: String,
    },
    /// The model, the build or the machine can't do what was asked.
    #[error("{0}")]
    Unsupported(String),
}

impl Error {
    pub(crate) fn io(file: impl Display) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { file: file.to_string(), cause }
    }

    pub(crate) fn input(
        file: impl Display,
        line: impl Into<Option<usize>>,
        problem: impl Display,
    ) -> Self {
        Self::Input { file: file.to_string(), line: line.into(), problem: problem.to_string() }
    }
}
