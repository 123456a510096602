//! `normwerk evaluate`

use super::arguments::{ChoiceArguments, ModelArguments, ReadArguments};
use super::output::{print, print_json};
use normwerk::{Comparison, Corpus, Evaluator, Result, System, keep_inputs};
use std::path::PathBuf;

/// Score systems against gold forms
#[derive(clap::Args)]
#[command(after_help = "Examples:
  normwerk evaluate test.tsv -m my.model --system baseline,csmt,nmt,full
  normwerk evaluate test.tsv --predicted other-tool.tsv --train train.tsv --json
  normwerk evaluate test.tsv -m my.model --ceiling train.tsv --ceiling dev.tsv
  normwerk evaluate test.conllu -m gsw -m my.model --by upos --table upos.tex
  normwerk evaluate notams.jsonl -m notam")]
pub struct Arguments {
    #[command(flatten)]
    systems: Systems,
    /// Print all figures as JSON
    #[arg(long)]
    json: bool,
}

/// What is compared, and how.
#[derive(clap::Args)]
pub struct Systems {
    /// The corpus with the right forms
    pub gold: PathBuf,
    #[command(flatten)]
    model: ModelArguments,
    /// The model's systems to score; may be repeated
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    system: Vec<System>,
    /// Another tool's output for the gold file's units, in the last column; may be repeated
    #[arg(long, value_name = "FILE")]
    predicted: Vec<PathBuf>,
    /// The corpus that such a tool learned from, for the categories and the baseline; may be repeated
    #[arg(long, value_name = "CORPUS")]
    train: Vec<PathBuf>,
    /// Add the ceiling: the baseline trained on this corpus and the gold file; may be repeated
    #[arg(long, value_name = "CORPUS")]
    ceiling: Vec<PathBuf>,
    /// Score whole messages, as is done for every NOTAM model: BLEU, ROUGE and numbers
    #[arg(long)]
    messages: bool,
    /// Count a form as right in any letter case
    #[arg(long)]
    ignore_case: bool,
    /// Give the model the raw text, without the gold boundaries
    #[arg(long)]
    retokenize: bool,
    /// Give the accuracy for each value of this column too, such as a part of speech or a speaker
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// Write the accuracy by that column, or by category, as .csv, .md or .tex
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
    /// Replace a file that holds something else
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    choice: ChoiceArguments,
    #[command(flatten)]
    reading: ReadArguments,
}

impl Systems {
    /// The files that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        let lists = [&self.predicted, &self.train, &self.ceiling].into_iter().flatten();
        lists.chain(&self.model.model).chain(&self.choice.overrides).chain([&self.gold])
    }

    /// Without `--system`, a model is scored with the `usual` ones. None stands for all.
    pub fn compare(&self, usual: Option<System>) -> Result<Comparison> {
        let needs_model = !self.model.model.is_empty()
            || !self.system.is_empty()
            || (self.predicted.is_empty() && self.train.is_empty());
        keep_inputs(&self.table, self.inputs())?;
        let several = if self.model.model.len() > 1 { &self.model.model[..] } else { &[] };
        let models = several.iter().map(|name| self.model.open_one(Some(name)));
        let models = models.collect::<Result<Vec<_>>>()?;
        let model = (needs_model && models.is_empty()).then(|| self.model.open()).transpose()?;
        let (mut evaluator, reading) = (Evaluator::default(), self.reading.options());
        let read = |paths: &[PathBuf]| {
            paths.iter().map(|path| Corpus::read(path, &reading)).collect::<Result<_>>()
        };
        evaluator.model = model.as_ref();
        evaluator.models = several.iter().map(|it| it.display().to_string()).zip(&models).collect();
        evaluator.by = self.by.clone();
        evaluator.systems =
            if self.system.is_empty() { Vec::from_iter(usual) } else { self.system.clone() };
        evaluator.options = self.choice.options()?;
        evaluator.predicted = self.predicted.clone();
        (evaluator.train, evaluator.ceiling) = (read(&self.train)?, read(&self.ceiling)?);
        (evaluator.messages, evaluator.ignore_case) = (self.messages, self.ignore_case);
        (evaluator.retokenize, evaluator.notam) = (self.retokenize, self.model.notam());
        evaluator.reading = reading;
        let comparison = evaluator.compare_file(&self.gold)?;
        self.table.iter().try_for_each(|path| comparison.save_table(path, self.force))?;
        Ok(comparison)
    }
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let comparison = self.systems.compare(Some(System::Full))?;
        if self.json { print_json(&comparison) } else { print(comparison) }
    }
}
