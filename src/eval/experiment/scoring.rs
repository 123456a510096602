//! The figures of a trial's model.

use super::grid::{Entrant, Subject};
use super::trial::Trial;
use crate::eval::classification::{ClassifierScores, changes};
use crate::eval::evaluator::{Evaluator, Results, unguarded};
use crate::eval::messages::MessageReport;
use crate::notam::{Message, NotamModel, NotamOptions};
use crate::text::Category;
use crate::{Normalizer, Result, System};

/// A share for each of [`Subject::columns`], where the test set gives one. The last is always there.
pub type Figures = Vec<Option<f64>>;

const BASELINE: Entrant = Entrant::System(System::Baseline);

impl Subject {
    /// The last is the accuracy on the whole test set.
    pub fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Words => &["Unique", "Ambiguous", "New", "All"],
            Self::Messages => MessageReport::SUMMARY,
            Self::Changes => &["Precision", "Recall", "F1", "AUC", "Accuracy"],
        }
    }
}

impl Trial<'_> {
    /// The figures of the row's systems, in their order.
    pub fn score(&self, model: Normalizer) -> Result<Vec<Figures>> {
        let search =
            NotamOptions { beam: self.row.beam, half: self.row.half, ..Default::default() };
        let model = model.with(&search)?;
        match self.subject() {
            Subject::Changes => self.score_changes(&model),
            Subject::Words | Subject::Messages => self.score_outputs(&model),
        }
    }

    /// For messages, the baseline is copying.
    fn score_outputs(&self, model: &Normalizer) -> Result<Vec<Figures>> {
        let entrants = &self.row.systems;
        let wanted = |system: &System| entrants.contains(&Entrant::System(*system));
        let seen =
            self.train.iter().chain(&self.dev).filter(|_| entrants.contains(&Entrant::Ceiling));
        let evaluator = Evaluator {
            model: Some(model),
            systems: model.systems().into_iter().filter(wanted).collect(),
            ceiling: seen.cloned().collect(),
            ignore_case: self.row.ignore_case,
            ..Evaluator::default()
        };
        let words = match evaluator.compare(&self.test)?.0 {
            Results::Words(words) => words.report(),
            Results::Messages(report) => {
                let name = |&entrant| match entrant {
                    BASELINE => "copy".into(),
                    _ if self.row.guard => entrant.to_string(),
                    _ => unguarded(entrant),
                };
                return Ok(entrants.iter().map(|entrant| report.summary(&name(entrant))).collect());
            }
        };
        let figures = |entrant: &Entrant| {
            let scores = words.systems.iter().find(|scores| scores.name == entrant.to_string());
            let scores = scores.expect("each was scored");
            let shares = [Category::Unique, Category::Ambiguous, Category::New]
                .map(|category| scores.categories.get(&category).map(|share| share.accuracy));
            shares.into_iter().chain([Some(scores.all.accuracy)]).collect()
        };
        Ok(entrants.iter().map(figures).collect())
    }

    /// The baseline is the rule.
    fn score_changes(&self, model: &Normalizer) -> Result<Vec<Figures>> {
        let (gold, trained, rule) =
            (Message::all_of(&self.test), model.notam()?, NotamModel::builtin());
        let figures = |&entrant| {
            let notam = if entrant == BASELINE { &rule } else { trained };
            let Some(ClassifierScores::Change { precision, recall, f1, auc, accuracy, .. }) =
                changes(notam, &gold, model.device).1
            else {
                unreachable!("a corpus has gold forms")
            };
            vec![Some(precision), Some(recall), Some(f1), auc, Some(accuracy)]
        };
        Ok(self.row.systems.iter().map(figures).collect())
    }
}
