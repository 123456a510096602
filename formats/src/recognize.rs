//! Telling a file's format.

use crate::{Format, Input, Purpose, ReadOptions, Result};
use std::path::Path;

/// How much of a file is looked at.
pub const SAMPLE_BYTES: usize = 1 << 16;

impl Input<'_> {
    /// The format that the options name, or else the one that the content or the extension shows.
    /// Where nothing tells, it is text, or pairs if forms are needed.
    pub fn recognize(&mut self, options: &ReadOptions) -> Result<Format> {
        if let Some(format) = options.format {
            return Ok(format);
        }
        let start = String::from_utf8_lossy(self.start()?);
        let shown = Format::ALL.iter().copied().find(|format| format.0.recognizes(&start));
        let usual =
            if options.purpose == Purpose::Normalize { Format::TEXT } else { Format::PAIRS };
        Ok(shown.or(Format::of(Path::new(&self.name))).unwrap_or(usual))
    }
}
