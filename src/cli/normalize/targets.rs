//! Which inputs go to which outputs.

use crate::formats::{Format, ReadOptions};
use crate::{Error, Result};
use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// An output with its inputs.
pub struct Target<'a> {
    /// None is standard output.
    pub path: Option<PathBuf>,
    pub files: &'a [PathBuf],
    /// The format, if it is a new table and not an input with a column added.
    pub plain: Option<Format>,
}

impl<'a> Target<'a> {
    pub fn plan(
        files: &'a [PathBuf],
        output: Option<&Path>,
        to: Option<Format>,
        reading: &ReadOptions,
    ) -> Result<Vec<Self>> {
        let is_folder = |path: &&Path| {
            path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
        };
        let Some(folder) = output.filter(is_folder) else {
            return Ok(vec![Self::new(output.map(PathBuf::from), files, to, reading)?]);
        };
        let (mut targets, mut taken) = (Vec::new(), HashMap::new());
        for file in files {
            let name = file.file_name().filter(|name| *name != "-");
            let unnamed = || Error::input(file.display(), None, "it has no name for the folder");
            let mut path = folder.join(name.ok_or_else(unnamed)?);
            let other = to.filter(|&to| to != reading.format_of(file));
            if let Some(extension) = other.and_then(Format::plain_extension) {
                path.set_extension(extension);
            }
            if let Some(first) = taken.insert(path.clone(), file) {
                let (first, second) = (first.display(), file.display());
                let problem = format!("both {first} and {second} would be written here");
                return Err(Error::input(path.display(), None, problem));
            }
            targets.push(Self::new(Some(path), std::slice::from_ref(file), to, reading)?);
        }
        std::fs::create_dir_all(folder).map_err(Error::io(folder.display()))?;
        Ok(targets)
    }

    fn new(
        path: Option<PathBuf>,
        files: &'a [PathBuf],
        to: Option<Format>,
        reading: &ReadOptions,
    ) -> Result<Self> {
        let first = reading.format_of(&files[0]);
        let plain = to.filter(|&to| to.is_table() && (files.len() > 1 || to != first));
        let target = Self { path, files, plain };
        for file in files {
            let (from, fail) =
                (reading.format_of(file), |problem| Error::input(file.display(), None, problem));
            let format = to.unwrap_or(from);
            if format != from && format.plain_extension().is_none() {
                return Err(fail(format!(
                    "--to {format} only adds to {format} input, and this is read as {from}; \
                     name its format with --from, or choose text, pairs, jsonl, csv or xlsx"
                )));
            }
            let stands_alone = format.is_table() || format == Format::Tei || target.is_zip();
            if files.len() > 1 && plain.is_none() && stands_alone {
                return Err(fail(format!(
                    "{format} files can't be joined; name a folder with -o, such as -o out/"
                )));
            }
        }
        let format = to.unwrap_or(first);
        match &target.path {
            None if format == Format::Xlsx && io::stdout().is_terminal() => {
                return Err(Error::Unsupported("a workbook needs a file; name it with -o".into()));
            }
            Some(path) if reading.format.is_none() || path.file_name() != files[0].file_name() => {
                if let Some(named) =
                    Format::of(path).filter(|named| named.is_table() && *named != format)
                {
                    let path = path.display();
                    crate::cli::tell(format_args!(
                        "warning: {path} gets {format}; for {named}, say --to {named}"
                    ));
                }
            }
            _ => {}
        }
        Ok(target)
    }

    pub fn is_zip(&self) -> bool {
        self.path.as_deref().and_then(Format::of) == Some(Format::Whatsapp)
    }
}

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

    pub fn close(&mut self, format: Format) -> io::Result<()> {
        let needed: usize = if matches!(format, Format::Pairs | Format::Conllu) { 2 } else { 1 };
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
