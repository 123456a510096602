//! Running a job of the library from Python: its threads, its warnings and its errors.

use normwerk::{Error, ReadOptions, Remedy};
use pyo3::exceptions::{PyOSError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Mutex, PoisonError, mpsc};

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
pub fn run<T: Send>(py: Python, job: impl FnOnce() -> normwerk::Result<T> + Send) -> PyResult<T> {
    let pool = pool(py)?;
    py.detach(|| pool.install(job)).map_err(|error| match &error {
        // Python picks the subclass, such as FileNotFoundError, by the number.
        Error::Io { file, cause, .. } => {
            PyOSError::new_err((cause.raw_os_error(), cause.kind().to_string(), file.clone()))
        }
        _ => NormwerkError::new_err(error.render(argument)),
    })
}

/// The keyword argument that mends a problem. `from` is a keyword of Python's own.
fn argument(remedy: &Remedy) -> String {
    match (if remedy.option == "from" { "format" } else { remedy.option }, remedy.value) {
        (name, Some(value)) => format!("{name}=\"{value}\""),
        (name, None) if name == "force" || ReadOptions::SWITCHES.contains(&name) => {
            format!("{name}=True")
        }
        (name, None) => format!("{name}="),
    }
}

/// The options of reading, each with its name.
pub type Reading = Vec<(String, String)>;

/// Runs a job that reads files, and then issues their warnings.
pub fn read<T: Send>(
    py: Python,
    reading: Reading,
    job: impl FnOnce(ReadOptions) -> normwerk::Result<T> + Send,
) -> PyResult<T> {
    let (sender, warnings) = mpsc::channel();
    let mut options =
        ReadOptions::default().on_warning(move |it| drop(sender.send(it.render(argument))));
    for (name, value) in reading {
        let set = options.set(if name == "format" { "from" } else { &name }, &value);
        set.map_err(|problem| NormwerkError::new_err(format!("{name}: {problem}")))?;
    }
    let result = run(py, || job(options));
    for warning in warnings.try_iter() {
        let category = py.get_type::<PyUserWarning>();
        py.import("warnings")?.call_method1("warn", (warning, category, 2))?;
    }
    result
}
