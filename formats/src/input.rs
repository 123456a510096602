//! From bytes to lines.

use crate::{Error, Problem, ReadOptions, Result};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_rw::{DecodingReader, MalformedError};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, IsTerminal, Read};
use std::path::Path;

pub const MAX_LINE_BYTES: usize = 4 << 20;
/// For the formats that are read whole before their first segment.
pub const MAX_DOCUMENT_BYTES: usize = 256 << 20;
const STANDARD_INPUT: &str = "standard input";

fn malformed() -> Problem {
    Problem::new("not valid UTF-8 (or the encoding given)").remedy_with(
        "name the file's encoding, as in",
        "encoding",
        "windows-1252",
    )
}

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
            return Ok(Self::new(STANDARD_INPUT, io::stdin().lock()));
        }
        Ok(Self::new(
            path.display(),
            BufReader::new(File::open(path).map_err(Error::io(path.display()))?),
        ))
    }

    /// The first bytes, which stay to be read. They suffice to show a byte order mark or a zip file.
    pub fn start(&mut self) -> Result<&[u8]> {
        self.peek(4)
    }

    /// At least `count` bytes, or all if there are fewer. They stay to be read. A terminal gives
    /// only its first line.
    pub(crate) fn peek(&mut self, count: usize) -> Result<&[u8]> {
        let ready = self.bytes.fill_buf().map_err(Error::io(&self.name))?.len();
        let is_typed = self.name == STANDARD_INPUT && io::stdin().is_terminal();
        if ready == 0 {
            // A terminal tells its end only once.
            self.bytes = Box::new(io::empty());
        } else if ready < count && !is_typed {
            let mut start = Vec::new();
            let mut first = self.bytes.by_ref().take(count as u64);
            first.read_to_end(&mut start).map_err(Error::io(&self.name))?;
            let rest = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
            self.bytes = Box::new(Cursor::new(start).chain(rest));
        }
        self.bytes.fill_buf().map_err(Error::io(&self.name))
    }

    /// The whole text, which keeps a byte order mark.
    pub fn text(self, encoding: Option<&'static Encoding>) -> Result<String> {
        let mut text = String::new();
        self.decode(encoding, |part| {
            text += part;
            Ok(())
        })?;
        Ok(text)
    }

    /// Hands that text to `take`, a megabyte at a time.
    pub(crate) fn decode(
        mut self,
        encoding: Option<&'static Encoding>,
        mut take: impl FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        const PART: usize = 1 << 20;
        let mark = if Encoding::for_bom(self.start()?).is_some() { "\u{feff}" } else { "" };
        let mut reader = DecodingReader::new(self.bytes, encoding.unwrap_or(UTF_8).new_decoder());
        let (mut bytes, mut size, mut line) = (Vec::from(mark), 0, 1);
        loop {
            let read = reader.by_ref().take(PART as u64).read_to_end(&mut bytes);
            // A character that is cut in two waits for the next part.
            let part = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            line += part.bytes().filter(|&byte| byte == b'\n').count();
            let read = read.map_err(|error| match MalformedError::wrapped_in(&error) {
                Some(_) => Error::input(&self.name, line, malformed()),
                None => Error::io(&self.name)(error),
            })?;
            size += read;
            if size > MAX_DOCUMENT_BYTES {
                return Err(Error::input(&self.name, None, "larger than the limit of 256 MiB"));
            }
            take(part)?;
            bytes.drain(..part.len());
            if read < PART {
                return Ok(());
            }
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

    pub fn error(&self, line: impl Into<Option<usize>>, problem: impl Into<Problem>) -> Error {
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
            _ if MalformedError::wrapped_in(&error).is_some() => {
                self.error(self.number, malformed())
            }
            _ => Error::io(&self.name)(error),
        });
        line.transpose()
    }
}
