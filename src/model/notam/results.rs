//! From segments to item Es, and from their rewrites to results.

use crate::notam::{Dropped, Edit, EditKind, Flag, Rewrite, opens_message, parse_briefing};
use crate::text::{Category, Normalized, NormalizedUnit, Segment};
use serde::Serialize;
use std::ops::Range;

/// All that was done to a text. Offsets count its code points.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Account {
    pub edits: Vec<Edit>,
    pub dropped: Vec<Dropped>,
    /// Why the guard refused a result.
    pub refused: Vec<String>,
    /// The probability that a network gave the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f32>,
}

/// Where a segment has its item Es.
struct Items {
    spans: Vec<Range<usize>>,
    /// The file gave them as units, so each must stay one unit.
    given: bool,
    has_unparsed: bool,
}

impl Items {
    fn of(Segment { text, units, gold, .. }: &Segment) -> Self {
        // Beside a form for the whole text, units are the edits of an earlier run.
        if let (Some(units), None) = (units, gold) {
            let spans = units.iter().map(|unit| unit.span.clone()).collect();
            return Self { spans, given: true, has_unparsed: false };
        }
        let found: Vec<_> = match opens_message(text) {
            true => parse_briefing(text).into_iter().map(|m| Some(m.parsed.ok()?.item_e)).collect(),
            false => vec![Some(0..text.len())],
        };
        let has_unparsed = found.contains(&None);
        Self { spans: found.into_iter().flatten().collect(), given: false, has_unparsed }
    }
}

/// Rewrites the item Es of all segments in one batch.
pub fn of(segments: &[Segment], rewrite: impl Fn(&[&str]) -> Vec<Rewrite>) -> Vec<Normalized> {
    let all: Vec<_> = segments.iter().map(|segment| (&segment.text, Items::of(segment))).collect();
    let texts =
        all.iter().flat_map(|(text, items)| items.spans.iter().map(|span| &text[span.clone()]));
    let mut rewrites = rewrite(&texts.collect::<Vec<_>>()).into_iter();
    all.into_iter().map(|(text, items)| assemble(text, items, &mut rewrites)).collect()
}

fn unit(source: &str, normalized: &str, start: usize, known: bool) -> NormalizedUnit {
    NormalizedUnit {
        source: source.into(),
        normalized: normalized.into(),
        start,
        end: start + source.chars().count(),
        confidence: 1.0,
        category: if known { Category::Unique } else { Category::New },
        alternatives: Vec::new(),
    }
}

fn assemble(text: &str, items: Items, rewrites: &mut impl Iterator<Item = Rewrite>) -> Normalized {
    let (mut normalized, mut units, mut account) = (String::new(), Vec::new(), Account::default());
    let mut flags = Vec::from_iter(items.has_unparsed.then(|| "not_parsed".to_string()));
    let (mut copied, mut counted, mut offset) = (0, 0, 0);
    for (span, rewrite) in items.spans.into_iter().zip(rewrites) {
        normalized.extend([&text[copied..span.start], &rewrite.text]);
        offset += text[counted..span.start].chars().count();
        (counted, copied) = (span.start, span.end);
        let first = units.len();
        if items.given {
            units.push(unit(&text[span], &rewrite.text, offset, rewrite.flags.is_empty()));
        }
        for edit in rewrite.edits {
            let edit = Edit { start: offset + edit.start, end: offset + edit.end, ..edit };
            if !items.given {
                units.push(unit(&edit.from, &edit.to, edit.start, edit.kind != EditKind::Wording));
            }
            account.edits.push(edit);
        }
        if let Some(confidence) = rewrite.confidence {
            units[first..].iter_mut().for_each(|unit| unit.confidence = confidence);
            account.confidence = Some(confidence * account.confidence.unwrap_or(1.0));
        }
        account.dropped.extend(rewrite.dropped.into_iter().map(|dropped| Dropped {
            start: offset + dropped.start,
            end: offset + dropped.end,
            ..dropped
        }));
        for flag in rewrite.flags {
            if let Flag::Review { violation: Some(violation) } = &flag {
                account.refused.push(violation.to_string());
            }
            if !flags.iter().any(|name| name == flag.name()) {
                flags.push(flag.name().into());
            }
        }
    }
    normalized.push_str(&text[copied..]);
    Normalized { text: text.into(), normalized, units, flags, account: Some(Box::new(account)) }
}
