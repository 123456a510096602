//! Writes the short form or the standard phrase that the tables have.

use super::rule::{Place, Rule};
use crate::notam::rules::rewrite::Change;
use normwerk_formats::EditKind;

pub struct Abbreviation;

impl Rule for Abbreviation {
    fn apply(&self, place: &Place) -> Option<(usize, Change)> {
        let term = place.terms.get(place.at)?;
        let short = term.replacement.filter(|&short| place.text[term.span.clone()] != *short)?;
        let span = term.span.clone();
        Some((1, Change { span, text: short.into(), kind: EditKind::Abbreviation }))
    }
}
