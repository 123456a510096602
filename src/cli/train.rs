//! `normwerk train`

use super::arguments::ReadArguments;
use super::output::tell;
use normwerk::{Config, Corpus, Device, Normalizer, Result, Task, Trainer, keep_inputs};
use std::path::PathBuf;

/// Train a model on a corpus
#[derive(clap::Args)]
#[command(after_help = "Examples:
  normwerk train corrected.tsv --base gsw -o my.model
  normwerk train train.tsv --dev dev.tsv -o my.model
  normwerk train chat.tsv sms.tsv --config fast --wordlist words.txt -o my.model
  normwerk train train.tsv --pretrained distilbert/distilbert-base-german-cased -o my.model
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
    /// Replace a file that is no model
    #[arg(long)]
    force: bool,
    /// What to learn about NOTAMs; may be repeated [default: rewrite with a NOTAM preset, else to normalize words]
    #[arg(long, value_delimiter = ',', ignore_case = true, conflicts_with_all = ["target_text", "wordlist", "lm", "pretrained", "raw_text"])]
    task: Vec<Task>,
    /// The corpus to tune on [default: a tenth of the training data, which is learned afterwards]
    #[arg(long, value_name = "FILE")]
    dev: Option<PathBuf>,
    /// Add the corpus to this model: gsw, gsw-large or a file. It takes seconds, and works from ten pairs on
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["task", "target_text", "wordlist", "lm", "pretrained", "raw_text"])]
    base: Option<PathBuf>,
    /// A preset (default, fast, lusetti2018, notam, bravin2020) or a TOML file
    #[arg(long, value_name = "PRESET|FILE", default_value = "default")]
    config: PathBuf,
    /// Plain text in the standard language; may be repeated
    #[arg(long, value_name = "FILE")]
    target_text: Vec<PathBuf>,
    /// Standard words, one a line, each perhaps with a count and a class; may be repeated
    #[arg(long, value_name = "FILE")]
    wordlist: Vec<PathBuf>,
    /// A language model in ARPA format, gzipped or not; may be repeated
    #[arg(long, value_name = "FILE")]
    lm: Vec<PathBuf>,
    /// A BERT or DistilBERT model of the standard language: its folder, or its name on the Hugging Face hub
    #[arg(long, value_name = "NAME|DIR")]
    pretrained: Option<PathBuf>,
    /// Text like the corpus' sources, without gold forms; may be repeated
    #[arg(long, value_name = "FILE")]
    raw_text: Vec<PathBuf>,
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
    reading: ReadArguments,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let corpora = || self.corpora.iter().chain(&self.dev);
        let partners: Vec<PathBuf> = corpora().filter_map(|path| Corpus::partner(path)).collect();
        let others = [
            &partners,
            &self.parallel,
            &self.target_text,
            &self.wordlist,
            &self.lm,
            &self.raw_text,
        ];
        keep_inputs(
            [&self.output],
            corpora().chain(others.into_iter().flatten()).chain([&self.config]),
        )?;
        Normalizer::check_saving(&self.output, self.force)?;

        let own_folder = self.output.with_added_extension("checkpoints");
        let mut trainer = Trainer::new(Config::open(&self.config)?)
            .seed(self.seed)
            .device(super::arguments::announced(self.device))
            .reading(self.reading.options())
            .checkpoints(self.checkpoints.as_ref().unwrap_or(&own_folder))
            .on_progress(super::progress::reporter());
        trainer = self.base.into_iter().fold(trainer, Trainer::base);
        trainer = self.task.into_iter().fold(trainer, Trainer::task);
        trainer = self.target_text.iter().fold(trainer, Trainer::target_text);
        trainer = self.wordlist.iter().fold(trainer, Trainer::wordlist);
        trainer = self.pretrained.into_iter().fold(trainer, Trainer::pretrained);
        trainer = self.raw_text.iter().fold(trainer, Trainer::raw_text);
        trainer = self.lm.iter().fold(trainer, Trainer::lm);
        trainer = self
            .parallel
            .chunks(2)
            .fold(trainer, |trainer, pair| trainer.parallel(&pair[0], &pair[1]));
        trainer
            .train_files(&self.corpora, self.dev.as_deref())?
            .save_over(&self.output, self.force)?;
        if self.checkpoints.is_none() {
            trainer.remove_checkpoints();
        }
        tell(format_args!("wrote {}", self.output.display()));
        Ok(())
    }
}
