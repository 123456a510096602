//! The one evaluator: systems' outputs beside the gold forms, and the figures made from them.

pub mod audit;
pub mod experiment;
mod folds;
mod messages;
mod messages_corpus;
mod page;
mod report;
mod rows;
mod statistics;
mod table;

pub use folds::MOST_FOLDS;
pub use messages::MessageReport;
pub use messages_corpus::message_facts;
pub use report::Report;
pub use rows::{Alignment, Evaluation, Scoring};
pub use table::grid;

use crate::{Corpus, Normalizer, Options, Result};

impl Normalizer {
    /// Scores the options' system on a corpus, case-sensitively and on the corpus' own units.
    pub fn evaluate(&self, gold: &Corpus, options: &Options) -> Result<Report> {
        let mut evaluation =
            Evaluation::new(gold, Some(&self.words()?.knowledge.lexicon), Scoring::default());
        evaluation.add_system(options.system, self, options)?;
        Ok(evaluation.report())
    }
}
