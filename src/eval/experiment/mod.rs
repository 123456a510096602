//! A grid of trainings and evaluations. Models are kept in a folder under a hash of what they were
//! made from, so rows share them, and a second run trains only what is missing.

mod grid;
mod plot;
mod results;
mod scoring;
mod trial;

pub use grid::Grid;

use crate::{Device, Error, Normalizer, Progress, Result, Trainer};
use results::{Point, Results, Series};
use scoring::Figures;
use std::path::Path;
use std::sync::Arc;
use trial::Trial;

/// Where and how an experiment runs.
pub struct Experiment<'a> {
    pub folder: &'a Path,
    pub device: Device,
    pub report: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Experiment<'_> {
    pub fn run(&self, grid: &Grid) -> Result<Results> {
        // A bad file in the last row must not show only after hours.
        for (row, config) in &grid.rows {
            Trial::all(grid, row, config, 1.0)?[0].key()?;
        }
        let models = self.folder.join("models");
        std::fs::create_dir_all(&models).map_err(Error::io(models.display()))?;
        let mut all = Vec::new();
        for (number, (row, config)) in (1..).zip(&grid.rows) {
            let mut shares = row.shares.clone();
            shares.sort_by(f64::total_cmp);
            let mut sizes = Vec::new();
            for share in shares {
                self.tell(format!("row {number} of {}: {}", grid.rows.len(), row.name));
                let trials = Trial::all(grid, row, config, share)?;
                let runs = trials.iter().map(|trial| self.hold(trial, &models));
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
    fn hold(&self, trial: &Trial, models: &Path) -> Result<(usize, Vec<Figures>)> {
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
