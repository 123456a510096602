//! `normwerk evaluate`

use super::shared::{Model, Reading, print, print_json, probability};
use crate::eval::{Evaluation, Scoring};
use crate::formats::{Purpose, ReadOptions, read_segments};
use crate::lexicon::{Lexicon, Sentence};
use crate::{Corpus, Options, Overrides, Result, System};
use std::path::PathBuf;

/// Score systems against gold forms
#[derive(clap::Args)]
#[command(after_help = "Examples:
  normwerk evaluate test.tsv -m my.model --system baseline,csmt,nmt,full
  normwerk evaluate test.tsv --predicted other-tool.tsv --train train.tsv --json
  normwerk evaluate test.tsv -m my.model --ceiling train.tsv --ceiling dev.tsv")]
pub struct Arguments {
    #[command(flatten)]
    contest: Contest,
    /// Print all figures as JSON
    #[arg(long)]
    json: bool,
}

/// What is compared, and how.
#[derive(clap::Args)]
pub struct Contest {
    /// The corpus with the right forms
    pub gold: PathBuf,
    #[command(flatten)]
    pub model: Model,
    /// The model's systems to score; may be repeated
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    system: Vec<System>,
    /// Another tool's output for the gold file's units, in the last column; may be repeated
    #[arg(long, value_name = "FILE")]
    pub predicted: Vec<PathBuf>,
    /// The corpus that such a tool learned from, for the categories and the baseline; may be repeated
    #[arg(long, value_name = "CORPUS")]
    pub train: Vec<PathBuf>,
    /// Add the ceiling: the baseline trained on this corpus and the gold file; may be repeated
    #[arg(long, value_name = "CORPUS")]
    pub ceiling: Vec<PathBuf>,
    /// Count a form as right in any letter case
    #[arg(long)]
    ignore_case: bool,
    /// Give the model the raw text, without the gold boundaries
    #[arg(long)]
    retokenize: bool,
    /// Leave a unit as it is if its best form is less probable than this
    #[arg(long, value_name = "P", default_value = "0", value_parser = probability)]
    min_confidence: f32,
    /// Pairs that always win
    #[arg(long, value_name = "FILE")]
    pub overrides: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

impl Contest {
    fn lexicon(&self, paths: &[PathBuf], also: Option<&Corpus>) -> Result<Option<Lexicon>> {
        let corpora =
            paths.iter().map(|path| self.reading.corpus(path)).collect::<Result<Vec<_>>>()?;
        let sentences: Vec<Sentence> =
            corpora.iter().chain(also).flat_map(Corpus::sentences).collect();
        Ok((!paths.is_empty()).then(|| Lexicon::train(&sentences.iter().collect::<Vec<_>>(), &[])))
    }

    /// Without `--system`, a model enters with `full`, or with all its systems if `every`.
    pub fn hold<'a>(&self, gold: &'a Corpus, every: bool) -> Result<Evaluation<'a>> {
        let needs_model = self.model.model.is_some()
            || !self.system.is_empty()
            || (self.predicted.is_empty() && self.train.is_empty());
        let model = needs_model.then(|| self.model.open()).transpose()?;
        let trained = self.lexicon(&self.train, None)?;
        let own = model.as_ref().and_then(|model| Some(&model.words().ok()?.knowledge.lexicon));
        let mut evaluation = Evaluation::new(
            gold,
            trained.as_ref().or(own),
            Scoring { ignore_case: self.ignore_case, retokenize: self.retokenize },
        );
        if let Some(model) = &model {
            let usual = if every { model.systems() } else { vec![System::Full] };
            let overrides = self
                .overrides
                .as_ref()
                .map(Overrides::open)
                .transpose()?
                .unwrap_or_default()
                .into();
            let options =
                Options { min_confidence: self.min_confidence, overrides, ..Options::default() };
            for &system in if self.system.is_empty() { &usual } else { &self.system } {
                evaluation.add_system(system, model, &Options { system, ..options.clone() })?;
            }
        } else if let Some(lexicon) = &trained {
            evaluation.add_baseline(System::Baseline, lexicon);
        }
        for path in &self.predicted {
            let segments = read_segments(
                path,
                &ReadOptions { purpose: Purpose::Predicted, ..self.reading.options() },
            )?;
            let name =
                if self.predicted.len() == 1 { "predicted".into() } else { path.to_string_lossy() };
            evaluation.add_predicted(name, &Corpus::new(path.display(), segments)?)?;
        }
        if let Some(lexicon) = self.lexicon(&self.ceiling, Some(gold))? {
            evaluation.add_baseline("ceiling", &lexicon);
        }
        Ok(evaluation)
    }
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let gold = self.contest.reading.corpus(&self.contest.gold)?;
        let report = self.contest.hold(&gold, false)?.report();
        if self.json { print_json(&report) } else { print(report) }
    }
}
