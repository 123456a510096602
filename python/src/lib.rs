//! The native half of the Python package. All work runs without the GIL, and results cross as JSON.

mod arguments;
mod runtime;

use arguments::{Comparing, Given, Pairs, Settings, Setup, Training, Writing};
use normwerk::{FileJob, Message, Normalizer};
use pyo3::prelude::*;
use runtime::{NormwerkError, Reading, read, run};
use std::ffi::OsString;
use std::path::PathBuf;

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("plain data")
}

#[pyclass(frozen, module = "normwerk._native")]
pub struct Model(Normalizer);

#[pymethods]
impl Model {
    #[staticmethod]
    fn open(py: Python, model: Option<PathBuf>, setup: Setup) -> PyResult<Self> {
        let open = || model.map_or_else(Normalizer::builtin, Normalizer::open);
        read(py, Reading::new(), |reading| setup.apply(open()?, &reading)).map(Self)
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8], setup: Setup) -> PyResult<Self> {
        read(py, Reading::new(), |reading| setup.apply(Normalizer::from_bytes(data)?, &reading))
            .map(Self)
    }

    #[staticmethod]
    fn train(py: Python, training: Training, reading: Reading) -> PyResult<Self> {
        read(py, reading, |reading| training.train(reading)).map(Self)
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        run(py, || Ok(self.0.to_bytes()))
    }

    fn save(&self, py: Python, path: PathBuf, force: bool) -> PyResult<()> {
        run(py, || self.0.save_over(path, force))
    }

    fn systems(&self) -> Vec<String> {
        self.0.systems().iter().map(ToString::to_string).collect()
    }

    fn normalize(&self, py: Python, texts: Vec<String>, settings: Settings) -> PyResult<String> {
        run(py, || Ok(json(&self.0.normalize(&texts, &settings.options()?)?)))
    }

    fn normalize_tokens(
        &self,
        py: Python,
        segments: Vec<Vec<String>>,
        settings: Settings,
    ) -> PyResult<String> {
        run(py, || Ok(json(&self.0.normalize_tokens(&segments, &settings.options()?)?)))
    }

    fn normalize_files(
        &self,
        py: Python,
        inputs: Vec<PathBuf>,
        output: Writing,
        settings: Settings,
        reading: Reading,
    ) -> PyResult<()> {
        read(py, reading, |reading| {
            output.apply(FileJob::open(inputs, &reading)?)?.run(&self.0, &settings.options()?)
        })
    }

    fn check(&self, py: Python, text: &str) -> PyResult<String> {
        run(py, || Ok(json(&self.0.for_notams().check_notams(text)?.findings)))
    }

    fn expand(&self, py: Python, texts: Vec<String>) -> PyResult<String> {
        run(py, || Ok(json(&self.0.for_notams().expand(&texts)?)))
    }

    fn wordings(
        &self,
        py: Python,
        pairs: Given<Pairs>,
        fewest: usize,
        reading: Reading,
    ) -> PyResult<String> {
        read(py, reading, |reading| {
            let pairs = match pairs {
                Given::File(path) => Message::read_pairs(path, &reading)?,
                Given::Values(pairs) => Message::from_pairs(pairs),
            };
            Ok(json(&self.0.for_notams().wordings(&pairs, fewest)?.wordings))
        })
    }

    /// The explanation as JSON and as a table.
    fn explain(&self, py: Python, text: &str) -> PyResult<(String, String)> {
        run(py, || self.0.explain(text).map(|it| (json(&it), it.to_string())))
    }

    fn classify(
        &self,
        py: Python,
        messages: Given<Vec<String>>,
        task: Option<&str>,
        reading: Reading,
    ) -> PyResult<String> {
        read(py, reading, |reading| {
            let messages = match messages {
                Given::File(path) => Message::read(path, &reading)?,
                Given::Values(texts) => Message::from_texts(&texts),
            };
            Ok(json(&self.0.classify(&messages, task.map(str::parse).transpose()?)?))
        })
    }

    /// The accuracy, all figures as JSON, and the tables. `html` has the page's path, its title and
    /// whether to replace any file.
    fn compare(
        &self,
        py: Python,
        gold: Given<Vec<Pairs>>,
        mut comparing: Comparing,
        html: Option<(PathBuf, String, bool)>,
        table: Option<(PathBuf, bool)>,
        reading: Reading,
    ) -> PyResult<(f64, String, String)> {
        let models = comparing.take_models();
        read(py, reading, |reading| {
            let mut evaluator = comparing.evaluator(&self.0, reading)?;
            evaluator.models =
                models.iter().map(|(name, it)| (name.clone(), &it.get().0)).collect();
            let comparison = match gold {
                Given::File(path) => evaluator.compare_file(path)?,
                values => evaluator.compare(&values.corpus(&evaluator.reading)?)?,
            };
            html.into_iter()
                .try_for_each(|(path, title, force)| comparison.save_page(path, &title, force))?;
            table.into_iter().try_for_each(|(path, force)| comparison.save_table(path, force))?;
            Ok((comparison.accuracy(), json(&comparison), comparison.to_string()))
        })
    }
}

/// Runs the `normwerk` command, and gives its exit code. Once in a process.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| normwerk::command(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Model, NormwerkError, command};
}
