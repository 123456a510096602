//! The edits that shorten a text.

use std::ops::Range;

use super::rewrite::{Change, EditKind};
use super::tables::List;
use super::terms::{Term, starts_sentence};
use super::tokens::{Gap, Kind};

/// The most terms of equipment on either side of a runway.
const MOST_EQUIPMENT: usize = 8;

/// Abbreviates, reorders, drops the `reasons` (ranges of `terms`) and adds the final period.
pub(super) fn changes(text: &str, terms: &[Term], reasons: &[Range<usize>]) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut reasons = reasons.iter().peekable();
    let mut last_kept = None;
    let mut fresh = true;
    let mut at = 0;
    while at < terms.len() {
        fresh |= starts_sentence(terms, at);
        if let Some(reason) = reasons.next_if(|reason| reason.start == at) {
            let span = if fresh {
                terms[at].span.start..terms[reason.end].span.start
            } else {
                terms[at - 1].span.end..terms[reason.end - 1].span.end
            };
            changes.push(Change { span, text: String::new(), kind: EditKind::Reason });
            at = reason.end;
            continue;
        }
        let term = &terms[at];
        at += 1;
        if fresh && let Some((length, change)) = reorder(text, &terms[at - 1..]) {
            changes.push(change);
            at += length - 1;
        } else if let Some(short) = term.replacement
            && text[term.span.clone()] != *short
        {
            let span = term.span.clone();
            changes.push(Change { span, text: short.into(), kind: EditKind::Abbreviation });
        }
        last_kept = Some(&terms[at - 1]);
        fresh = false;
    }
    if last_kept.is_some_and(takes_period)
        && let Some(last) = terms.last()
    {
        let span = last.span.end..last.span.end;
        changes.push(Change { span, text: ".".into(), kind: EditKind::Period });
    }
    changes
}

/// A period would become part of an address, and is not needed after other punctuation.
fn takes_period(last: &Term) -> bool {
    let closes = matches!(&*last.text, ")" | "'" | "\"") && last.gap == Gap::None;
    !last.verbatim && (last.kind != Kind::Mark || closes)
}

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
