//! A grid of trainings and evaluations. Models are kept in a folder under a hash of what they were
//! made from, so rows share them, and a second run trains only what is missing.

mod grid;
mod plot;
mod results;
mod scoring;
mod trial;

use crate::files::Replace;
use crate::{Device, Error, Normalizer, Progress, Result, Trainer};
use grid::Grid;
use results::{Point, Results, Series};
use scoring::Figures;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use trial::Trial;

/// A table or a plot replaces one of ours.
const RESULTS: Replace = Replace::Kind(|start| {
    let start = String::from_utf8_lossy(start);
    start.contains("Training units") || start.contains("by the amount of training data")
});
const FILES: [&str; 4] = ["results.md", "results.csv", "results.tex", "curves.svg"];

/// A grid of trainings and evaluations, as `docs/experiments.md` describes it.
pub struct Experiment {
    grid: Grid,
    folder: PathBuf,
    device: Device,
    force: bool,
    report: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Experiment {
    /// Reads and checks a grid. `folder` is for the tables, the plot and the models.
    pub fn open(grid: impl AsRef<Path>, folder: impl Into<PathBuf>) -> Result<Self> {
        let (grid, folder) = (Grid::open(grid.as_ref())?, folder.into());
        Ok(Self { grid, folder, device: Device::Cpu, force: false, report: Arc::new(drop) })
    }

    /// Where the networks run.
    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Whether the tables may replace files that are no such tables.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Calls `report` with news, from any thread.
    pub fn on_progress(self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { report: Arc::new(report), ..self }
    }

    /// Trains what is missing, writes the tables and the plot, and returns the table in Markdown.
    pub fn run(&self) -> Result<String> {
        let results = self.results()?;
        let texts = [results.markdown(), results.csv(), results.latex()];
        for (name, text) in FILES.iter().zip(texts.into_iter().chain(results.plot())) {
            let path = self.folder.join(name);
            RESULTS
                .or_force(self.force)
                .write_with(&path, |file| file.write_all(text.as_bytes()))?;
            self.tell(format!("wrote {}", path.display()));
        }
        Ok(results.markdown())
    }

    fn results(&self) -> Result<Results> {
        let grid = &self.grid;
        // A bad file in the last row must not show only after hours.
        for (row, config) in &grid.rows {
            Trial::all(grid, row, config, 1.0)?[0].key()?;
        }
        let models = self.folder.join("models");
        std::fs::create_dir_all(&models).map_err(Error::io(models.display()))?;
        FILES
            .iter()
            .try_for_each(|name| RESULTS.or_force(self.force).check(&self.folder.join(name)))?;
        let mut all = Vec::new();
        for (number, (row, config)) in (1..).zip(&grid.rows) {
            let mut shares = row.shares.clone();
            shares.sort_by(f64::total_cmp);
            let mut sizes = Vec::new();
            for share in shares {
                self.tell(format!("row {number} of {}: {}", grid.rows.len(), row.name));
                let trials = Trial::all(grid, row, config, share)?;
                let runs = trials.iter().map(|trial| self.run_trial(trial, &models));
                sizes.push(runs.collect::<Result<Vec<_>>>()?);
            }
            for (at, system) in row.systems.iter().enumerate() {
                let point = |runs: &Vec<(usize, Vec<Figures>)>| {
                    let own = runs.iter().map(|(units, figures)| (*units, &figures[at]));
                    Point::new(&own.collect::<Vec<_>>())
                };
                let points = sizes.iter().map(point).collect();
                all.push(Series { row: row.name.clone(), system: system.to_string(), points });
            }
        }
        let (row, config) = &grid.rows[0];
        Ok(Results { columns: row.subject(config).columns(), series: all })
    }

    fn tell(&self, note: String) {
        (self.report)(Progress::Note(note));
    }

    /// The units that the trial trains on, and its figures.
    fn run_trial(&self, trial: &Trial, models: &Path) -> Result<(usize, Vec<Figures>)> {
        let units = trial.size();
        let path = models.join(format!("{:016x}.model", trial.key()?));
        if path.exists() {
            self.tell(format!("reusing {}", path.display()));
        } else {
            self.tell(format!("training {} on {units} units", path.display()));
            let equip = |trainer: Trainer| {
                let report = self.report.clone();
                let trainer = trainer.device(self.device).on_progress(move |news| report(news));
                trainer.checkpoints(self.folder.join("checkpoints"))
            };
            trial.train(equip)?.save(&path)?;
        }
        let all = trial.score(Normalizer::open(&path)?.on(self.device)?)?;
        for (system, figures) in trial.row.systems.iter().zip(&all) {
            let accuracy = figures.last().copied().flatten().unwrap_or_default();
            self.tell(format!("{system}: {:.2}%", 100.0 * accuracy));
        }
        Ok((units, all))
    }
}
