//! Python's values as the library's.

use normwerk::{
    Config, Corpus, Device, Error, Evaluator, FileJob, Half, Normalizer, NotamOptions, Options,
    Overrides, ReadOptions, Result, Trainer,
};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

pub type Pairs = Vec<(String, String)>;

/// A file, or its content as Python values.
#[derive(FromPyObject)]
pub enum Given<T> {
    File(PathBuf),
    Values(T),
}

impl Given<Vec<Pairs>> {
    pub fn corpus(self, reading: &ReadOptions) -> Result<Corpus> {
        match self {
            Self::File(path) => Corpus::read(path, reading),
            Self::Values(segments) => Corpus::from_pairs(segments),
        }
    }
}

/// The system, nbest, the least confidence and the overrides.
#[derive(FromPyObject)]
pub struct Settings(String, i64, f32, Given<Pairs>);

impl Settings {
    pub fn options(self) -> Result<Options> {
        let Self(system, nbest, min_confidence, overrides) = self;
        let mut options = Options::default();
        options.system = system.parse()?;
        options.nbest = nbest.try_into().unwrap_or(0);
        options.min_confidence = min_confidence;
        options.overrides = Arc::new(match overrides {
            Given::File(path) => Overrides::open(path)?,
            Given::Values(pairs) => {
                let mut overrides = Overrides::default();
                pairs.iter().for_each(|(source, form)| overrides.insert(source, form));
                overrides
            }
        });
        Ok(options)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Training {
    corpora: Vec<Given<Vec<Pairs>>>,
    dev: Option<Given<Vec<Pairs>>>,
    base: Option<PathBuf>,
    config: PathBuf,
    tasks: Vec<String>,
    target_texts: Vec<PathBuf>,
    wordlists: Vec<PathBuf>,
    lms: Vec<PathBuf>,
    raw_texts: Vec<PathBuf>,
    pretrained: Option<PathBuf>,
    seed: u64,
    device: String,
    checkpoints: Option<PathBuf>,
}

/// Warns if a GPU has to be passed over.
fn device(name: &str, reading: &ReadOptions) -> Result<Device> {
    let device: Device = name.parse()?;
    device.warning().into_iter().for_each(|warning| reading.warn("device", None, warning));
    Ok(device)
}

impl Training {
    pub fn train(self, reading: ReadOptions) -> Result<Normalizer> {
        let trainer = Trainer::new(Config::open(self.config)?).reading(reading.clone());
        let mut trainer = trainer.seed(self.seed).device(device(&self.device, &reading)?);
        for task in self.tasks {
            trainer = trainer.task(task.parse()?);
        }
        let corpus = |given: Given<_>| given.corpus(&reading);
        trainer = self.dev.map(corpus).transpose()?.into_iter().fold(trainer, Trainer::dev);
        trainer = self.base.into_iter().fold(trainer, Trainer::base);
        trainer = self.target_texts.into_iter().fold(trainer, Trainer::target_text);
        trainer = self.wordlists.into_iter().fold(trainer, Trainer::wordlist);
        trainer = self.lms.into_iter().fold(trainer, Trainer::lm);
        trainer = self.raw_texts.into_iter().fold(trainer, Trainer::raw_text);
        trainer = self.pretrained.into_iter().fold(trainer, Trainer::pretrained);
        trainer = self.checkpoints.into_iter().fold(trainer, Trainer::checkpoints);
        let files = self
            .corpora
            .iter()
            .map(|given| if let Given::File(path) = given { Some(path) } else { None });
        match files.collect::<Option<Vec<_>>>() {
            Some(files) => trainer.train_files(&files, None),
            None => {
                trainer.train(&self.corpora.into_iter().map(corpus).collect::<Result<Vec<_>>>()?)
            }
        }
    }
}

/// The device, and for NOTAMs the tables' folder, whether to expand, the beam and the half.
#[derive(FromPyObject)]
pub struct Setup(String, Option<PathBuf>, bool, Option<u8>, Option<String>);

impl Setup {
    pub fn apply(self, model: Normalizer, reading: &ReadOptions) -> Result<Normalizer> {
        let (Self(place, rules, expand, beam, half), mut notam) = (self, NotamOptions::default());
        (notam.rules, notam.expand, notam.beam) = (rules, expand, beam);
        notam.half = match half.as_deref() {
            None => None,
            Some("pointer") => Some(Half::Pointer),
            Some("generator") => Some(Half::Generator),
            Some(_) => {
                return Err(Error::Unsupported("the halves are pointer and generator".into()));
            }
        };
        model.with(&notam)?.on(device(&place, reading)?)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Comparing {
    models: Vec<(String, Py<crate::Model>)>,
    systems: Vec<String>,
    predicted: Vec<PathBuf>,
    ceiling: Vec<Given<Vec<Pairs>>>,
    ignore_case: bool,
    retokenize: bool,
    by: Option<String>,
    settings: Settings,
}

impl Comparing {
    /// The models that take the place of the one whose method was called.
    pub fn take_models(&mut self) -> Vec<(String, Py<crate::Model>)> {
        std::mem::take(&mut self.models)
    }

    pub fn evaluator(self, model: &Normalizer, reading: ReadOptions) -> Result<Evaluator<'_>> {
        let mut evaluator = Evaluator::default();
        evaluator.model = Some(model);
        evaluator.systems = self.systems.iter().map(|name| name.parse()).collect::<Result<_>>()?;
        evaluator.ceiling =
            self.ceiling.into_iter().map(|it| it.corpus(&reading)).collect::<Result<_>>()?;
        (evaluator.options, evaluator.predicted) = (self.settings.options()?, self.predicted);
        (evaluator.ignore_case, evaluator.retokenize) = (self.ignore_case, self.retokenize);
        (evaluator.reading, evaluator.by) = (reading, self.by);
        Ok(evaluator)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Writing {
    output: PathBuf,
    to: Option<String>,
    force: bool,
    strict: bool,
    skip_existing: bool,
    metadata: bool,
    token_sheet: bool,
    pseudonymize: bool,
    key_file: Option<PathBuf>,
}

impl Writing {
    pub fn apply(self, job: FileJob) -> Result<FileJob> {
        let job = job
            .output(self.output)
            .force(self.force)
            .strict(self.strict)
            .skip_existing(self.skip_existing);
        let mut job = job.metadata(self.metadata).token_sheet(self.token_sheet);
        if self.pseudonymize || self.key_file.is_some() {
            job = job.pseudonymize(self.key_file);
        }
        let to = self.to.map(|name| name.parse()).transpose().map_err(Error::Unsupported)?;
        Ok(to.into_iter().fold(job, FileJob::to))
    }
}
