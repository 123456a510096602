//! From bytes to lines.

use super::ReadOptions;
use crate::{Error, Result};
use encoding_rs_rw::{DecodingReader, MalformedError};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

const MAX_LINE_BYTES: usize = 4 << 20;

/// The bytes of a file, with its name for messages.
pub struct Input<'a> {
    pub name: String,
    pub bytes: Box<dyn BufRead + 'a>,
}

impl<'a> Input<'a> {
    pub fn new(name: impl Display, bytes: impl BufRead + 'a) -> Self {
        Self { name: name.to_string(), bytes: Box::new(bytes) }
    }

    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::new("standard input", io::stdin().lock()));
        }
        Ok(Self::new(
            path.display(),
            BufReader::new(File::open(path).map_err(Error::io(path.display()))?),
        ))
    }

    pub fn lines(self, options: &ReadOptions) -> Lines<'a> {
        let decoder = options.encoding.unwrap_or(encoding_rs::UTF_8).new_decoder();
        Lines {
            name: self.name,
            text: BufReader::new(DecodingReader::new(self.bytes, decoder)),
            number: 0,
        }
    }
}

/// A line of a file.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    /// LF, CRLF, CR, or nothing at the end of the file.
    pub ending: &'static str,
    /// Counted from 1.
    pub number: usize,
}

/// The decoded lines of a file.
pub struct Lines<'a> {
    name: String,
    text: BufReader<DecodingReader<Box<dyn BufRead + 'a>>>,
    number: usize,
}

impl Lines<'_> {
    pub fn error(&self, line: usize, problem: impl Display) -> Error {
        Error::input(&self.name, line, problem)
    }

    fn read(&mut self) -> io::Result<Option<Line>> {
        let (mut bytes, mut ending) = (Vec::new(), "");
        while ending.is_empty() {
            let buffer = self.text.fill_buf()?;
            if buffer.is_empty() {
                break;
            }
            let length = buffer
                .iter()
                .position(|byte| matches!(byte, b'\n' | b'\r'))
                .unwrap_or(buffer.len());
            bytes.extend_from_slice(&buffer[..length]);
            ending = buffer.get(length).map_or("", |&byte| if byte == b'\n' { "\n" } else { "\r" });
            self.text.consume(length + ending.len());
            if bytes.len() > MAX_LINE_BYTES {
                return Err(io::Error::new(
                    io::ErrorKind::FileTooLarge,
                    "the line is longer than the limit of 4 MiB",
                ));
            }
        }
        if ending == "\r" && self.text.fill_buf()?.starts_with(b"\n") {
            self.text.consume(1);
            ending = "\r\n";
        }
        let text = String::from_utf8(bytes).map_err(io::Error::other)?;
        Ok((!text.is_empty() || !ending.is_empty()).then_some(Line {
            text,
            ending,
            number: self.number,
        }))
    }
}

impl Iterator for Lines<'_> {
    type Item = Result<Line>;

    fn next(&mut self) -> Option<Result<Line>> {
        self.number += 1;
        let explain = |lines: &Self, error: io::Error| {
            match error.kind() {
            io::ErrorKind::FileTooLarge => lines.error(lines.number, error),
            _ if MalformedError::wrapped_in(&error).is_some() => lines.error(
                lines.number,
                "not valid UTF-8 (or the encoding given); name the file's with --encoding, such as --encoding windows-1252",
            ),
            _ => Error::io(&lines.name)(error),
        }
        };
        self.read().map_err(|error| explain(self, error)).transpose()
    }
}
