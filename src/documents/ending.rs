//! Joining several files in one output.

use std::io::{self, Write};

/// A writer that can end its last line, so that the next file does not run into it.
pub struct Ending<'a> {
    output: &'a mut dyn Write,
    /// The line breaks since the last text.
    breaks: usize,
}

impl<'a> Ending<'a> {
    pub fn new(output: &'a mut dyn Write) -> Self {
        Self { output, breaks: 2 }
    }

    /// Adds line breaks until there are as many as `needed`, which is at most two.
    pub fn close(&mut self, needed: usize) -> io::Result<()> {
        self.output.write_all(&b"\n\n"[..needed.saturating_sub(self.breaks)])?;
        self.output.flush()
    }
}

impl Write for Ending<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = &bytes[..self.output.write(bytes)?];
        let text = written.iter().rposition(|byte| !b"\r\n".contains(byte));
        let breaks = written[text.unwrap_or(0)..].iter().filter(|&&byte| byte == b'\n').count();
        self.breaks = breaks + if text.is_some() { 0 } else { self.breaks };
        Ok(written.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
