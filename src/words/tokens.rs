//! A segment's units, and their results where no system is asked.

use super::knowledge::{Knowledge, Token};
use crate::engine::Options;
use crate::text::tokenize::units;
use crate::text::{Alternative, Category, Normalized, Outcome, Segment, fold};
use std::ops::Range;

/// A segment as tokens.
pub struct Tokens<'a> {
    pub text: &'a str,
    /// Whether the boundaries were given, so that each token must get a result of its own.
    pub given: bool,
    pub spans: Vec<Range<usize>>,
    pub tokens: Vec<Token<'a>>,
    /// The user's form for each token that has one.
    fixed: Vec<Option<String>>,
}

impl<'a> Tokens<'a> {
    pub fn new(segment: &'a Segment, knowledge: &Knowledge, options: &Options) -> Self {
        let (text, given) = (segment.text.as_str(), segment.units.is_some());
        let units = units(segment, |chunk| !knowledge.lexicon.forms(&fold(chunk)).is_empty());
        let spans: Vec<_> = units.iter().map(|unit| unit.span.clone()).collect();
        let (tokens, fixed) = (Vec::with_capacity(units.len()), Vec::with_capacity(units.len()));
        let mut all = Self { text, given, spans: Vec::with_capacity(units.len()), tokens, fixed };
        // An override reaches up to the next unit that is kept.
        let (mut at, mut limit) = (0, 0);
        while at < units.len() {
            if limit < at || at == 0 {
                limit = at + units[at..].iter().take_while(|unit| !unit.kept).count();
            }
            let found = options.overrides.longest(text, &spans[at..limit]);
            let (count, mut form) = found.map_or((1, None), |(count, form)| (count, Some(form)));
            for unit in spans[at..at + count].chunks(if given { 1 } else { count }) {
                let span = unit[0].start..unit[unit.len() - 1].end;
                let token = knowledge.token(&text[span.clone()]);
                let copied = token.copied || form.is_some() || units[at].kept;
                all.tokens.push(Token { copied, ..token });
                all.spans.push(span);
                // The first token of a run gets its form, and leaves an empty one for the others.
                all.fixed.push(form.as_mut().map(std::mem::take));
            }
            at += count;
        }
        all
    }

    /// The text of some tokens, with what stands between them.
    pub fn source(&self, tokens: Range<usize>) -> &'a str {
        &self.text[self.spans[tokens.start].start..self.spans[tokens.end - 1].end]
    }

    /// The result, if each token gets its `forms` on its own.
    pub fn word_by_word(
        &self,
        knowledge: &Knowledge,
        options: &Options,
        forms: impl Fn(usize) -> Vec<Alternative>,
    ) -> Normalized {
        let outcomes = (0..self.tokens.len()).map(|at| {
            let category = knowledge.lexicon.category(&self.tokens[at].key);
            self.outcome(at..at + 1, category, options, || forms(at))
        });
        Normalized::assemble(self.text, outcomes.collect(), Vec::new())
    }

    /// The result for some tokens. `forms` is asked only if neither the user nor protection decides.
    pub fn outcome(
        &self,
        tokens: Range<usize>,
        category: Category,
        options: &Options,
        forms: impl FnOnce() -> Vec<Alternative>,
    ) -> Outcome {
        let span = self.spans[tokens.start].start..self.spans[tokens.end - 1].end;
        let source = &self.text[span.clone()];
        let mut others = match &self.fixed[tokens.start] {
            Some(form) => vec![Alternative::new(form, 1.0)],
            None if self.tokens[tokens.start].copied => vec![Alternative::new(source, 1.0)],
            None => forms(),
        };
        // A form that is less sure of its letter case must not seem better than the chosen one.
        for at in 1..others.len() {
            others[at].confidence = others[at].confidence.min(others[at - 1].confidence);
        }
        let best = match others[0].confidence < options.min_confidence {
            true => {
                let same = others.iter().position(|other| other.normalized == source);
                same.map_or_else(|| Alternative::new(source, 0.0), |at| others.remove(at))
            }
            false => others.remove(0),
        };
        others.truncate(options.nbest - 1);
        Outcome { span, category, best, others }
    }
}
