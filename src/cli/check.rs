//! `normwerk check`

use super::output::{print, print_json};
use normwerk::{Check, Error, NotamOptions, ReadOptions, Result};
use std::path::PathBuf;

/// Find the faults in whole NOTAMs. The exit code is 1 if there is an error
#[derive(clap::Args)]
#[command(after_help = "Examples:
  normwerk check draft.txt
  normwerk check briefing.txt --json")]
pub struct Arguments {
    /// One or more messages in ICAO's format; - is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    file: PathBuf,
    /// The input's encoding, such as windows-1252 [default: UTF-8, or UTF-16 with a byte order mark]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// A folder whose tables replace the built-in ones
    #[arg(long, value_name = "DIR")]
    rules: Option<PathBuf>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let (mut reading, mut options) = (ReadOptions::default(), NotamOptions::default());
        options.rules = self.rules;
        let encoding = self.encoding.iter().try_for_each(|name| reading.set("encoding", name));
        encoding.map_err(Error::Unsupported)?;
        let check = Check::file(&self.file, &reading, &options)?;
        let printed = if self.json { print_json(&check) } else { print(&check) };
        match check.errors() {
            0 => printed,
            _ => Err(Error::Unsupported("not all messages are in order".into())),
        }
    }
}
