//! The model for NOTAMs: rules and guard, and whatever was trained beside them.

mod messages;
mod results;

pub use messages::{Message, read_messages};
pub use results::Account;

use super::file::{Reader, Writer};
use super::{Options, System};
use crate::notam::{QCodeClassifier, Rewrite, Rules};
use crate::text::{Normalized, Segment};
use crate::{Error, Result};
use rayon::prelude::*;

/// The part that marks a model file as one for NOTAMs.
const MARK: &str = "notam";

pub struct Notam {
    pub rules: Rules,
    /// Whether it spells abbreviations out.
    pub expand: bool,
    pub qcodes: Option<QCodeClassifier>,
}

impl Notam {
    /// The rules alone.
    pub fn builtin() -> Self {
        Self { rules: Rules::builtin(), expand: false, qcodes: None }
    }

    /// None if the file holds another kind of model.
    pub fn read(file: &Reader) -> Result<Option<Self>> {
        let read = |()| Ok(Self { qcodes: file.find("qcodes")?, ..Self::builtin() });
        file.find(MARK)?.map(read).transpose()
    }

    pub fn write(&self, file: &mut Writer) {
        file.put(MARK, &());
        if let Some(qcodes) = &self.qcodes {
            file.put("qcodes", qcodes);
        }
    }

    pub fn learn_qcodes(&mut self, messages: &[Message], seed: u64) -> Result<()> {
        let examples: Vec<_> =
            messages.iter().filter_map(|message| Some((&message.text, message.qcode?))).collect();
        let trained = QCodeClassifier::train(&examples, seed).map_err(|error| {
            Error::Unsupported(format!(
                "{error}: give jsonl with `text` and `qcode`, or whole messages with --from notam"
            ))
        });
        self.qcodes = Some(trained?);
        Ok(())
    }

    pub fn systems(&self) -> Vec<System> {
        vec![System::Full]
    }

    pub fn check(&self, options: &Options) -> Result<()> {
        if options.overrides.is_empty() {
            return Ok(());
        }
        Err(Error::Unsupported(
            "a NOTAM model takes no overrides, since they would bypass the guard; \
             put your wordings in phraseology.tsv and pass its folder as --rules"
                .into(),
        ))
    }

    /// Each item E as the guard lets it pass.
    pub fn rewrite(&self, texts: &[&str]) -> Vec<Rewrite> {
        let rewrite = if self.expand { Rules::expand } else { Rules::shorten };
        texts.par_iter().map(|text| rewrite(&self.rules, text)).collect()
    }

    /// Each item E as it would be without the guard.
    pub fn unguarded(&self, texts: &[&str]) -> Vec<String> {
        texts.par_iter().map(|text| self.rules.unguarded(text, self.expand)).collect()
    }

    /// How probable it is that each item E needs changing, by the rule of Bravin (2020, 3.2.3).
    pub fn needs_changing(&self, texts: &[&str]) -> Vec<f32> {
        let by_rule = |text: &str| {
            !text.trim_end().ends_with('.')
                || text.split(|c: char| !c.is_alphanumeric()).any(|word| word == "DUE")
        };
        texts.iter().map(|text| f32::from(by_rule(text))).collect()
    }

    pub fn normalize(&self, segments: &[Segment]) -> Vec<Normalized> {
        results::of(segments, |texts| self.rewrite(texts))
    }
}
