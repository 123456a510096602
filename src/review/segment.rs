//! A message under review. Projects store these records by key.

use crate::text::{Alternative, Category, Normalized, Outcome, Segment, Unit, covers};
use normwerk_formats::{Account, Metadata};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::ops::{Not, Range};

/// The bytes by which a form may be longer than its source.
const LONGEST_FORM: usize = 1_000;

/// Some of a message's text, with the forms that are suggested for it and the one that was decided.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReviewUnit {
    /// The offset of its first code point in the text.
    pub start: usize,
    /// The offset after its last code point.
    pub end: usize,
    /// The unit as it stands in the text.
    pub source: String,
    /// How it stands to the model's training data.
    pub category: Category,
    /// At least one form with its probability, the best first.
    pub forms: Vec<(String, f32)>,
    /// The reviewer's form. An empty one drops the unit, or joins it to the one before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<String>,
    /// Whether its file marks it as one that stays, like a sender's name.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(super) kept: bool,
    /// The best form by the decisions on other units of its word.
    #[serde(skip)]
    pub(super) learned: Option<(String, f32)>,
    /// Its word's number in a collection.
    #[serde(skip)]
    pub(super) word: usize,
}

impl ReviewUnit {
    fn suggestion(&self) -> &(String, f32) {
        self.learned.as_ref().unwrap_or(&self.forms[0])
    }

    /// The decision, or else the best suggestion.
    pub fn form(&self) -> &str {
        self.decision.as_ref().unwrap_or_else(|| &self.suggestion().0)
    }

    /// Its form without what was learned from other units.
    fn own_form(&self) -> &str {
        self.decision.as_ref().unwrap_or(&self.forms[0].0)
    }

    pub(super) fn confidence(&self) -> f32 {
        if self.decision.is_some() { 1.0 } else { self.suggestion().1 }
    }

    /// The threshold is in percent.
    pub(super) fn is_doubtful(&self, threshold: f32) -> bool {
        self.decision.is_none() && 100.0 * self.confidence() < threshold
    }

    pub(super) fn is_corrected(&self) -> bool {
        self.decision.as_ref().is_some_and(|form| *form != self.forms[0].0)
    }

    /// A line break or a tab that the source lacks would damage the file. Only a NOTAM model adds
    /// lines, and knows how.
    fn has_sound_forms(&self, is_notam: bool) -> bool {
        let is_sound = |form: &String| {
            let mut own = self.source.matches(char::is_control);
            form.matches(char::is_control).all(|control| own.any(|it| it == control))
        };
        let is_typed = |form: &&String| self.forms.iter().all(|it| it.0 != **form);
        let is_short = |form: &String| form.len() <= self.source.len() + LONGEST_FORM;
        !self.forms.is_empty()
            && self.forms.iter().all(|it| (is_notam || is_sound(&it.0)) && it.1.is_finite())
            && self.decision.iter().filter(is_typed).all(|form| is_sound(form) && is_short(form))
    }
}

/// A message or a sentence under review.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReviewSegment {
    /// As the file has it.
    pub text: String,
    /// In order. With a NOTAM model, they are the edits.
    pub units: Vec<ReviewUnit>,
    /// What else the file says of it, such as its `sender`.
    pub metadata: Metadata,
    /// What a reviewer should know.
    pub flags: Vec<String>,
    /// Whether its file gives the units, so that their boundaries must stay.
    pub fixed: bool,
    /// Whether no model has seen it yet.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub pending: bool,
    /// The bytes of each unit that its file gives or marks, and whether that must stay.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) given: Vec<(usize, usize, bool)>,
    /// A NOTAM model's [`Account`]. It is plain JSON, so that one from another release does no harm.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) account: Option<Box<serde_json::Value>>,
}

/// How far a review is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Undecided units whose best form is less probable than the threshold.
    pub doubtful: u32,
    /// Units with a decision.
    pub decided: u32,
    /// Units with a decision that is not the model's form.
    pub corrected: u32,
    /// Messages that have units.
    pub messages: u32,
    /// Messages with a decision and no doubtful unit.
    pub finished: u32,
    /// Messages with a flag.
    pub flagged: u32,
    /// Messages that no model has seen yet.
    pub pending: u32,
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            doubtful: a.doubtful + b.doubtful,
            decided: a.decided + b.decided,
            corrected: a.corrected + b.corrected,
            messages: a.messages + b.messages,
            finished: a.finished + b.finished,
            flagged: a.flagged + b.flagged,
            pending: a.pending + b.pending,
        })
    }
}

impl ReviewSegment {
    pub(super) fn new(Segment { text, units, marked, metadata, .. }: Segment) -> Self {
        let fixed = units.is_some();
        let given = units.unwrap_or(marked).into_iter();
        let given = given.map(|unit| (unit.span.start, unit.span.end, unit.kept)).collect();
        Self { text, metadata, fixed, pending: true, given, ..Self::default() }
    }

    /// Whether its units are the edits of a NOTAM model.
    pub(crate) fn is_notam(&self) -> bool {
        self.account.is_some()
    }

    /// What a model is asked about.
    pub(crate) fn input(&self) -> Segment {
        let unit = |&(start, end, kept)| Unit { kept, ..Unit::new(start..end, None) };
        let given = self.given.iter().map(unit).collect();
        let raw = Segment { metadata: self.metadata.clone(), ..Segment::raw(&self.text, 0) };
        match self.fixed {
            true => Segment { units: Some(given), ..raw },
            false => Segment { marked: given, ..raw },
        }
    }

    /// Takes a model's result. Once there are units, their boundaries stay, and so do the decided
    /// ones.
    pub(crate) fn suggest(&mut self, result: Normalized) {
        let is_kept =
            |span: Range<usize>| self.given.binary_search(&(span.start, span.end, true)).is_ok();
        let kept = Vec::from_iter(result.spans().map(is_kept));
        let units = result.units.into_iter().zip(kept).map(|(unit, kept)| {
            let others = unit.alternatives.into_iter().map(|it| (it.normalized, it.confidence));
            ReviewUnit {
                forms: [(unit.normalized, unit.confidence)].into_iter().chain(others).collect(),
                start: unit.start,
                end: unit.end,
                source: unit.source,
                category: unit.category,
                kept,
                decision: None,
                learned: None,
                word: 0,
            }
        });
        let units = Vec::from_iter(units);
        if std::mem::take(&mut self.pending) {
            (self.units, self.flags) = (units, result.flags);
            self.account = result.account.map(|account| serde_json::json!(account).into());
            return;
        }
        // Half of a join would lose a word or double it.
        let is_alone = |units: &[ReviewUnit], at: usize| {
            units[at..].iter().take(2).all(|unit| !unit.own_form().is_empty())
        };
        for at in 0..self.units.len() {
            let own = &self.units[at];
            let found = units.binary_search_by_key(&(own.start, own.end), |it| (it.start, it.end));
            if let Ok(new) = found
                && own.decision.is_none()
                && is_alone(&self.units, at)
                && is_alone(&units, new)
            {
                self.units[at].forms.clone_from(&units[new].forms);
            }
        }
    }

    /// The bytes of each unit. None if they are not in order, or not what the text has there.
    pub(super) fn spans(&self) -> Option<Vec<Range<usize>>> {
        let bytes = self.text.char_indices().map(|(byte, _)| byte).chain([self.text.len()]);
        let (bytes, mut done) = (Vec::from_iter(bytes), 0);
        let span = |unit: &ReviewUnit| {
            let span = *bytes.get(unit.start)?..*bytes.get(unit.end)?;
            let is_in_order = std::mem::replace(&mut done, unit.end) <= unit.start;
            (is_in_order && self.text.get(span.clone()) == Some(&unit.source)).then_some(span)
        };
        self.units.iter().map(span).collect()
    }

    /// Fails unless its units lie in its text, and their forms can be written.
    pub(crate) fn check(&self) -> crate::Result<()> {
        let problem = match self.units.iter().find(|unit| !unit.has_sound_forms(self.is_notam())) {
            Some(ReviewUnit { source, .. }) => format!(
                "a form of `{source}` is missing, holds a tab or a line break, \
                 or is over {LONGEST_FORM} bytes longer than its source"
            ),
            None if self.spans().is_none() => "the units don't fit their text".into(),
            None => return Ok(()),
        };
        Err(crate::Error::Unsupported(problem))
    }

    pub(crate) fn counts(&self, threshold: f32) -> Counts {
        let mut counts = Counts::default();
        for unit in &self.units {
            counts.doubtful += u32::from(unit.is_doubtful(threshold));
            counts.decided += u32::from(unit.decision.is_some());
            counts.corrected += u32::from(unit.is_corrected());
        }
        Counts {
            messages: (!self.units.is_empty()).into(),
            finished: (counts.decided > 0 && counts.doubtful == 0).into(),
            flagged: (!self.flags.is_empty()).into(),
            pending: self.pending.into(),
            ..counts
        }
    }

    /// Whether this unit has no form because the one before stands for both.
    pub(super) fn continues(&self, at: usize) -> bool {
        let is_empty = |unit: &ReviewUnit| unit.own_form().is_empty();
        let Some(unit) = self.units.get(at).filter(|it| is_empty(it)) else { return false };
        let Some(first) = self.units[..at].iter().rposition(|it| !is_empty(it)) else {
            return false;
        };
        let before = String::from_iter(self.units[first..at].iter().map(|it| &*it.source));
        covers(&before, self.units[first].own_form(), &unit.source)
    }

    /// The text with the forms that a reviewer sees. It has passed [`Self::check`].
    pub(crate) fn result(&self) -> Normalized {
        let spans = self.spans().expect("it was checked");
        let outcomes = self.units.iter().zip(&spans).map(|(unit, span)| {
            let others = unit.forms.iter().filter(|it| it.0 != unit.form());
            Outcome {
                span: span.clone(),
                category: unit.category,
                best: Alternative::new(unit.form(), unit.confidence()),
                others: others.map(|it| Alternative::new(&it.0, it.1)).collect(),
            }
        });
        let mut result = Normalized::assemble(&self.text, outcomes.collect(), self.flags.clone());
        if let Some(account) = &self.account {
            // An edit of a NOTAM says itself which spaces it takes.
            result.normalized.clone_from(&self.text);
            for (unit, span) in self.units.iter().zip(spans).rev() {
                result.normalized.replace_range(span, unit.form());
            }
            result.account = Some(self.amend(Account::deserialize(&**account).unwrap_or_default()));
        }
        result
    }

    /// Each item E with the forms that a reviewer typed, and without the model's edits.
    pub(crate) fn typed(&self) -> Vec<(String, String)> {
        let is_typed = |unit: &&ReviewUnit| unit.is_corrected() && unit.form() != unit.source;
        let units = Vec::from_iter(self.units.iter().filter(is_typed).cloned());
        let typed = Self { units, ..self.clone() };
        let pairs = typed.gold(|_| true);
        pairs.pairs().filter(|it| it.0 != it.1).map(|it| (it.0.into(), it.1.into())).collect()
    }

    /// Brings a model's account in line with the decisions.
    fn amend(&self, mut account: Account) -> Box<Account> {
        for unit in self.units.iter().filter(|unit| unit.is_corrected()) {
            let is_inside = |start, end| unit.start <= start && end <= unit.end;
            account.dropped.retain(|it| unit.form().is_empty() || !is_inside(it.start, it.end));
            account.edits.retain_mut(|edit| {
                let is_own = (edit.start, edit.end) == (unit.start, unit.end);
                if is_own {
                    edit.to = unit.form().into();
                }
                edit.to != edit.from && (is_own || !self.fixed || !is_inside(edit.start, edit.end))
            });
        }
        account.into()
    }
}

/// Finds the reviewed segments again as their file is read, which another release may do otherwise.
pub struct ByText<'a>(FxHashMap<&'a str, Vec<&'a ReviewSegment>>);

impl<'a> ByText<'a> {
    pub fn new(segments: &'a [ReviewSegment]) -> Self {
        let mut all = FxHashMap::<_, Vec<_>>::default();
        segments.iter().rev().for_each(|it| all.entry(&*it.text).or_default().push(it));
        Self(all)
    }

    /// A model's result for the next segment, with the decisions that were made there.
    pub fn decided(&mut self, segment: &Segment, result: Normalized) -> Normalized {
        let has_decision = |it: &&ReviewSegment| it.units.iter().any(|it| it.decision.is_some());
        let Some(mut own) = self.take(segment).filter(has_decision).cloned() else { return result };
        let notams = result.account.as_ref().map(|account| account.notams.clone());
        own.suggest(result);
        let mut result = own.result();
        result.account.iter_mut().zip(notams).for_each(|(account, all)| account.notams = all);
        result
    }

    /// The next one that has this text, and these units if they are given.
    pub fn take(&mut self, segment: &Segment) -> Option<&'a ReviewSegment> {
        let found = self.0.get_mut(&*segment.text)?.pop()?;
        let fits = |units: &Vec<Unit>| {
            found.spans().is_some_and(|own| own.iter().eq(units.iter().map(|it| &it.span)))
        };
        segment.units.as_ref().is_none_or(fits).then_some(found)
    }
}
