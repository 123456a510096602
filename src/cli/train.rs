//! `normwerk train`

use super::shared::{Reading, keep_inputs};
use crate::files::check_writable;
use crate::formats::parallel::partner;
use crate::{Config, Corpus, Device, Result, Trainer};
use std::path::PathBuf;

/// Train a model on a corpus
#[derive(clap::Args)]
#[command(after_help = "Examples:
  normwerk train train.tsv --dev dev.tsv -o my.model
  normwerk train chat.tsv sms.tsv --config fast --wordlist words.txt -o my.model
  normwerk train corpus.xlsx --source-column Dialekt --target-column Deutsch -o my.model
  normwerk train --parallel dialect.txt standard.txt -o my.model
  normwerk train notams.jsonl --task qcode -o qcodes.model
  normwerk train pairs.jsonl --config notam --task rewrite,change -o notam.model

After an interruption, the same command goes on from the networks' last epoch.")]
pub struct Arguments {
    /// Files with gold forms. The dev set decides how much each counts
    #[arg(value_name = "CORPUS", required_unless_present = "parallel")]
    corpora: Vec<PathBuf>,
    /// Two files with a segment a line, whose words are aligned here; may be repeated
    #[arg(long, num_args = 2, value_names = ["SOURCES", "TARGETS"])]
    parallel: Vec<PathBuf>,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// What to learn about NOTAMs; may be repeated [default: rewrite with a NOTAM preset, else to normalize words]
    #[arg(long, value_delimiter = ',', ignore_case = true, conflicts_with_all = ["target_text", "wordlist", "lm"])]
    task: Vec<crate::model::notam::Task>,
    /// The corpus to tune on [default: a tenth of the training data, which is learned afterwards]
    #[arg(long, value_name = "FILE")]
    dev: Option<PathBuf>,
    /// A preset (default, fast, lusetti2018, notam, bravin2020) or a TOML file
    #[arg(long, value_name = "PRESET|FILE", default_value = "default")]
    config: PathBuf,
    /// Plain text in the standard language; may be repeated
    #[arg(long, value_name = "FILE")]
    target_text: Vec<PathBuf>,
    /// Standard words, one a line; may be repeated
    #[arg(long, value_name = "FILE")]
    wordlist: Vec<PathBuf>,
    /// A language model in ARPA format, gzipped or not; may be repeated
    #[arg(long, value_name = "FILE")]
    lm: Vec<PathBuf>,
    /// The seed of all that is random
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Keep the networks' checkpoints here, for later trainings that need the same networks
    /// [default: MODEL.checkpoints, removed at the end]
    #[arg(long, value_name = "DIR")]
    checkpoints: Option<PathBuf>,
    /// Where the networks are trained
    #[arg(long, default_value = "auto", ignore_case = true)]
    device: Device,
    #[command(flatten)]
    reading: Reading,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let inputs =
            [&self.corpora, &self.target_text, &self.wordlist, &self.lm].into_iter().flatten();
        let partners: Vec<PathBuf> =
            self.corpora.iter().chain(&self.dev).filter_map(|path| partner(path)).collect();
        let inputs = inputs.chain(&self.parallel).chain(&partners);
        keep_inputs(&self.output, inputs.chain(&self.dev).chain([&self.config]))?;
        let checkpoints = self
            .checkpoints
            .clone()
            .unwrap_or_else(|| self.output.with_added_extension("checkpoints"));
        let mut trainer = Trainer::new(Config::open(&self.config)?)
            .seed(self.seed)
            .device(self.device)
            .checkpoints(&checkpoints);
        if !self.task.is_empty() || trainer.is_for_notams() {
            check_writable(&self.output)?;
            return self.finish(
                super::notam::train(
                    trainer,
                    &self.task,
                    &self.corpora,
                    self.dev.as_deref(),
                    &self.reading,
                )?,
                &checkpoints,
            );
        }
        let corpora = self
            .corpora
            .iter()
            .filter(|path| !partners.contains(path))
            .map(|path| self.reading.corpus(path))
            .chain(
                self.parallel
                    .chunks(2)
                    .map(|pair| Corpus::parallel(&pair[0], &pair[1], &self.reading.options())),
            )
            .collect::<Result<Vec<_>>>()?;
        if let Some(dev) = &self.dev {
            trainer = trainer.dev(self.reading.corpus(dev)?);
        }
        trainer = self.target_text.iter().fold(trainer, Trainer::target_text);
        trainer = self.wordlist.iter().fold(trainer, Trainer::wordlist);
        trainer = self.lm.iter().fold(trainer, Trainer::lm);
        trainer.resources.encoding = self.reading.options().encoding;
        check_writable(&self.output)?;

        self.finish(trainer.on_progress(super::progress::reporter()).train(&corpora)?, &checkpoints)
    }

    fn finish(&self, model: crate::Normalizer, checkpoints: &std::path::Path) -> Result<()> {
        model.save(&self.output)?;
        if self.checkpoints.is_none() {
            crate::neural::remove_checkpoints(checkpoints);
        }
        super::tell(format_args!("wrote {}", self.output.display()));
        Ok(())
    }
}
