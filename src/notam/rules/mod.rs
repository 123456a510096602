//! Shortening and expanding by tables and rules, and the guard over any rewriter's output.
//!
//! [`Rules`] holds the [`tables`]. A text is cut into [`terms`], which are tokens with what the
//! tables say of them. The rules of [`shorten`] or [`expand`] turn terms into edits, and no result
//! leaves without passing the [`guard`]. Any other rewriter can only select [`allowed`] edits.

mod allowed;
mod expand;
mod guard;
mod language;
mod reasons;
mod rewrite;
mod shorten;
mod split;
mod tables;
mod terms;
#[cfg(test)]
pub mod tests;

pub(super) use allowed::squeezed;
pub use rewrite::{Flag, Rewrite};
pub use split::{split_pair, split_sentences};

use super::qcodes::QCode;
use crate::Error;
use guard::Violation;
use normwerk_formats::EditKind;
use std::path::Path;
use tables::Tables;
use terms::{Term, analyze};

/// The abbreviations, phrases and word lists, and all that works with them.
#[derive(Clone, Debug)]
pub struct Rules {
    tables: Tables,
}

impl Rules {
    /// The tables of `data/notam`, which are compiled in.
    pub fn builtin() -> Self {
        Self { tables: Tables::load(None).expect("the built-in tables are valid") }
    }

    /// An operator's tables. For a file that `dir` lacks, the built-in one is used.
    pub fn from_dir(dir: &Path) -> Result<Self, Error> {
        Ok(Self { tables: Tables::load(Some(dir))? })
    }

    /// Abbreviates, applies standard wording and order, drops reasons and adds the final period.
    /// Shortening the result again changes nothing.
    pub fn shorten(&self, input: &str) -> Rewrite {
        let terms = analyze(&self.tables, input);
        let reasons = reasons::droppable(&self.tables, &terms);
        let hypotheses = [&reasons[..], &[]].into_iter().take(1 + usize::from(!reasons.is_empty()));
        first_accepted(input, &terms, hypotheses, |reasons| {
            let spans =
                reasons.iter().map(|r| terms[r.start].span.start..terms[r.end - 1].span.end);
            let changes = shorten::changes(input, &terms, reasons);
            let rewrite = Rewrite::new(input, changes, &spans.collect::<Vec<_>>());
            if rewrite.edits.is_empty() {
                return Ok(rewrite);
            }
            let output = analyze(&self.tables, &rewrite.text);
            guard::check(&terms, &output)?;
            // Where one edit paves the way for another, the text is too odd to trust either.
            let reasons = reasons::droppable(&self.tables, &output);
            if !shorten::changes(&rewrite.text, &output, &reasons).is_empty() {
                return Err(None);
            }
            Ok(rewrite)
        })
    }

    /// Spells abbreviations out. Designators, identifiers and ambiguous short forms stay.
    pub fn expand(&self, input: &str) -> Rewrite {
        let terms = analyze(&self.tables, input);
        first_accepted(input, &terms, [()], |()| {
            let rewrite = Rewrite::new(input, expand::changes(&self.tables, input, &terms), &[]);
            guard::check(&terms, &analyze(&self.tables, &rewrite.text))?;
            Ok(rewrite)
        })
    }

    /// What shortening or expanding would give without the guard, for evaluation only.
    pub fn unguarded(&self, input: &str, expand: bool) -> String {
        let terms = analyze(&self.tables, input);
        let changes = match expand {
            _ if language::is_foreign(&terms) => Vec::new(),
            true => expand::changes(&self.tables, input, &terms),
            false => shorten::changes(input, &terms, &reasons::droppable(&self.tables, &terms)),
        };
        rewrite::apply(input, &changes)
    }

    /// The words, numbers and marks of a text in abbreviated form.
    pub fn terms(&self, text: &str) -> Vec<String> {
        analyze(&self.tables, text).into_iter().map(|term| term.text.into()).collect()
    }

    /// The number of abbreviations and standard phrases.
    pub fn rows(&self) -> usize {
        self.tables.rows.len()
    }

    /// The first hypothesis that has only allowed edits, else the input with [`Flag::Review`]. The
    /// very first one is kept as a suggestion if it has the input's facts in other words.
    pub fn choose<S: AsRef<str>>(
        &self,
        input: &str,
        hypotheses: impl IntoIterator<Item = S>,
    ) -> Rewrite {
        let terms = analyze(&self.tables, input);
        let edits = allowed::edits(input, &terms, &reasons::droppable(&self.tables, &terms));
        let (hypotheses, mut suggestion) = (hypotheses.into_iter().enumerate(), None);
        let mut rewrite = first_accepted(input, &terms, hypotheses, |(rank, hypothesis)| {
            let text = hypothesis.as_ref();
            guard::check(&terms, &analyze(&self.tables, text))?;
            let changes = allowed::select(input, &edits, text).inspect_err(|_| {
                if rank == 0 {
                    suggestion = Some(Flag::Suggestion(text.into()));
                }
            })?;
            let drops = changes
                .iter()
                .filter(|change| matches!(change.kind, EditKind::Reason | EditKind::Reference));
            let dropped = Vec::from_iter(drops.map(|change| {
                let is_frame = |c: char| c.is_whitespace() || c == '.';
                let passage = input[change.span.clone()].trim_end_matches(is_frame);
                let end = change.span.start + passage.len();
                end - passage.trim_start().len()..end
            }));
            let rewrite = Rewrite::new(input, changes, &dropped);
            guard::check(&terms, &analyze(&self.tables, &rewrite.text))?;
            Ok(rewrite)
        });
        rewrite.flags.extend(suggestion);
        rewrite
    }

    /// What a Q-code's subject means, such as "runway" for `QMRLC`.
    pub fn subject_name(&self, code: QCode) -> Option<&str> {
        self.tables.subjects.get(&code.subject()).map(String::as_str)
    }

    /// What a Q-code's condition means, such as "closed" for `QMRLC`.
    pub fn condition_name(&self, code: QCode) -> Option<&str> {
        self.tables.conditions.get(&code.condition()).map(String::as_str)
    }
}

/// The fallback chain of every rewriter: the first hypothesis that `accept` takes, else the input.
fn first_accepted<H>(
    input: &str,
    terms: &[Term],
    hypotheses: impl IntoIterator<Item = H>,
    mut accept: impl FnMut(H) -> Result<Rewrite, Option<Violation>>,
) -> Rewrite {
    if language::is_foreign(terms) {
        return Rewrite::unchanged(input, Flag::NotEnglish);
    }
    let mut violation = None;
    for hypothesis in hypotheses {
        match accept(hypothesis) {
            Ok(rewrite) => return rewrite,
            Err(refusal) => violation = violation.or(refusal),
        }
    }
    Rewrite::unchanged(input, Flag::Review { violation })
}
