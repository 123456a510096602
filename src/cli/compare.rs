//! `normwerk compare`

use super::evaluate::Contest;
use super::shared::{keep_inputs, print};
use crate::Result;
use crate::files::{check_writable, write_file};
use std::path::PathBuf;

/// Compare all systems of a model, as tables or as a page for error analysis
#[derive(clap::Args)]
#[command(after_help = "Examples:
  normwerk compare test.tsv -m my.model --html report.html
  normwerk compare test.tsv -m my.model --system full --predicted other-tool.tsv
  normwerk compare notams.jsonl -m notam --html edits.html")]
pub struct Arguments {
    #[command(flatten)]
    contest: Contest,
    /// Write a self-contained page with every unit in its context, or every message with its edits
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let Self { contest, html } = self;
        if let Some(html) = &html {
            let lists =
                [&contest.predicted, &contest.train, &contest.ceiling].into_iter().flatten();
            let inputs = lists.chain(&contest.model.model).chain(&contest.overrides);
            keep_inputs(html, inputs.chain([&contest.gold]))?;
            check_writable(html)?;
        }
        let title = contest.gold.file_name().unwrap_or_default().to_string_lossy();
        let text = if let Some(gold) = contest.gold_messages()? {
            let report = contest.hold_messages(&gold, true)?;
            if html.is_some() { report.page(&title) } else { report.to_string() }
        } else {
            let gold = contest.reading.corpus(&contest.gold)?;
            let evaluation = contest.hold(&gold, true)?;
            if html.is_some() { evaluation.page(&title) } else { evaluation.report().to_string() }
        };
        let Some(html) = html else { return print(text) };
        write_file(&html, |file| file.write_all(text.as_bytes()))?;
        super::tell(format_args!("wrote {}", html.display()));
        Ok(())
    }
}
