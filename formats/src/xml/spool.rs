//! A text that is read at any place, and takes little memory however long it is.

use memmap2::Mmap;
use std::cell::Cell;
use std::io::{self, Write};
use std::ops::Deref;
use tempfile::{SpooledData, SpooledTempFile};

/// About so much of the text is in memory at a time.
const WINDOW: usize = 8 << 20;

pub struct SpoolWriter(SpooledTempFile);

impl SpoolWriter {
    pub fn new() -> Self {
        Self(SpooledTempFile::new(WINDOW))
    }

    pub fn push(&mut self, text: &str) -> io::Result<()> {
        self.0.write_all(text.as_bytes())
    }

    pub fn finish(self) -> io::Result<Spool> {
        Ok(Spool(match self.0.into_inner() {
            SpooledData::InMemory(bytes) => Bytes::Held(bytes.into_inner()),
            // SAFETY: the temporary file is this process's own, and is not written again.
            SpooledData::OnDisk(file) => Bytes::Mapped(unsafe { Mmap::map(&file)? }, Cell::new(0)),
        }))
    }
}

pub struct Spool(Bytes);

enum Bytes {
    Held(Vec<u8>),
    /// With the number of bytes that were read since its pages were last given back.
    Mapped(Mmap, Cell<usize>),
}

impl Spool {
    /// Hears how much was read, and now and then gives the pages of the file back to the system.
    pub fn count_read(&self, bytes: usize) {
        let Bytes::Mapped(_map, read) = &self.0 else { return };
        read.set(read.get() + bytes);
        if read.get() > WINDOW {
            read.set(0);
            // SAFETY: the map is shared and read-only, so a page that is read again is the same.
            #[cfg(unix)]
            drop(unsafe { _map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) });
        }
    }
}

impl Deref for Spool {
    type Target = str;

    fn deref(&self) -> &str {
        let bytes = match &self.0 {
            Bytes::Held(bytes) => &bytes[..],
            Bytes::Mapped(map, _) => map,
        };
        // SAFETY: only strings were written. A failed `push` ends the reading before `finish`.
        unsafe { str::from_utf8_unchecked(bytes) }
    }
}
