//! Setting systems and other tools beside the gold forms.

use super::groups::Groups;
use super::messages::MessageReport;
use super::page::is_page;
use super::report::Report;
use super::rows::{Evaluation, Scoring};
use crate::files::Replace;
use crate::notam::{Message, NotamOptions};
use crate::words::Lexicon;
use crate::{Corpus, Error, Normalizer, Options, Result, System};
use normwerk_formats::{Purpose, ReadOptions, read_segments};
use serde::{Serialize, Serializer};
use std::fmt;
use std::path::{Path, PathBuf};

/// A report replaces a report.
const PAGE: Replace = Replace::Kind(is_page);

/// What is compared, and how. Start from `Evaluator::default()` and set what differs.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Evaluator<'a> {
    /// None if only other tools are scored.
    pub model: Option<&'a Normalizer>,
    /// Models to score in place of `model`, each with its name. The first gives the categories.
    pub models: Vec<(String, &'a Normalizer)>,
    /// A column or other metadata, for whose values the accuracy is given too.
    pub by: Option<String>,
    /// The model's systems to score. If there are none, all are.
    pub systems: Vec<System>,
    /// What the systems run with.
    pub options: Options,
    /// Other tools' outputs for the gold units.
    pub predicted: Vec<PathBuf>,
    /// What such a tool learned from, for the categories and the baseline.
    pub train: Vec<Corpus>,
    /// If there are any, the ceiling is scored: the baseline trained on these and the gold corpus.
    pub ceiling: Vec<Corpus>,
    /// Whether whole messages are scored, as they are for every NOTAM model.
    pub messages: bool,
    /// Whether a form is right in any letter case.
    pub ignore_case: bool,
    /// Whether the model gets the raw text, without the gold boundaries.
    pub retokenize: bool,
    /// Has the tables of the guard that other tools' messages go through.
    pub notam: NotamOptions,
    /// How the files are read.
    pub reading: ReadOptions,
}

pub(super) enum Results {
    Words(Evaluation),
    Messages(MessageReport),
}

/// The systems' outputs beside the gold forms. It prints as tables, and serializes to what
/// `normwerk evaluate --json` writes.
pub struct Comparison(pub(super) Results);

fn lexicon<'a>(corpora: impl Iterator<Item = &'a Corpus>) -> Lexicon {
    let sentences: Vec<_> = corpora.flat_map(Corpus::sentences).collect();
    Lexicon::train(&sentences.iter().collect::<Vec<_>>())
}

impl Evaluator<'_> {
    fn scores_messages(&self) -> bool {
        self.messages || self.model.is_some_and(Normalizer::is_for_notams)
    }

    /// Scores on a file with gold forms.
    pub fn compare_file(&self, gold: impl AsRef<Path>) -> Result<Comparison> {
        match self.scores_messages() {
            true => self.messages(&Message::read_for(Purpose::Gold, gold.as_ref(), &self.reading)?),
            false => {
                let mut reading = self.reading.clone();
                reading.with_columns = self.by.is_some();
                self.compare(&Corpus::read(gold, &reading)?)
            }
        }
    }

    /// Scores on a corpus.
    pub fn compare(&self, gold: &Corpus) -> Result<Comparison> {
        match self.scores_messages() {
            true => self.messages(&Message::all_of(gold)),
            false => self.words(gold).map(|words| Comparison(Results::Words(words))),
        }
    }

    /// The options of each system to score.
    fn runs(&self, model: &Normalizer) -> Vec<Options> {
        let systems = if self.systems.is_empty() { model.systems() } else { self.systems.clone() };
        systems.into_iter().map(|system| Options { system, ..self.options.clone() }).collect()
    }

    fn name_of(&self, predicted: &Path) -> String {
        if self.predicted.len() == 1 { "predicted".into() } else { predicted.display().to_string() }
    }

    fn words(&self, gold: &Corpus) -> Result<Evaluation> {
        let trained = (!self.train.is_empty()).then(|| lexicon(self.train.iter()));
        let first = self.models.first().map(|it| it.1).or(self.model);
        let own = first.map(Normalizer::words).transpose()?.map(|it| &it.knowledge.lexicon);
        let scoring = Scoring { ignore_case: self.ignore_case, retokenize: self.retokenize };
        let mut evaluation = Evaluation::new(gold, trained.as_ref().or(own), scoring);
        self.by.iter().try_for_each(|name| evaluation.group_by(gold, name))?;
        if !self.models.is_empty() {
            for (name, model) in &self.models {
                for run in self.runs(model) {
                    model.words()?;
                    evaluation.add_system(gold, model, &run)?;
                    let column = evaluation.columns.last_mut().expect("just added");
                    let is_alone = self.systems.len() == 1;
                    column.name =
                        if is_alone { name.clone() } else { format!("{name} {}", run.system) };
                }
            }
        } else if let Some(model) = self.model {
            self.runs(model).iter().try_for_each(|run| evaluation.add_system(gold, model, run))?;
        } else if let Some(lexicon) = &trained {
            evaluation.add_baseline(System::Baseline, lexicon);
        }
        for path in &self.predicted {
            let segments = read_segments(path, &self.reading.for_purpose(Purpose::Predicted))?;
            let predicted = Corpus::new(path.display(), segments)?;
            evaluation.add_predicted(gold, self.name_of(path), &predicted)?;
        }
        if !self.ceiling.is_empty() {
            evaluation.add_baseline("ceiling", &lexicon(self.ceiling.iter().chain([gold])));
        }
        Ok(evaluation)
    }

    /// Every system, and every other tool, is scored with and without the guard.
    fn messages(&self, gold: &[Message]) -> Result<Comparison> {
        let has_corpora = !self.train.is_empty() || !self.ceiling.is_empty();
        if has_corpora || !self.options.overrides.is_empty() || self.ignore_case || self.retokenize
        {
            return Err(Error::unsupported(
                "`train`, `ceiling`, `overrides`, `ignore_case` and `retokenize` are for words, \
                 not for whole messages",
            ));
        }
        if self.by.is_some() || !self.models.is_empty() {
            return Err(Error::unsupported("groups and several models are for words only"));
        }
        let (texts, mut report) = (Message::texts(gold), MessageReport::new(gold));
        if let Some(model) = self.model {
            let notam = model.notam()?;
            for options @ Options { system, .. } in &self.runs(model) {
                model.check(options)?;
                let rewrites = notam.rewrite(&texts, options, model.device);
                report.add(system, rewrites.into_iter().map(|rewrite| rewrite.text).collect());
                report.add(unguarded(system), notam.unguarded(&texts, *system, model.device));
            }
        }
        let rules = self.notam.rules()?;
        for path in &self.predicted {
            let predicted = Message::read_for(Purpose::Predicted, path, &self.reading)?;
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
            report.add(self.name_of(path), guarded.collect());
            report.add(unguarded(self.name_of(path)), outputs);
        }
        Ok(Comparison(Results::Messages(report)))
    }
}

/// What a system is called where it is scored without the guard.
pub(super) fn unguarded(name: impl fmt::Display) -> String {
    format!("{name}, no guard")
}

impl Normalizer {
    /// Scores the options' system on a corpus, case-sensitively and on the corpus' own units.
    pub fn evaluate(&self, gold: &Corpus, options: &Options) -> Result<Report> {
        let (systems, options) = (vec![options.system], options.clone());
        let evaluator = Evaluator { model: Some(self), systems, options, ..Evaluator::default() };
        Ok(evaluator.words(gold)?.report())
    }
}

impl Comparison {
    /// The share of units, or of whole messages, that the first system got right.
    pub fn accuracy(&self) -> f64 {
        match &self.0 {
            Results::Words(words) => words.accuracy(),
            Results::Messages(report) => report.accuracy(),
        }
    }

    /// A self-contained HTML page with every unit in its context, or every message with its edits.
    pub fn page(&self, title: &str) -> String {
        match &self.0 {
            Results::Words(words) => words.page(title),
            Results::Messages(report) => report.page(title),
        }
    }

    /// Writes the page. It replaces another such page, and with `force` any file.
    pub fn save_page(&self, path: impl AsRef<Path>, title: &str, force: bool) -> Result<()> {
        let page = self.page(title);
        PAGE.or_force(force).write_with(path.as_ref(), |file| file.write_all(page.as_bytes()))
    }

    /// Writes the accuracy of each group, or else of each category, as CSV, Markdown or LaTeX, as
    /// the extension says. Only `force` replaces a file.
    pub fn save_table(&self, path: impl AsRef<Path>, force: bool) -> Result<()> {
        let Results::Words(words) = &self.0 else {
            return Err(Error::unsupported("that table is for words only"));
        };
        let table = Groups::writer(path.as_ref())?(&words.groups());
        Replace::Nothing
            .or_force(force)
            .write_with(path.as_ref(), |it| it.write_all(table.as_bytes()))
    }

    /// Fails now if [`Self::save_page`] would fail after a long comparison.
    pub fn check_saving(path: impl AsRef<Path>, force: bool) -> Result<()> {
        PAGE.or_force(force).check(path.as_ref())
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Results::Words(words) => words.report().fmt(formatter),
            Results::Messages(report) => report.fmt(formatter),
        }
    }
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Results::Words(words) => words.report().serialize(serializer),
            Results::Messages(report) => report.serialize(serializer),
        }
    }
}
