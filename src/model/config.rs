//! What is trained, and how. `configs/default.toml` explains every key.

use super::System;
use crate::formats::{Input, ReadOptions};
use crate::search::language_model::Level;
use crate::{Error, Result, context};
use normwerk_nets::{RnnShape, Schedule};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const PRESETS: [(&str, &str); 5] = [
    ("default", include_str!("../../configs/default.toml")),
    ("fast", include_str!("../../configs/fast.toml")),
    ("lusetti2018", include_str!("../../configs/lusetti2018.toml")),
    ("notam", include_str!("../../configs/notam.toml")),
    ("bravin2020", include_str!("../../configs/bravin2020.toml")),
];

/// A training configuration: a preset, or a TOML text that changes some of a preset's keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub(crate) protect: bool,
    pub(crate) damping: f32,
    pub(crate) tuning: Tuning,
    pub(crate) csmt: Csmt,
    pub(crate) neural: Neural,
    pub(crate) full: context::Settings,
    pub(crate) lm: Vec<LmEntry>,
    pub(crate) notam: Option<super::notam::Settings>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Loss {
    Accuracy,
    Cer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tuning {
    pub loss: Loss,
    pub rounds: usize,
    pub words: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Csmt {
    pub length: usize,
    pub options: usize,
    pub beam: usize,
    pub margin: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Neural {
    pub size: usize,
    pub beam: usize,
    pub budget: usize,
    pub shape: RnnShape,
    pub schedule: Schedule,
}

/// What a language model is made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Targets,
    Corpus,
    Text,
    Wordlist,
    Arpa,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LmEntry {
    /// An ARPA file tells its level and order itself.
    pub level: Option<Level>,
    pub order: Option<usize>,
    pub source: Source,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<PathBuf>,
    #[serde(default)]
    pub with_targets: bool,
    pub systems: Vec<System>,
}

pub fn overlay<'a>(base: &mut DeTable<'a>, changes: DeTable<'a>) {
    for (key, value) in changes {
        let span = value.span();
        match (base.get_mut(&key).map(Spanned::get_mut), value.into_inner()) {
            (Some(DeValue::Table(base)), DeValue::Table(changes)) => overlay(base, changes),
            (_, value) => drop(base.insert(key, Spanned::new(span, value))),
        }
    }
}

/// Where a text sets a dotted key. An entry of a list is named by its index.
fn offset_of(text: &str, key: &str) -> Option<usize> {
    let (table, mut names) = (DeTable::parse(text).ok()?, key.split('.'));
    let top = table.get_ref().get(names.next()?)?;
    let value = names.try_fold(top, |value, name| match name.parse::<usize>() {
        Ok(index) => value.get_ref().get(index),
        Err(_) => value.get_ref().get(name),
    });
    Some(value?.span().start)
}

fn preset_text(name: &str) -> Result<&'static str, String> {
    let found = PRESETS.iter().find(|preset| preset.0.eq_ignore_ascii_case(name));
    found
        .map(|preset| preset.1)
        .ok_or_else(|| format!("the presets are {}", PRESETS.map(|preset| preset.0).join(", ")))
}

impl Default for Config {
    fn default() -> Self {
        Self::from_toml("").expect("the default preset is valid")
    }
}

impl Config {
    /// A preset by its name (`default`, `fast`, `lusetti2018`, `notam`, `bravin2020`), or a TOML file.
    pub fn open(name: impl AsRef<Path>) -> Result<Self> {
        let path = name.as_ref();
        match preset_text(&path.to_string_lossy()) {
            Ok(text) => Self::from_toml(text),
            Err(presets) if !path.exists() => {
                Err(Error::input(path.display(), None, format!("no such file, and {presets}")))
            }
            Err(_) => {
                let lines = Input::open(path)?
                    .lines(&ReadOptions::default())
                    .map(|line| Ok(line?.text + "\n"));
                Self::parse(&lines.collect::<Result<String>>()?, path)
            }
        }
    }

    /// The default preset with the keys that this TOML text names.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::parse(text, Path::new("configuration"))
    }

    /// Paths in the text are relative to `file`.
    pub(crate) fn parse(text: &str, file: &Path) -> Result<Self> {
        Self::changed(DeTable::parse(text).map(Spanned::into_inner), text, file)
    }

    /// The preset with `changes`, which were parsed from `text` and may be a part of it.
    pub(crate) fn changed(
        changes: Result<DeTable, toml::de::Error>,
        text: &str,
        file: &Path,
    ) -> Result<Self> {
        let line =
            |offset: usize| text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        let explain = |error: toml::de::Error| {
            Error::input(file.display(), error.span().map(|span| line(span.start)), error.message())
        };
        let mut changes = changes.map_err(explain)?;
        let mut table = DeTable::parse(PRESETS[0].1).map_err(explain)?;
        if let Some(name) = changes.remove("preset") {
            let preset = preset_text(name.get_ref().as_str().unwrap_or_default());
            let preset = preset.map_err(|presets| {
                Error::input(
                    file.display(),
                    line(name.span().start),
                    format!("no such preset: {presets}"),
                )
            })?;
            overlay(table.get_mut(), DeTable::parse(preset).map_err(explain)?.into_inner());
        }
        overlay(table.get_mut(), changes);
        let mut config = Self::deserialize(toml::de::Deserializer::from(table)).map_err(explain)?;
        config.check().map_err(|(key, problem)| {
            Error::input(file.display(), offset_of(text, &key).map(line), problem)
        })?;
        let folder = file.parent().unwrap_or(Path::new(""));
        config
            .lm
            .iter_mut()
            .flat_map(|entry| &mut entry.files)
            .for_each(|path| *path = folder.join(&path));
        Ok(config)
    }

    pub(crate) fn to_toml(&self) -> String {
        toml::to_string(self).expect("paths came from TOML")
    }

    /// An error has the key that is wrong, and the problem.
    fn check(&self) -> Result<(), (String, String)> {
        let Self { tuning, csmt, neural, full, .. } = self;
        let Neural { shape, schedule, .. } = neural;
        let counts = [
            ("tuning.rounds", tuning.rounds, 0, 100),
            ("tuning.words", tuning.words, 1, 1_000_000),
            ("csmt.length", csmt.length, 1, 20),
            ("csmt.options", csmt.options, 1, 1000),
            ("csmt.beam", csmt.beam, 1, 1000),
            ("neural.size", neural.size, 0, 32),
            ("neural.beam", neural.beam, 1, 100),
            ("neural.shape.embedding", shape.embedding, 1, 2048),
            ("neural.shape.encoder", shape.encoder, 1, 2048),
            ("neural.shape.decoder", shape.decoder, 1, 2048),
            ("neural.shape.attention", shape.attention, 1, 2048),
            ("neural.shape.maxout", shape.maxout, 1, 2048),
            ("neural.schedule.batch", schedule.batch, 1, 100_000),
            ("neural.schedule.epochs", schedule.epochs, 1, 100_000),
            ("neural.schedule.patience", schedule.patience, 1, 100_000),
            ("full.folds", full.folds, 2, 50),
            ("full.bits", full.bits, 8, 26),
            ("full.beam", full.beam, 1, 100),
            ("full.candidates", full.candidates, 1, 100),
        ];
        let shares = [
            ("damping", self.damping, 0.0, 1.0),
            ("csmt.margin", csmt.margin, 0.0, 1000.0),
            ("neural.schedule.learning_rate", schedule.learning_rate, 0.0, 10.0),
            ("neural.schedule.weight_decay", schedule.weight_decay, 0.0, 1.0),
            ("neural.schedule.clip", schedule.clip, 0.001, 1e6),
            ("neural.schedule.dropout", schedule.dropout, 0.0, 0.9),
            ("neural.schedule.label_smoothing", schedule.label_smoothing, 0.0, 0.9),
            ("full.rare", full.rare, 0.0, 1e9),
        ];
        let counts = counts
            .into_iter()
            .map(|(key, value, low, high)| (key, value as f32, low as f32, high as f32));
        if let Some((key, value, low, high)) =
            counts.chain(shares).find(|(_, value, low, high)| !(low..=high).contains(&value))
        {
            let problem = format!("`{key}` is {value}, but must be between {low} and {high}");
            return Err((key.into(), problem));
        }
        for (index, entry) in self.lm.iter().enumerate() {
            let problem = match entry.source {
                _ if entry.order.is_some_and(|order| !(1..=20).contains(&order)) => {
                    "needs an `order` between 1 and 20"
                }
                _ if entry.systems.contains(&System::Baseline) => {
                    "names the baseline, which uses no language model"
                }
                Source::Arpa if entry.with_targets => "can't add the targets to an ARPA file",
                Source::Arpa => continue,
                _ if entry.level.is_none() || entry.order.is_none() => "needs `level` and `order`",
                Source::Corpus if entry.files.is_empty() => "needs `files`",
                Source::Targets if !entry.files.is_empty() => {
                    "has `files`, so its source can't be \"targets\"; use \"corpus\""
                }
                _ => continue,
            };
            return Err((format!("lm.{index}"), format!("`[[lm]]` entry {} {problem}", index + 1)));
        }
        Ok(())
    }
}
