//! Puts a runway before its equipment.

use super::rule::{Place, Rule};
use crate::notam::rules::rewrite::Change;
use crate::notam::rules::tables::List;
use crate::notam::rules::terms::Term;
use crate::notam::tokens::{Gap, Kind};
use normwerk_formats::EditKind;

pub struct RunwayFirst;

impl Rule for RunwayFirst {
    fn apply(&self, place: &Place) -> Option<(usize, Change)> {
        place.opens_sentence.then(|| reorder(place.text, &place.terms[place.at..]))?
    }
}

/// The most terms of equipment on either side of a runway.
const MOST_EQUIPMENT: usize = 8;

/// Turns `ILS RWY 28L` into `RWY 28L ILS` where only equipment and a status follow. Returns the
/// number of terms that the change covers.
fn reorder(text: &str, terms: &[Term]) -> Option<(usize, Change)> {
    let equipment_end = |start: usize| {
        let is_equipment = |term: &&Term| term.is(List::OrderEquipment) || term.text == "/";
        start + terms[start..].iter().take(MOST_EQUIPMENT).take_while(is_equipment).count()
    };
    let equipment = equipment_end(0);
    let leader = equipment + usize::from(terms.get(equipment)?.is(List::OrderLink));
    if equipment == 0 || !terms.get(leader)?.is(List::OrderLeader) {
        return None;
    }
    let is_number = |at: usize| terms.get(at).is_some_and(|term| term.kind == Kind::Number);
    let both_ends = is_number(leader + 3) && terms[leader + 2].text == "/";
    let end = leader + if both_ends { 4 } else { 2 };
    if !is_number(leader + 1) {
        return None;
    }
    let status = equipment_end(end);
    let movable = terms.get(status).is_some_and(|t| t.is(List::Outage) || t.is(List::Negation))
        && terms[1..=status].iter().all(|term| term.gap < Gap::Line && !term.verbatim)
        && [0, equipment - 1, end].iter().all(|&at| terms[at].kind == Kind::Word);
    movable.then(|| {
        let moved = [&terms[leader..end], &terms[..equipment]].map(|part| write(text, part));
        let span = terms[0].span.start..terms[end - 1].span.end;
        (end, Change { span, text: moved.join(" "), kind: EditKind::Order })
    })
}

/// Terms of one line, abbreviated.
fn write(text: &str, terms: &[Term]) -> String {
    let mut written = String::new();
    for term in terms {
        if !written.is_empty() && term.gap != Gap::None {
            written.push(' ');
        }
        written.push_str(term.replacement.unwrap_or(&text[term.span.clone()]));
    }
    written
}
