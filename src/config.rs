//! What is trained, and how. `configs/default.toml` explains every key.

use crate::files::read_text;
use crate::{Error, Result, notam, words};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use std::path::Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

const PRESETS: [(&str, &str); 5] = [
    ("default", include_str!("../configs/default.toml")),
    ("fast", include_str!("../configs/fast.toml")),
    ("lusetti2018", include_str!("../configs/lusetti2018.toml")),
    ("notam", include_str!("../configs/notam.toml")),
    ("bravin2020", include_str!("../configs/bravin2020.toml")),
];

/// A training configuration: a preset, or a TOML text that changes some of a preset's keys.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub(crate) words: words::settings::Settings,
    pub(crate) notam: Option<notam::Settings>,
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
            Err(_) => Self::parse(&read_text(path)?, path),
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
        let notam = table.get_mut().remove("notam");
        let notam = notam
            .map(|table| Deserialize::deserialize(table.into_deserializer()))
            .transpose()
            .map_err(explain)?;
        let words = Deserialize::deserialize(Deserializer::from(table)).map_err(explain)?;
        let mut config = Self { words, notam };
        config.words.check().map_err(|(key, problem)| {
            Error::input(file.display(), offset_of(text, &key).map(line), problem)
        })?;
        let folder = file.parent().unwrap_or(Path::new(""));
        config
            .words
            .lm
            .iter_mut()
            .flat_map(|entry| &mut entry.files)
            .for_each(|path| *path = folder.join(&path));
        Ok(config)
    }

    pub(crate) fn to_toml(&self) -> String {
        let words = toml::to_string(&self.words).expect("paths came from TOML");
        words + &self.notam.as_ref().map(notam::Settings::to_toml).unwrap_or_default()
    }
}
