//! The native half of the Python package. All work runs without the GIL, and results cross as JSON.

use normwerk::{Config, Corpus, Device, Error, Normalizer, Options, Overrides, Trainer};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

pyo3::create_exception!(normwerk, NormwerkError, PyValueError, "Bad input, or a damaged model.");

/// This process' threads. A forked child has none of its parent's, and would wait for them for
/// ever. The GIL keeps a fork from happening under the lock.
fn pool(_: Python) -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let mut current = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    match *current {
        Some((owner, pool)) if owner == std::process::id() => Ok(pool),
        _ => {
            let pool = ThreadPoolBuilder::new().build();
            let pool = pool.map_err(|error| PyOSError::new_err(error.to_string()))?;
            Ok(current.insert((std::process::id(), Box::leak(Box::new(pool)))).1)
        }
    }
}

/// Runs a job while other Python threads go on.
fn run<T: Send>(py: Python, job: impl FnOnce() -> normwerk::Result<T> + Send) -> PyResult<T> {
    let pool = pool(py)?;
    py.detach(|| pool.install(job)).map_err(|error| match &error {
        // Python picks the subclass, such as FileNotFoundError, by the number.
        Error::Io { file, cause, .. } => {
            PyOSError::new_err((cause.raw_os_error(), cause.kind().to_string(), file.clone()))
        }
        _ => NormwerkError::new_err(error.to_string()),
    })
}

fn device(name: &str) -> normwerk::Result<Device> {
    match name {
        "auto" => Ok(Device::Auto),
        "cpu" => Ok(Device::Cpu),
        "cuda" => Ok(Device::Cuda),
        _ => Err(Error::Unsupported(format!("no device `{name}`: there are auto, cpu and cuda"))),
    }
}

type Pairs = Vec<(String, String)>;

/// A file, or its content as Python values.
#[derive(FromPyObject)]
enum Given<T> {
    File(PathBuf),
    Values(T),
}

impl Given<Vec<Pairs>> {
    fn corpus(self) -> normwerk::Result<Corpus> {
        match self {
            Self::File(path) => Corpus::open(path),
            Self::Values(segments) => Corpus::from_pairs(segments),
        }
    }
}

/// The system, nbest, the least confidence and the overrides.
#[derive(FromPyObject)]
struct Settings(String, i64, f32, Given<Pairs>);

impl Settings {
    fn options(self) -> normwerk::Result<Options> {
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
struct Training {
    corpora: Vec<Given<Vec<Pairs>>>,
    dev: Option<Given<Vec<Pairs>>>,
    config: PathBuf,
    target_texts: Vec<PathBuf>,
    wordlists: Vec<PathBuf>,
    lms: Vec<PathBuf>,
    seed: u64,
    device: String,
    checkpoints: Option<PathBuf>,
}

impl Training {
    fn train(self) -> normwerk::Result<Normalizer> {
        let mut trainer =
            Trainer::new(Config::open(self.config)?).seed(self.seed).device(device(&self.device)?);
        trainer = self.dev.map(Given::corpus).transpose()?.into_iter().fold(trainer, Trainer::dev);
        trainer = self.target_texts.into_iter().fold(trainer, Trainer::target_text);
        trainer = self.wordlists.into_iter().fold(trainer, Trainer::wordlist);
        trainer = self.lms.into_iter().fold(trainer, Trainer::lm);
        trainer = self.checkpoints.into_iter().fold(trainer, Trainer::checkpoints);
        trainer.train(&self.corpora.into_iter().map(Given::corpus).collect::<Result<Vec<_>, _>>()?)
    }
}

#[pyclass(frozen, module = "normwerk._native")]
struct Model(Normalizer);

#[pymethods]
impl Model {
    #[staticmethod]
    fn open(py: Python, model: PathBuf, on: &str) -> PyResult<Self> {
        run(py, || Normalizer::open(model)?.on(device(on)?)).map(Self)
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8], on: &str) -> PyResult<Self> {
        run(py, || Normalizer::from_bytes(data)?.on(device(on)?)).map(Self)
    }

    #[staticmethod]
    fn train(py: Python, training: Training) -> PyResult<Self> {
        run(py, || training.train()).map(Self)
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        run(py, || Ok(self.0.to_bytes()))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        run(py, || self.0.save(path))
    }

    fn systems(&self) -> Vec<String> {
        self.0.systems().iter().map(ToString::to_string).collect()
    }

    fn normalize(&self, py: Python, texts: Vec<String>, settings: Settings) -> PyResult<String> {
        run(py, || {
            let results = self.0.normalize(&texts, &settings.options()?)?;
            Ok(serde_json::to_string(&results).expect("plain data"))
        })
    }

    fn normalize_tokens(
        &self,
        py: Python,
        segments: Vec<Vec<String>>,
        settings: Settings,
    ) -> PyResult<String> {
        run(py, || {
            let results = self.0.normalize_tokens(&segments, &settings.options()?)?;
            Ok(serde_json::to_string(&results).expect("plain data"))
        })
    }

    /// The accuracy, all figures as JSON, and the tables.
    fn evaluate(
        &self,
        py: Python,
        gold: Given<Vec<Pairs>>,
        settings: Settings,
    ) -> PyResult<(f64, String, String)> {
        run(py, || {
            let report = self.0.evaluate(&gold.corpus()?, &settings.options()?)?;
            let figures = serde_json::to_string(&report).expect("plain data");
            Ok((report.accuracy(), figures, report.to_string()))
        })
    }
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Model, NormwerkError};
}
