//! `normwerk export`

use crate::files::write_file;
use crate::{Error, Normalizer, Result};
use std::io::{self, Write};
use std::path::PathBuf;

/// Write a model's phrase table, lexicon and language models as text
#[derive(clap::Args)]
#[command(after_help = "Example:
  normwerk export my.model -o parts

Files:
  phrase-table.txt                 in Moses' text format
  lexicon.tsv                      source, form and count, in lower case
  lm-N-SOURCE-LEVEL-ORDER.arpa     each language model")]
pub struct Arguments {
    /// A model file, or the built-in gsw
    #[arg(value_name = "MODEL")]
    file: Option<PathBuf>,
    /// The same as MODEL
    #[arg(short, long, conflicts_with = "file")]
    model: Option<PathBuf>,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Compress the ARPA files
    #[arg(long)]
    gzip: bool,
}

impl Arguments {
    fn write(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let path = self.output.join(name);
        write_file(&path, write).map(|()| super::tell(format_args!("wrote {}", path.display())))
    }

    pub fn run(self) -> Result<()> {
        let model =
            Normalizer::open(self.file.clone().or(self.model.clone()).unwrap_or("gsw".into()))?;
        let words = model.words()?;
        std::fs::create_dir_all(&self.output).map_err(Error::io(self.output.display()))?;
        self.write("phrase-table.txt", |file| words.knowledge.table.write_moses(file))?;
        self.write("lexicon.tsv", |file| {
            let entries = words.knowledge.lexicon.entries();
            entries.iter().try_for_each(|(key, forms)| {
                forms
                    .iter()
                    .try_for_each(|form| writeln!(file, "{key}\t{}\t{}", form.text, form.count))
            })
        })?;
        for ((role, model), number) in words.roles.iter().zip(&words.knowledge.models).zip(1..) {
            let Some(ngrams) = model.ngrams() else {
                super::tell(format_args!(
                    "language model {number} is a KenLM binary, and is left out"
                ));
                continue;
            };
            let name = format!(
                "lm-{number}-{:?}-{:?}-{}.arpa",
                role.source,
                ngrams.level,
                ngrams.model.order()
            )
            .to_lowercase();
            match self.gzip {
                true => self.write(&(name + ".gz"), |file| ngrams.model.write_arpa_gzip(file))?,
                false => self.write(&name, |file| ngrams.model.write_arpa(file))?,
            }
        }
        Ok(())
    }
}
