//! Two files with a segment a line: the sources, and their normalizations.

use crate::Segment;
use crate::{Error, Result};
use crate::{Input, ReadOptions};
use std::path::{Path, PathBuf};

/// `x.tgt`, if `path` is `x.src`.
pub fn partner(path: &Path) -> Option<PathBuf> {
    (path.extension()? == "src").then(|| path.with_extension("tgt"))
}

/// The segments, each with a gold text and no units.
pub fn read(sources: &Path, targets: &Path, options: &ReadOptions) -> Result<Vec<Segment>> {
    let lines = |path| {
        let mut lines = Input::open(path)?.lines(options).collect::<Result<Vec<_>>>()?;
        let filled = lines.iter().rposition(|line| !line.text.trim().is_empty());
        lines.truncate(filled.map_or(0, |last| last + 1));
        Ok::<_, Error>(lines)
    };
    let (left, right) = (lines(sources)?, lines(targets)?);
    if left.len() != right.len() {
        let (own, other) = (left.len(), right.len());
        let problem = format!("it has {own} lines, and {} has {other}", targets.display());
        return Err(Error::input(sources.display(), None, problem));
    }
    let (mut segments, mut unlabelled) = (Vec::new(), 0);
    for (source, target) in left.into_iter().zip(right) {
        match (source.text.trim().is_empty(), target.text.trim().is_empty()) {
            (true, true) => {}
            (true, false) => {
                let problem = format!("empty, where {} has text", targets.display());
                return Err(Error::input(sources.display(), source.number, problem));
            }
            (false, true) => unlabelled += 1,
            (false, false) => segments.push(Segment {
                gold: Some(target.text),
                ..Segment::raw(source.text, source.number)
            }),
        }
    }
    options.warn_unlabelled(sources.display(), unlabelled, "lines");
    Ok(segments)
}
