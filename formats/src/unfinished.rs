//! Telling units whose forms are not filled in yet from those that are dropped or merged. Both have
//! an empty target.

use crate::parts::Part;
use crate::spelling::covers;
use crate::{Purpose, ReadOptions, Result};
use std::collections::VecDeque;

/// So many dropped units in a row are unfinished, and fewer at the end of a segment.
const RUN: usize = 5;
const LAST_RUN: usize = 3;
/// No form stands for more units or bytes than these.
const MOST_MERGED: usize = 32;
const LONGEST_MERGED: usize = 256;

/// The last unit with a form, and the units without one that followed it.
#[derive(Default)]
pub struct Merge {
    source: String,
    form: String,
    units: usize,
}

impl Merge {
    /// Takes the next unit, and tells whether it has a form or the last form stands for it too.
    pub fn accounts_for(&mut self, source: &str, form: &str) -> bool {
        if !form.is_empty() {
            *self = Self { source: source.into(), form: form.into(), units: 1 };
            return true;
        }
        let bytes = self.source.len() + self.form.len() + source.len();
        if !(1..=MOST_MERGED).contains(&self.units) || bytes > LONGEST_MERGED {
            self.units = 0;
            return false;
        }
        let is_covered = covers(&self.source, &self.form, source);
        self.source += source;
        self.units += 1;
        is_covered
    }
}

#[derive(Default)]
struct Filter {
    ready: VecDeque<Part>,
    /// The parts since the first dropped unit after the last form.
    held: Vec<Part>,
    /// The dropped units among them.
    run: usize,
    merge: Merge,
    /// Whether the segment so far has a form, and a unit.
    has_form: bool,
    has_units: bool,
    /// Whether the segment before had none.
    follows_bare: bool,
    /// Counts for the whole file.
    forms: usize,
    dropped: usize,
    unfinished: usize,
    unfinished_units: usize,
}

impl Filter {
    fn push(&mut self, part: Part) {
        match &part {
            Part::Unit { source, gold: Some(form), .. } => {
                let is_accounted = self.merge.accounts_for(source, form);
                if !form.is_empty() {
                    self.release(RUN);
                    (self.has_form, self.forms) = (true, self.forms + 1);
                }
                self.has_units = true;
                self.run += usize::from(!is_accounted);
            }
            Part::Unit { .. } => (self.merge, self.has_form) = (Merge::default(), true),
            Part::Kept(_) => {}
            Part::Whole(..) | Part::Break(_) => self.end_segment(),
        }
        if self.run > 0 { self.held.push(part) } else { self.ready.push_back(part) }
    }

    fn end_segment(&mut self) {
        if self.has_form {
            self.release(LAST_RUN);
        } else if std::mem::take(&mut self.has_units) {
            // A segment of one unit may be dropped, like a lone `ehm`, but not two in a row.
            if self.follows_bare || self.run > 1 {
                self.release(1);
            }
            self.follows_bare = true;
        }
        if self.has_form {
            (self.follows_bare, self.has_units) = (false, false);
        }
        (self.merge, self.has_form) = (Merge::default(), false);
    }

    /// Leaves the held units out if at least `limit` are dropped.
    fn release(&mut self, limit: usize) {
        if self.run >= limit {
            self.unfinished += 1;
            self.unfinished_units += self.run;
            self.held.clear();
            self.ready.push_back(Part::Break(String::new()));
        } else {
            self.dropped += self.run;
            self.ready.extend(self.held.drain(..));
        }
        self.run = 0;
    }

    fn report(&self, name: &str, options: &ReadOptions) {
        let (units, dropped) = (self.unfinished_units, self.dropped);
        let what = format!("unfinished segments ({units} units)");
        options.warn_unlabelled(name, self.unfinished, &what);
        if dropped >= 10 && 4 * dropped > self.forms {
            let problem = format!(
                "{dropped} units have an empty target, which means that they are dropped; \
                 a word that stays needs itself as its target"
            );
            options.warn(name, None, problem);
        }
    }
}

/// Where gold forms are read, leaves out the stretches that have none yet, and tells how many.
pub fn leave_out<'a>(
    mut parts: impl Iterator<Item = Result<Part>> + 'a,
    name: String,
    options: &ReadOptions,
) -> Box<dyn Iterator<Item = Result<Part>> + 'a> {
    if options.purpose != Purpose::Gold {
        return Box::new(parts);
    }
    let (mut filter, options, mut ended) = (Filter::default(), options.clone(), false);
    Box::new(std::iter::from_fn(move || {
        while filter.ready.is_empty() && !ended {
            match parts.next() {
                Some(Ok(part)) => filter.push(part),
                Some(error) => return Some(error),
                None => {
                    filter.end_segment();
                    filter.release(LAST_RUN);
                    filter.report(&name, &options);
                    ended = true;
                }
            }
        }
        filter.ready.pop_front().map(Ok)
    }))
}
