//! Choosing segments by their metadata. Tables choose their rows themselves.

use crate::columns::{Column, Condition};
use crate::spelling::fold;
use crate::{Error, Normalized, Piece, Pieces, ReadOptions, Segment};
use std::collections::BTreeSet;

/// For each name in the conditions, it needs one of the values.
fn meets(segment: &Segment, conditions: &[Condition]) -> bool {
    let name = |condition: &Condition| match &condition.0 {
        Column::Name(name) => fold(name),
        Column::Index(index) => (index + 1).to_string(),
    };
    let has =
        |wanted: &Condition| segment.get(&name(wanted)).is_some_and(|it| fold(it) == wanted.1);
    conditions.iter().all(|one| conditions.iter().any(|it| name(it) == name(one) && has(it)))
}

/// The other segments are written back with the forms that they have. It is an error if none is left.
pub fn select<'a>(mut pieces: Pieces<'a>, name: String, options: &ReadOptions) -> Pieces<'a> {
    // The names that were seen, until a segment is chosen.
    let mut names = (!options.is_one_of_several).then(BTreeSet::new);
    let conditions = options.table.only.clone();
    Box::new(std::iter::from_fn(move || {
        Some(match pieces.next() {
            Some(Ok(Piece::Segment(segment, echo))) if !meets(&segment, &conditions) => {
                if let Some(names) = names.as_mut().filter(|names| names.len() < 20) {
                    names.extend(segment.metadata.iter().map(|entry| entry.0.clone()));
                }
                Ok(Piece::Deferred(Box::new(move |output| {
                    echo(&Normalized::skipped(&segment), output)
                })))
            }
            Some(piece) => {
                names.take_if(|_| matches!(piece, Ok(Piece::Segment(..)) | Err(_)));
                piece
            }
            None => {
                let names = Vec::from_iter(names.take()?);
                let has = if names.is_empty() { "none".into() } else { names.join(", ") };
                let problem =
                    format!("no segment has the values that were asked for (its metadata: {has})");
                Err(Error::input(&name, None, problem))
            }
        })
    }))
}
