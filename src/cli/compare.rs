//! `normwerk compare`

use super::evaluate::Systems;
use super::output::{print, tell};
use normwerk::{Comparison, Result, keep_inputs};
use std::path::PathBuf;

/// Compare all systems of a model, as tables or as a page for error analysis
#[derive(clap::Args)]
#[command(after_help = "Examples:
  normwerk compare test.tsv -m my.model --html report.html
  normwerk compare test.tsv -m my.model --system full --predicted other-tool.tsv
  normwerk compare notams.jsonl -m notam --html edits.html")]
pub struct Arguments {
    #[command(flatten)]
    systems: Systems,
    /// Write a self-contained page with every unit in its context, or every message with its edits
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let Some(html) = &self.html else { return print(self.systems.compare(None)?) };
        keep_inputs([html], self.systems.inputs())?;
        Comparison::check_saving(html, self.systems.force)?;
        let title = self.systems.gold.file_name().unwrap_or_default().to_string_lossy();
        self.systems.compare(None)?.save_page(html, &title, self.systems.force)?;
        tell(format_args!("wrote {}", html.display()));
        Ok(())
    }
}
