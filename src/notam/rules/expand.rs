//! The edits that spell abbreviations out.

use normwerk_formats::EditKind;

use super::rewrite::Change;
use super::tables::{List, Tables};
use super::terms::Term;
use crate::notam::tokens::{Gap, Kind};

/// Replaces each short form by the first long form that fits its context.
pub(super) fn changes(tables: &Tables, text: &str, terms: &[Term]) -> Vec<Change> {
    let mut changes = Vec::new();
    for (at, term) in terms.iter().enumerate() {
        // Only capitals are abbreviations: `sat` and `Mar` are words.
        let abbreviated = term.is_short && text[term.span.clone()] == term.text;
        if !abbreviated || term.verbatim || is_name(terms, at) {
            continue;
        }
        let (before, after) = (terms[..at].last(), terms.get(at + 1));
        let [left, right] = [before, after].map(|term| term.map_or("", Term::as_neighbour));
        let rows = tables.word(&term.text).into_iter().flat_map(|word| &word.short_in);
        let mut fitting = rows.map(|&row| &tables.rows[row]).filter(|row| row.fits(left, right));
        if let Some(long) = fitting.find_map(|row| row.long.as_deref()) {
            let space = |number: Option<&Term>, gap| match number {
                Some(number) if number.kind == Kind::Number && gap == Gap::None => " ",
                _ => "",
            };
            let gap_after = after.map_or(Gap::Space, |after| after.gap);
            let text = [space(before, term.gap), long, space(after, gap_after)].concat();
            changes.push(Change { span: term.span.clone(), text, kind: EditKind::Expansion });
        }
    }
    changes
}

/// Whether a designator or a beacon's identifier only looks like a short form: `TWY AP`.
fn is_name(terms: &[Term], at: usize) -> bool {
    let term = &terms[at];
    let names_before = match &terms[..at] {
        [.., before] if before.is(List::Beacon) => {
            term.text.len() <= 3 && !term.is(List::Status) && !term.is(List::Label)
        }
        [.., before] if before.is(List::Label) => {
            term.text.len() <= 2 && !terms.get(at + 1).is_some_and(|next| next.is(List::Facility))
        }
        _ => false,
    };
    // The same in a list of designators: `TWY A, AP`.
    let listed = matches!(&terms[..at], [.., name, link]
        if term.text.len() == 2 && name.text.len() <= 2 && name.kind == Kind::Word
            && !name.is(List::Unit) && matches!(&*link.text, "," | "/" | "AND"));
    names_before || listed
}
