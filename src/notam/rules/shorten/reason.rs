//! Drops a reason: `CLSD DUE WIP` becomes `CLSD`.

use super::rule::{Place, Rule};
use crate::notam::rules::rewrite::Change;
use normwerk_formats::EditKind;

pub struct Reason;

impl Rule for Reason {
    fn apply(&self, place: &Place) -> Option<(usize, Change)> {
        let &Place { terms, reasons, at, .. } = place;
        let end = reasons[reasons.binary_search_by_key(&at, |reason| reason.start).ok()?].end;
        let span = match place.opens_sentence {
            true => terms[at].span.start..terms[end].span.start,
            false => terms[at - 1].span.end..terms[end - 1].span.end,
        };
        Some((end - at, Change { span, text: String::new(), kind: EditKind::Reason }))
    }
}
