//! Works out the edits of a hypothesis that came without any.

use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use normwerk_formats::EditKind;

use super::rewrite::Change;
use super::tables::List;
use super::terms::Term;
use crate::notam::tokens::Kind;

/// Terms are aligned in windows of this size, which keeps the time linear.
const WINDOW: usize = 512;

/// A text with its terms.
pub(super) type Side<'a> = (&'a str, &'a [Term<'a>]);

/// The changes from `input` to `output`, and the bytes of `input` that are dropped. `reasons` and
/// `references` are ranges of the input's terms: those that may be dropped, and those that were.
pub(super) fn changes(
    (input, ours): Side,
    (output, theirs): Side,
    reasons: &[Range<usize>],
    references: &[Range<usize>],
) -> (Vec<Change>, Vec<Range<usize>>) {
    let mut roles = vec![EditKind::Wording; ours.len()];
    for (ranges, role) in [(reasons, EditKind::Reason), (references, EditKind::Reference)] {
        ranges.iter().for_each(|range| roles[range.clone()].fill(role));
    }
    let kept: Vec<_> = (0..ours.len()).filter(|&at| roles[at] != EditKind::Reference).collect();
    let mut pairs = align(
        &Vec::from_iter(kept.iter().map(|&at| &*ours[at].text)),
        &Vec::from_iter(theirs.iter().map(|term| &*term.text)),
    );
    pairs.iter_mut().for_each(|(a, _)| *a = kept[*a]);

    // Outside a reference, the guard lets numbers and facilities move but never go.
    let moved = |at: usize| {
        let term = &ours[at];
        roles[at] == EditKind::Wording && (term.kind == Kind::Number || term.is(List::Facility))
    };
    let (mut changes, mut dropped) = (Vec::new(), Vec::new());
    let mut replace = |span: Range<usize>, text: &str, kind| {
        if input[span.clone()] != *text {
            changes.push(Change { span, text: text.to_owned(), kind });
        }
    };
    let (mut next, mut done) = ((0, 0), (0, 0));
    for (a, b) in pairs.into_iter().chain([(ours.len(), theirs.len())]) {
        let from = ours.get(a).map_or(input.len()..input.len(), |term| term.span.clone());
        let to = theirs.get(b).map_or(output.len()..output.len(), |term| term.span.clone());
        // The words of a short form share their span, so a span may have been covered already.
        let (from_start, to_start) = (from.start.max(done.0), to.start.max(done.1));
        let lost: Vec<_> = (next.0..a).filter(|&at| ours[at].kind != Kind::Mark).collect();
        let added = theirs[next.1..b].iter().any(|term| term.kind != Kind::Mark);
        let kind = match lost.first() {
            _ if added || lost.iter().any(|&at| roles[at] == EditKind::Wording) => {
                EditKind::Wording
            }
            Some(&first) => roles[first],
            None if a == ours.len() && &output[done.1..] == "." => EditKind::Period,
            None => EditKind::Punctuation,
        };
        replace(done.0..from_start, &output[done.1..to_start], kind);
        replace(from_start..from.end, &output[to_start..to.end], EditKind::Abbreviation);
        for run in lost.chunk_by(|&x, &y| roles[x] == roles[y] && moved(x) == moved(y)) {
            let end = ours[run[run.len() - 1]].span.end;
            let covered = dropped.last().map_or(0, |span: &Range<usize>| span.end);
            let start = ours[run[0]].span.start.max(covered);
            if start < end && !moved(run[0]) {
                dropped.push(start..end);
            }
        }
        (next, done) = ((a + 1, b + 1), (from.end, to.end));
    }
    (changes, dropped)
}

/// The indices of equal words, ascending on both sides.
pub(super) fn align(ours: &[&str], theirs: &[&str]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let (mut a, mut b) = (0, 0);
    while a < ours.len() && b < theirs.len() {
        let (a_end, b_end) = (ours.len().min(a + WINDOW), theirs.len().min(b + WINDOW));
        let mut resume = (a_end, b_end);
        for op in capture_diff_slices(Algorithm::Myers, &ours[a..a_end], &theirs[b..b_end]) {
            if let DiffOp::Equal { old_index, new_index, len } = op {
                pairs.extend((a + old_index..).zip(b + new_index..).take(len));
                if old_index + new_index + len >= WINDOW / 2 {
                    resume = (a + old_index + len, b + new_index + len);
                }
            }
        }
        (a, b) = resume;
    }
    pairs
}
