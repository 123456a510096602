//! What is wrong with a file, and which option would mend it.

use std::fmt::{self, Display};
use std::io;

/// The result of reading.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An option that would mend a problem.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remedy {
    /// The words that lead up to the option, such as "name the encoding with".
    pub advice: &'static str,
    /// The option's name, as [`ReadOptions::set`](crate::ReadOptions::set) takes it.
    pub option: &'static str,
    /// The value to give it, if one is known.
    pub value: Option<&'static str>,
}

/// What is wrong, before it is known where. Any text converts into one.
#[derive(Clone, Debug)]
pub struct Problem {
    text: String,
    remedies: Vec<Remedy>,
}

impl<T: Display> From<T> for Problem {
    fn from(text: T) -> Self {
        Self::new(text)
    }
}

impl Problem {
    pub fn new(text: impl Display) -> Self {
        Self { text: text.to_string(), remedies: Vec::new() }
    }

    /// Adds an option to set. It reads as `advice`, and then the option.
    pub fn remedy(mut self, advice: &'static str, option: &'static str) -> Self {
        self.remedies.push(Remedy { advice, option, value: None });
        self
    }

    /// The same, with the value to set.
    pub fn remedy_with(
        mut self,
        advice: &'static str,
        option: &'static str,
        value: &'static str,
    ) -> Self {
        self.remedies.push(Remedy { advice, option, value: Some(value) });
        self
    }

    pub fn at(self, file: impl Display, line: impl Into<Option<usize>>) -> Diagnostic {
        let Self { text: problem, remedies } = self;
        Diagnostic { file: file.to_string(), line: line.into(), problem, remedies }
    }
}

/// An error or a warning about a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The file's name.
    pub file: String,
    /// Counted from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub problem: String,
    /// Any one of these would mend it.
    pub remedies: Vec<Remedy>,
}

impl Remedy {
    /// The option as the library's messages name it.
    pub fn plain(&self) -> String {
        let value = self.value.map(|value| format!(" = {value}")).unwrap_or_default();
        format!("the option `{}{value}`", self.option)
    }
}

impl Diagnostic {
    /// The message, with each option as `spell` writes it.
    pub fn render(&self, spell: impl Fn(&Remedy) -> String) -> String {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        let mut message = format!("{}{line}: {}", self.file, self.problem);
        for (at, remedy) in self.remedies.iter().enumerate() {
            let joint = if at == 0 { "; " } else { ", or " };
            message.extend([joint, remedy.advice, " ", &spell(remedy)]);
        }
        message
    }
}

impl Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.render(Remedy::plain))
    }
}

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{file}: {cause}")]
    Io { file: String, cause: io::Error },
    #[error("{0}")]
    Input(Diagnostic),
}

impl Error {
    pub(crate) fn io(file: impl Display) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { file: file.to_string(), cause }
    }

    pub(crate) fn input(
        file: impl Display,
        line: impl Into<Option<usize>>,
        problem: impl Into<Problem>,
    ) -> Self {
        Self::Input(problem.into().at(file, line))
    }
}
