//! `normwerk evaluate`

use super::notam::messages;
use super::shared::{Model, Reading, print, print_json, probability};
use crate::eval::{Evaluation, MessageReport, Scoring};
use crate::formats::{Purpose, ReadOptions, read_segments};
use crate::lexicon::{Lexicon, Sentence};
use crate::model::notam::Message;
use crate::{Corpus, Error, Normalizer, Options, Overrides, Result, System};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

/// Score systems against gold forms
#[derive(clap::Args)]
#[command(after_help = "Examples:
  normwerk evaluate test.tsv -m my.model --system baseline,csmt,nmt,full
  normwerk evaluate test.tsv --predicted other-tool.tsv --train train.tsv --json
  normwerk evaluate test.tsv -m my.model --ceiling train.tsv --ceiling dev.tsv
  normwerk evaluate notams.jsonl -m notam")]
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
    /// Score whole messages, as is done for every NOTAM model: BLEU, ROUGE and numbers
    #[arg(long)]
    messages: bool,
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
    #[arg(skip)]
    opened: OnceCell<Normalizer>,
}

impl Contest {
    fn lexicon(&self, paths: &[PathBuf], also: Option<&Corpus>) -> Result<Option<Lexicon>> {
        let corpora =
            paths.iter().map(|path| self.reading.corpus(path)).collect::<Result<Vec<_>>>()?;
        let sentences: Vec<Sentence> =
            corpora.iter().chain(also).flat_map(Corpus::sentences).collect();
        Ok((!paths.is_empty()).then(|| Lexicon::train(&sentences.iter().collect::<Vec<_>>(), &[])))
    }

    /// The model, unless only other tools are scored.
    fn open(&self) -> Result<Option<&Normalizer>> {
        let needs_model = self.model.model.is_some()
            || !self.system.is_empty()
            || (self.predicted.is_empty() && self.train.is_empty());
        if needs_model && self.opened.get().is_none() {
            let model = self.model.open()?;
            self.opened.get_or_init(|| model);
        }
        Ok(self.opened.get())
    }

    /// The gold file, if whole messages are scored.
    pub fn gold_messages(&self) -> Result<Option<Vec<Message>>> {
        let wanted = self.messages || self.open()?.is_some_and(|model| model.notam().is_ok());
        wanted.then(|| messages(&self.gold, &self.reading, Purpose::Gold)).transpose()
    }

    fn systems(&self, model: &Normalizer, every: bool) -> Vec<System> {
        match self.system.is_empty() {
            false => self.system.clone(),
            true if every => model.systems(),
            true => vec![System::Full],
        }
    }

    /// As [`Self::hold`]. Every system, and every other tool, enters with and without the guard.
    pub fn hold_messages<'a>(&self, gold: &'a [Message], every: bool) -> Result<MessageReport<'a>> {
        let has_files =
            !self.train.is_empty() || !self.ceiling.is_empty() || self.overrides.is_some();
        if has_files || self.ignore_case || self.retokenize {
            return Err(Error::Unsupported(
                "--train, --ceiling, --overrides, --ignore-case and --retokenize are for words, not for whole messages".into(),
            ));
        }
        let texts: Vec<&str> = gold.iter().map(|message| &*message.text).collect();
        let mut report = MessageReport::new(gold);
        if let Some(model) = self.open()? {
            let notam = model.notam()?;
            for system in self.systems(model, every) {
                let options =
                    Options { system, min_confidence: self.min_confidence, ..Options::default() };
                model.check(&options)?;
                report.add(
                    system,
                    notam
                        .rewrite(&texts, &options, model.device)
                        .into_iter()
                        .map(|rewrite| rewrite.text)
                        .collect(),
                );
                report.add(
                    format!("{system}, no guard"),
                    notam.unguarded(&texts, system, model.device),
                );
            }
        }
        let rules = self.model.tables.rules()?;
        for path in &self.predicted {
            let predicted = messages(path, &self.reading, Purpose::Predicted)?;
            let stray =
                predicted.iter().zip(&texts).find(|(own, text)| !Message::same(&own.text, text));
            if stray.is_some() || predicted.len() != texts.len() {
                let problem =
                    format!("expected the {} messages of the gold file, in its order", texts.len());
                return Err(Error::input(path.display(), stray.map(|pair| pair.0.line), problem));
            }
            let outputs: Vec<String> =
                predicted.into_iter().filter_map(|message| message.gold).collect();
            let guarded =
                texts.iter().zip(&outputs).map(|(text, output)| rules.choose(text, [output]).text);
            let name = self.name_of(path);
            report.add(&name, guarded.collect());
            report.add(format!("{name}, no guard"), outputs);
        }
        Ok(report)
    }

    fn name_of(&self, predicted: &Path) -> String {
        if self.predicted.len() == 1 { "predicted".into() } else { predicted.display().to_string() }
    }

    /// Without `--system`, a model enters with `full`, or with all its systems if `every`.
    pub fn hold<'a>(&self, gold: &'a Corpus, every: bool) -> Result<Evaluation<'a>> {
        let model = self.open()?;
        let trained = self.lexicon(&self.train, None)?;
        let own = model.map(Normalizer::words).transpose()?.map(|words| &words.knowledge.lexicon);
        let mut evaluation = Evaluation::new(
            gold,
            trained.as_ref().or(own),
            Scoring { ignore_case: self.ignore_case, retokenize: self.retokenize },
        );
        if let Some(model) = model {
            let overrides = self
                .overrides
                .as_ref()
                .map(Overrides::open)
                .transpose()?
                .unwrap_or_default()
                .into();
            let options =
                Options { min_confidence: self.min_confidence, overrides, ..Options::default() };
            for system in self.systems(model, every) {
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
            evaluation
                .add_predicted(self.name_of(path), &Corpus::new(path.display(), segments)?)?;
        }
        if let Some(lexicon) = self.lexicon(&self.ceiling, Some(gold))? {
            evaluation.add_baseline("ceiling", &lexicon);
        }
        Ok(evaluation)
    }
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        if let Some(gold) = self.contest.gold_messages()? {
            let report = self.contest.hold_messages(&gold, false)?;
            return if self.json { print_json(&report) } else { print(report) };
        }
        let gold = self.contest.reading.corpus(&self.contest.gold)?;
        let report = self.contest.hold(&gold, false)?.report();
        if self.json { print_json(&report) } else { print(report) }
    }
}
