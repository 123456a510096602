//! From bytes to lines.

use crate::ReadOptions;
use crate::{Error, Result};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_rw::{DecodingReader, MalformedError};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

pub const MAX_LINE_BYTES: usize = 4 << 20;
/// For the formats that are held in memory.
pub const MAX_DOCUMENT_BYTES: usize = 256 << 20;
const MALFORMED: &str = "not valid UTF-8 (or the encoding given); name the file's with --encoding, such as --encoding windows-1252";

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

    /// The first bytes, which stay to be read.
    pub fn start(&mut self) -> Result<&[u8]> {
        self.bytes.fill_buf().map_err(Error::io(&self.name))
    }

    /// The whole text, which keeps a byte order mark.
    pub fn text(mut self, encoding: Option<&'static Encoding>) -> Result<String> {
        let mark = if Encoding::for_bom(self.start()?).is_some() { "\u{feff}" } else { "" };
        let reader = DecodingReader::new(self.bytes, encoding.unwrap_or(UTF_8).new_decoder());
        let mut bytes = Vec::from(mark);
        let fail = |line, problem| Err(Error::input(&self.name, line, problem));
        match reader.take(MAX_DOCUMENT_BYTES as u64 + 1).read_to_end(&mut bytes) {
            Ok(size) if size > MAX_DOCUMENT_BYTES => fail(None, "larger than the limit of 256 MiB"),
            Ok(_) => String::from_utf8(bytes).or_else(|_| fail(None, MALFORMED)),
            Err(error) if MalformedError::wrapped_in(&error).is_some() => {
                fail(Some(bytes.split(|&byte| byte == b'\n').count()), MALFORMED)
            }
            Err(error) => Err(Error::io(&self.name)(error)),
        }
    }

    pub fn lines(self, options: &ReadOptions) -> Lines<'a> {
        let decoder = options.encoding.unwrap_or(UTF_8).new_decoder();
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
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn error(
        &self,
        line: impl Into<Option<usize>>,
        problem: impl Into<crate::Problem>,
    ) -> Error {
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
        let line = self.read().map_err(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => self.error(self.number, error),
            _ if MalformedError::wrapped_in(&error).is_some() => self.error(self.number, MALFORMED),
            _ => Error::io(&self.name)(error),
        });
        line.transpose()
    }
}
