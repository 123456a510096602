//! The figures of a trial's model.

use super::grid::{Entrant, Subject};
use super::trial::Trial;
use crate::eval::{Evaluation, MessageReport, Scoring};
use crate::lexicon::{Lexicon, Sentence};
use crate::metrics::{binary_scores, roc};
use crate::model::Engine;
use crate::model::notam::{Message, Notam};
use crate::text::Category;
use crate::{Corpus, Normalizer, Options, Result, System};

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
    pub fn score(&self, mut model: Normalizer) -> Result<Vec<Figures>> {
        let Engine::Notam(notam) = &mut model.engine else { return self.score_words(&model) };
        notam.set_search(self.row.beam, self.row.half)?;
        let gold = Message::all_of(&self.test);
        let texts: Vec<&str> = gold.iter().map(|message| &*message.text).collect();
        let score = |&entrant: &Entrant| {
            if self.subject() == Subject::Changes {
                let classifier = if entrant == BASELINE { &Notam::builtin() } else { &**notam };
                return score_changes(&classifier.needs_changing(&texts, model.device), &gold);
            }
            let mut report = MessageReport::new(&gold);
            if let Entrant::System(system @ (System::Nmt | System::Full)) = entrant {
                let guarded = || {
                    let options = Options { system, ..Options::default() };
                    let rewrites = notam.rewrite(&texts, &options, model.device);
                    rewrites.into_iter().map(|rewrite| rewrite.text).collect()
                };
                let unguarded = || notam.unguarded(&texts, system, model.device);
                report.add(system, if self.row.guard { guarded() } else { unguarded() });
            }
            report.summary()
        };
        Ok(self.row.systems.iter().map(score).collect())
    }

    fn score_words(&self, model: &Normalizer) -> Result<Vec<Figures>> {
        let scoring = Scoring { ignore_case: self.row.ignore_case, ..Scoring::default() };
        let mut evaluation =
            Evaluation::new(&self.test, Some(&model.words()?.knowledge.lexicon), scoring);
        for &entrant in &self.row.systems {
            if let Entrant::System(system) = entrant {
                evaluation.add_system(system, model, &Options { system, ..Options::default() })?;
            } else {
                let all = self.train.iter().chain(&self.dev).chain([&self.test]);
                let all: Vec<Sentence> = all.flat_map(Corpus::sentences).collect();
                evaluation
                    .add_baseline(entrant, &Lexicon::train(&all.iter().collect::<Vec<_>>(), &[]));
            }
        }
        let figures = evaluation.report().systems.into_iter().map(|scores| {
            let shares = [Category::Unique, Category::Ambiguous, Category::New]
                .map(|category| scores.categories.get(&category).map(|share| share.accuracy));
            shares.into_iter().chain([Some(scores.all.accuracy)]).collect()
        });
        Ok(figures.collect())
    }
}

fn score_changes(probabilities: &[f32], gold: &[Message]) -> Figures {
    let cases: Vec<(f64, bool)> = (probabilities.iter().zip(gold))
        .map(|(&probability, message)| (probability.into(), message.is_changed() == Some(true)))
        .collect();
    let (scores, auc) = (binary_scores(&cases, 0.5), roc(&cases).map(|curve| curve.auc));
    vec![Some(scores.precision), Some(scores.recall), Some(scores.f1), auc, Some(scores.accuracy)]
}
