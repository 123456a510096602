//! Results go to standard output, and messages to standard error.

use normwerk::{Error, Result};
use std::io::Write;

/// Tells the user something on standard error, which may be closed.
pub fn tell(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{message}");
}

pub fn print(text: impl std::fmt::Display) -> Result<()> {
    write!(std::io::stdout().lock(), "{text}").map_err(Error::io("standard output"))
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value).expect("plain data") + "\n")
}
