//! From segments to item Es, and from their rewrites to results.

use super::rules::{Flag, Rewrite};
use crate::text::{Alternative, Category, Normalized, Outcome, Segment};
use normwerk_formats::notam::{opens_message, parse_briefing};
use normwerk_formats::{Account, Dropped, Edit};
use std::ops::Range;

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

fn assemble(text: &str, items: Items, rewrites: &mut impl Iterator<Item = Rewrite>) -> Normalized {
    let (mut normalized, mut units, mut account) = (String::new(), Vec::new(), Account::default());
    let mut flags = Vec::from_iter(items.has_unparsed.then(|| "not_parsed".to_string()));
    let (mut copied, mut counted, mut offset) = (0, 0, 0);
    for (span, rewrite) in items.spans.into_iter().zip(rewrites) {
        normalized.extend([&text[copied..span.start], &rewrite.text]);
        offset += text[counted..span.start].chars().count();
        (counted, copied) = (span.start, span.end);
        let mut unit = |span, form: &str, known| {
            let category = if known { Category::Unique } else { Category::New };
            let best = Alternative::new(form, rewrite.confidence.unwrap_or(1.0));
            units.push(Outcome { span, category, best, others: Vec::new() });
        };
        if items.given {
            unit(span.clone(), &rewrite.text, rewrite.flags.is_empty());
        }
        let (mut byte, mut point) = (span.start, 0);
        for edit in rewrite.edits {
            let gap = text[byte..].chars().take(edit.start - point);
            let start = byte + gap.map(char::len_utf8).sum::<usize>();
            (byte, point) = (start + edit.from.len(), edit.end);
            if !items.given {
                unit(start..byte, &edit.to, true);
            }
            account.edits.push(Edit { start: offset + edit.start, end: offset + edit.end, ..edit });
        }
        if let Some(confidence) = rewrite.confidence {
            account.confidence = Some(confidence * account.confidence.unwrap_or(1.0));
        }
        account.dropped.extend(rewrite.dropped.into_iter().map(|dropped| Dropped {
            start: offset + dropped.start,
            end: offset + dropped.end,
            ..dropped
        }));
        for flag in rewrite.flags {
            match &flag {
                Flag::Review { violation: Some(why) } => account.refused.push(why.to_string()),
                Flag::Suggestion(text) => account.suggestions.push(text.clone()),
                _ => {}
            }
            if !flags.iter().any(|name| name == flag.name()) {
                flags.push(flag.name().into());
            }
        }
    }
    normalized.push_str(&text[copied..]);
    let mut result = Normalized::assemble(text, units, flags);
    (result.normalized, result.account) = (normalized, Some(Box::new(account)));
    result
}
