//! Zip files: reading an entry within a limit, and writing the file again with that entry changed.

use crate::Normalized;
use crate::input::MAX_DOCUMENT_BYTES;
use crate::{Echo, Input, Piece, Pieces};
use crate::{Error, Result};
use std::cell::RefCell;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Write};
use std::rc::Rc;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// A chat export with its videos may be this large.
const MAX_ARCHIVE_BYTES: u64 = 16 << 30;

pub struct Archive {
    pub name: String,
    /// A temporary copy: a zip file is read from its end, and the input may be a pipe.
    file: File,
    zip: ZipArchive<BufReader<File>>,
}

fn damaged(name: &str, cause: impl Display) -> Error {
    Error::input(name, None, format!("not a readable zip file: {cause}"))
}

pub fn is_archive(input: &mut Input) -> Result<bool> {
    Ok(input.start()?.starts_with(b"PK\x03\x04"))
}

impl Archive {
    pub fn open(Input { name, bytes }: Input) -> Result<Self> {
        let copy = || {
            let mut file = tempfile::tempfile()?;
            let size = io::copy(&mut bytes.take(MAX_ARCHIVE_BYTES + 1), &mut file)?;
            Ok((file.try_clone()?, file, size))
        };
        let (file, reader, size) = copy().map_err(Error::io(&name))?;
        if size > MAX_ARCHIVE_BYTES {
            return Err(Error::input(name, None, "larger than the limit of 16 GiB"));
        }
        let zip = ZipArchive::new(BufReader::new(reader)).map_err(|cause| damaged(&name, cause))?;
        Ok(Self { name, file, zip })
    }

    /// The zip file itself, for another reader.
    pub fn bytes(&self) -> Result<BufReader<File>> {
        self.file.try_clone().map(BufReader::new).map_err(Error::io(&self.name))
    }

    pub fn entries(&self) -> Vec<String> {
        self.zip.file_names().flatten().map(String::from).collect()
    }

    /// Unpacks an entry, unless it has more than `limit` bytes, whatever size the file claims.
    fn unpack(&mut self, entry: &str, limit: u64, output: &mut dyn Write) -> Result<u64> {
        let failed = |cause: &dyn Display| damaged(&self.name, format!("{entry}: {cause}"));
        let file = self.zip.by_name(entry).map_err(|cause| failed(&cause))?;
        let size = match file.size() {
            size if size > limit => size,
            _ => io::copy(&mut file.take(limit + 1), output).map_err(|cause| failed(&cause))?,
        };
        match size > limit {
            true => {
                Err(Error::input(&self.name, None, "unpacks to more than the limit of 256 MiB"))
            }
            false => Ok(size),
        }
    }

    /// Fails if these entries are too large together.
    pub fn check_size(&mut self, entries: &[String]) -> Result<()> {
        let mut left = MAX_DOCUMENT_BYTES as u64;
        for entry in entries {
            left -= self.unpack(entry, left, &mut io::sink())?;
        }
        Ok(())
    }

    pub fn entry(&mut self, entry: &str) -> Result<Input<'static>> {
        let mut bytes = Vec::new();
        self.unpack(entry, MAX_DOCUMENT_BYTES as u64, &mut bytes)?;
        Ok(Input::new(format!("{} ({entry})", self.name), Cursor::new(bytes)))
    }

    /// Makes the pieces of an entry write the whole archive. The last segment does that, after the
    /// others have left their text with it.
    pub fn repack(self, entry: String, pieces: Pieces) -> Result<Pieces<'static>> {
        let (mut segments, mut kept) = (Vec::new(), String::new());
        for piece in pieces {
            match piece? {
                Piece::Verbatim(text) => kept += &text,
                Piece::Deferred(_) => unreachable!("an entry is text"),
                Piece::Segment(segment, echo) => {
                    segments.push((std::mem::take(&mut kept), segment, echo));
                }
            }
        }
        if segments.is_empty() {
            return Err(Error::input(self.name, None, "it holds no text to normalize"));
        }
        let (content, last) = (Rc::new(RefCell::new(Vec::new())), segments.len() - 1);
        let mut ending = Some((self, entry, kept));
        let pieces = segments.into_iter().enumerate().map(move |(at, (before, segment, echo))| {
            let (content, ending) = (Rc::clone(&content), ending.take_if(|_| at == last));
            let echo: Echo = Box::new(move |result: &Normalized, output: &mut dyn Write| {
                let content = &mut *content.borrow_mut();
                content.write_all(before.as_bytes())?;
                echo(result, content)?;
                let Some((archive, entry, after)) = ending else { return Ok(()) };
                content.write_all(after.as_bytes())?;
                archive.write(&entry, content, output)
            });
            Ok(Piece::Segment(segment, echo))
        });
        Ok(Box::new(pieces))
    }

    fn write(mut self, entry: &str, content: &[u8], output: &mut dyn Write) -> io::Result<()> {
        pack(output, |writer| {
            for at in 0..self.zip.len() {
                match self.zip.by_index_raw(at)? {
                    file if file.name()? == entry => add(writer, entry, content)?,
                    file => writer.raw_copy_file(file)?,
                }
            }
            Ok(())
        })
    }
}

/// Writes a zip file. It is built in a temporary file, as each header needs the sizes.
pub fn pack(
    output: &mut dyn Write,
    fill: impl FnOnce(&mut ZipWriter<File>) -> io::Result<()>,
) -> io::Result<()> {
    let mut writer = ZipWriter::new(tempfile::tempfile()?);
    fill(&mut writer)?;
    let mut file = writer.finish()?;
    io::Seek::rewind(&mut file)?;
    io::copy(&mut file, output).map(drop)
}

pub fn add(writer: &mut ZipWriter<File>, entry: &str, content: &[u8]) -> io::Result<()> {
    writer.start_file(entry, SimpleFileOptions::default())?;
    writer.write_all(content)
}
