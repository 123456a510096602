//! Changes to an entry of a zip file, which are applied when the file is written.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::ops::Range;

/// The changes wait in a temporary file, each as its span, its length and its bytes.
#[derive(Default)]
pub struct Patch {
    pub entry: String,
    log: Option<BufWriter<File>>,
    /// The bytes that are added.
    pub size: u64,
    /// The changes that are known ahead of their turn, by their start and end.
    planned: BTreeMap<(u64, u64), String>,
}

impl Patch {
    pub fn new(entry: &str) -> Self {
        Self { entry: entry.into(), ..Self::default() }
    }

    /// Adds a few changes in any order.
    pub fn plan(&mut self, changes: impl IntoIterator<Item = (Range<u64>, String)>) {
        self.planned.extend(changes.into_iter().map(|(span, new)| ((span.start, span.end), new)));
    }

    /// Adds a change that comes after those that were added in this way.
    pub fn replace(&mut self, span: Range<u64>, new: impl AsRef<[u8]>) -> io::Result<()> {
        while let Some(first) =
            self.planned.first_entry().filter(|first| first.key().0 < span.start)
        {
            let ((start, end), planned) = first.remove_entry();
            self.log(start..end, planned.as_bytes())?;
        }
        self.log(span, new.as_ref())
    }

    fn log(&mut self, span: Range<u64>, new: &[u8]) -> io::Result<()> {
        let log = match &mut self.log {
            Some(log) => log,
            none => none.insert(BufWriter::new(tempfile::tempfile()?)),
        };
        self.size += new.len() as u64;
        log.write_all(
            [span.start, span.end, new.len() as u64].map(u64::to_le_bytes).as_flattened(),
        )?;
        log.write_all(new)
    }

    pub fn apply(mut self, old: &mut impl BufRead, new: &mut impl Write) -> io::Result<()> {
        // This last change brings in the planned ones and the rest of the entry.
        self.replace(u64::MAX..u64::MAX, "")?;
        let mut log = self.log.expect("a change").into_inner()?;
        log.rewind()?;
        let (mut log, mut done) = (BufReader::new(log), 0);
        while !log.fill_buf()?.is_empty() {
            let mut numbers = [[0; 8]; 3];
            log.read_exact(numbers.as_flattened_mut())?;
            let [start, end, length] = numbers.map(u64::from_le_bytes);
            pass(old, start.saturating_sub(done), new)?;
            pass(old, end - start, &mut io::sink())?;
            pass(&mut log, length, new)?;
            done = end;
        }
        Ok(())
    }
}

/// Adds to the end of the entry.
impl Write for Patch {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.replace(u64::MAX..u64::MAX, bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Copies up to `count` bytes. `io::copy` would flush a buffered writer each time.
fn pass(from: &mut impl BufRead, mut count: u64, to: &mut impl Write) -> io::Result<()> {
    while count > 0 && !from.fill_buf()?.is_empty() {
        let bytes = from.fill_buf()?;
        let length = count.min(bytes.len() as u64) as usize;
        to.write_all(&bytes[..length])?;
        from.consume(length);
        count -= length as u64;
    }
    Ok(())
}
