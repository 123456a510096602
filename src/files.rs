//! Writing files so that they are whole or untouched.

use crate::{Error, Result};
use std::fs::{self, File};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::Path;

/// Lets `write` fill a temporary file, which replaces `path` only if all went well. A device or a
/// pipe is written directly.
pub fn write_atomically<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let failed = || Error::io(path.display());
    let fill = |file: &File| {
        let mut output = BufWriter::new(file);
        let value = write(&mut output)?;
        output.flush().map_err(failed()).map(|()| value)
    };
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fill(&File::create(path).map_err(failed())?);
    }
    if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
        return Err(failed()(ErrorKind::PermissionDenied.into()));
    }
    // Through a link, it is the linked file that is replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let folder =
        target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let temporary = tempfile::Builder::new()
        .prefix(".normwerk-")
        .make_in(folder, |path| File::create_new(path));
    let temporary = temporary.map_err(|error| failed()(error.kind().into()))?;
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions()).map_err(failed())?;
    }
    let value = fill(temporary.as_file())?;
    temporary.as_file().sync_all().map_err(failed())?;
    temporary.persist(&target).map_err(|error| failed()(error.error))?;
    Ok(value)
}

/// Replaces `path` with what `write` writes.
pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<()> {
    write_atomically(path, |output| write(output).map_err(Error::io(path.display())))
}

/// Fails now if `path` can't be written after a long job.
pub fn check_writable(path: &Path) -> Result<()> {
    const STOP: String = String::new();
    match write_atomically(path, |_| Err::<(), _>(Error::Unsupported(STOP))) {
        Err(Error::Unsupported(_)) => Ok(()),
        other => other,
    }
}
