//! Zip files: reading entries within a limit, and writing the file again with some changed.

use crate::input::MAX_DOCUMENT_BYTES;
use crate::patch::Patch;
use crate::{Error, Result};
use crate::{Input, Normalized, Piece, Pieces};
use std::cell::RefCell;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::rc::Rc;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// A chat export with its videos may be this large.
const MAX_ARCHIVE_BYTES: u64 = 16 << 30;

pub struct Archive {
    pub name: String,
    /// A temporary copy: a zip file is read from its end, and the input may be a pipe.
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
            Ok((file, size))
        };
        let (reader, size) = copy().map_err(Error::io(&name))?;
        if size > MAX_ARCHIVE_BYTES {
            return Err(Error::input(name, None, "larger than the limit of 16 GiB"));
        }
        let mut zip =
            ZipArchive::new(BufReader::new(reader)).map_err(|cause| damaged(&name, cause))?;
        // An entry that can't be copied must show before the work is done.
        for at in 0..zip.len() {
            zip.by_index_raw(at).map_err(|cause| damaged(&name, cause))?;
        }
        Ok(Self { name, zip })
    }

    pub fn entries(&self) -> Vec<String> {
        self.zip.file_names().flatten().map(String::from).collect()
    }

    /// The entry of this name in any letter case.
    pub fn find(&self, name: &str) -> Option<String> {
        if self.zip.index_for_name(name).is_some() {
            return Some(name.into());
        }
        let mut names = self.zip.file_names().flatten();
        names.find(|found| found.replace('\\', "/").eq_ignore_ascii_case(name)).map(String::from)
    }

    /// Fails if these entries unpack to more than `limit` bytes together.
    pub fn check_size<'e>(
        &mut self,
        entries: impl IntoIterator<Item = &'e str>,
        limit: u64,
    ) -> Result<()> {
        let mut left = limit;
        for entry in entries {
            let size = self.stream(entry)?.into_inner().limit() - 1;
            left = left.checked_sub(size).ok_or_else(|| {
                let problem = format!("unpacks to more than the limit of {} MiB", limit >> 20);
                Error::input(&self.name, None, problem)
            })?;
        }
        Ok(())
    }

    /// An entry's bytes as they are unpacked. It gives at most one more than the size that the
    /// file claims, so that a false claim fails at its checksum or is cut short.
    pub fn stream(&mut self, entry: &str) -> Result<BufReader<io::Take<impl Read + use<'_>>>> {
        let file = self.zip.by_name(entry);
        let file = file.map_err(|cause| damaged(&self.name, format!("{entry}: {cause}")))?;
        let size = file.size();
        Ok(BufReader::with_capacity(1 << 16, file.take(size.saturating_add(1))))
    }

    /// An entry of up to `limit` bytes, in a temporary file.
    pub fn unpack(&mut self, entry: &str, limit: u64) -> Result<BufReader<File>> {
        self.check_size([entry], limit)?;
        let name = self.name.clone();
        let mut file = tempfile::tempfile().map_err(Error::io(&name))?;
        let mut bytes = self.stream(entry)?;
        let copied = io::copy(&mut bytes, &mut file).and_then(|_| file.rewind());
        copied.map_err(|cause| damaged(&name, format!("{entry}: {cause}")))?;
        if bytes.get_ref().limit() == 0 {
            return Err(damaged(&name, format!("{entry} is larger than it claims")));
        }
        Ok(BufReader::with_capacity(1 << 16, file))
    }

    pub fn entry(&mut self, entry: &str) -> Result<Input<'static>> {
        let bytes = self.unpack(entry, MAX_DOCUMENT_BYTES as u64)?;
        Ok(Input::new(format!("{} ({entry})", self.name), bytes))
    }

    /// Makes the pieces of an entry write the whole archive. A last piece does that, after the
    /// others have left their text in a temporary file.
    pub fn repack<'a>(self, entry: String, pieces: Pieces<'a>) -> Result<Pieces<'a>> {
        let patch = Rc::new(RefCell::new(Patch::new(&entry)));
        patch.borrow_mut().replace(0..u64::MAX, "").map_err(Error::io(&self.name))?;
        let last = Rc::clone(&patch);
        let divert = move |piece| {
            let patch = Rc::clone(&patch);
            match piece {
                Piece::Segment(segment, echo) => {
                    let echo = move |result: &Normalized, _: &mut dyn Write| {
                        echo(result, &mut *patch.borrow_mut())
                    };
                    Piece::Segment(segment, Box::new(echo))
                }
                Piece::Verbatim(text) => Piece::Deferred(Box::new(move |_| {
                    patch.borrow_mut().write_all(text.as_bytes())
                })),
                Piece::Deferred(write) => {
                    Piece::Deferred(Box::new(move |_| write(&mut *patch.borrow_mut())))
                }
            }
        };
        let write = Piece::Deferred(Box::new(move |output| self.write(vec![last.take()], output)));
        Ok(Box::new(pieces.map(move |piece| piece.map(&divert)).chain([Ok(write)])))
    }

    /// Writes the archive, by way of a temporary file, as each header needs the sizes.
    pub fn write(mut self, mut patches: Vec<Patch>, output: &mut dyn Write) -> io::Result<()> {
        let mut writer = ZipWriter::new(tempfile::tempfile()?);
        for at in 0..self.zip.len() {
            let file = self.zip.by_index_raw(at)?;
            let name = file.name()?.to_string();
            let Some(found) = patches.iter().position(|patch| patch.entry == name) else {
                writer.raw_copy_file(file)?;
                continue;
            };
            drop(file);
            let (old, patch) = (self.zip.by_index(at)?, patches.swap_remove(found));
            let is_large = old.size() + patch.size >= u64::from(u32::MAX) / 2;
            writer.start_file(name, SimpleFileOptions::default().large_file(is_large))?;
            let mut new = BufWriter::with_capacity(1 << 16, &mut writer);
            patch.apply(&mut BufReader::with_capacity(1 << 16, old), &mut new)?;
            new.into_inner().map_err(io::IntoInnerError::into_error)?;
        }
        let mut file = writer.finish()?;
        file.rewind()?;
        io::copy(&mut file, output).map(drop)
    }
}
