//! `normwerk experiment`

use super::shared::print;
use crate::eval::experiment::{Experiment, Grid};
use crate::files::write_file;
use crate::{Device, Result};
use std::path::{Path, PathBuf};
use std::sync::Arc;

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
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let grid = Grid::open(&self.file)?;
        let name = self.file.file_stem().unwrap_or_default().display();
        let usual = format!("{name}-results");
        let folder = self.output.as_deref().unwrap_or(Path::new(&usual));
        let report = Arc::new(super::progress::reporter());
        let results = Experiment { folder, device: self.device, report }.run(&grid)?;
        let tables = [
            ("results.md", results.markdown()),
            ("results.csv", results.csv()),
            ("results.tex", results.latex()),
        ];
        for (name, text) in tables.into_iter().chain(results.plot().map(|svg| ("curves.svg", svg)))
        {
            let path = folder.join(name);
            write_file(&path, |file| file.write_all(text.as_bytes()))?;
            super::tell(format_args!("wrote {}", path.display()));
        }
        print(results.markdown())
    }
}
