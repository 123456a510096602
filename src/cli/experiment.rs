//! `normwerk experiment`

use super::output::print;
use normwerk::{Device, Experiment, Result};
use std::path::PathBuf;

/// Train and score a grid of models, cross-validate, or draw learning curves
#[derive(clap::Args)]
#[command(after_help = r#"Example:
  normwerk experiment grid.toml -o results

with this in grid.toml:
  train = ["train.tsv"]
  config.preset = "fast"

  [[row]]
  name = "Test set"
  test = "test.tsv"
  systems = ["baseline", "csmt", "full"]

  [[row]]
  name = "Learning curve, cross-validated"
  folds = 5
  shares = [0.25, 0.5, 1]

After an interruption or a change of the grid, the same command trains only what is missing."#)]
pub struct Arguments {
    /// The grid, in TOML
    file: PathBuf,
    /// The folder for the tables, the plot and the models [default: NAME-results for NAME.toml]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Where the networks run
    #[arg(long, default_value = "auto", ignore_case = true)]
    device: Device,
    /// Replace a file that is no table of results
    #[arg(long)]
    force: bool,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let usual = format!("{}-results", self.file.file_stem().unwrap_or_default().display());
        let experiment = Experiment::open(&self.file, self.output.unwrap_or(usual.into()))?;
        let experiment =
            experiment.device(super::arguments::announced(self.device)).force(self.force);
        print(experiment.on_progress(super::progress::reporter()).run()?)
    }
}
