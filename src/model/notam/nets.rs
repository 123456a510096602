//! A NOTAM model's networks, and their parts of the model file.

use super::Settings;
use crate::Result;
use crate::model::file::{Reader, Writer};
use crate::text::bpe::Subwords;
use crate::text::{prefix, suffix};
use normwerk_nets::{Classifier, Device, Half, Symbol, Transformer};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub struct Nets {
    pub settings: Settings,
    pub subwords: Subwords,
    pub transformer: Option<Transformer>,
    pub classifier: Option<Classifier>,
    /// The half of a pointer-generator that decodes alone.
    pub only: Option<Half>,
}

#[derive(Serialize, Deserialize)]
struct Configuration {
    notam: Settings,
}

impl Nets {
    pub fn read(file: &Reader) -> Result<Option<Self>> {
        let Some(subwords) = file.find::<Subwords>("subwords")? else { return Ok(None) };
        let text: String = file.get("configuration")?;
        let Configuration { notam: settings } =
            toml::from_str(&text).map_err(|error| file.damaged(error))?;
        settings.check().map_err(|problem| file.damaged(problem))?;
        let transformer: Option<Transformer> = file.find("transformer")?;
        let classifier: Option<Classifier> = file.find("classifier")?;
        let is_whole =
            transformer.iter().all(|net| net.fits(settings.transformer, subwords.symbols()))
                && classifier.iter().all(|net| net.fits(settings.classifier, subwords.symbols()));
        match is_whole {
            true => Ok(Some(Self { settings, subwords, transformer, classifier, only: None })),
            false => Err(file.damaged("its parts don't fit together")),
        }
    }

    pub fn write(&self, file: &mut Writer) {
        let configuration = toml::to_string(&Configuration { notam: self.settings.clone() });
        file.put("configuration", &configuration.expect("plain data"));
        file.put("subwords", &self.subwords);
        self.transformer.iter().for_each(|net| file.put("transformer", net));
        self.classifier.iter().for_each(|net| file.put("classifier", net));
    }

    /// What the classifier reads: of a long message, its start and its end.
    pub(super) fn outline(&self, text: &str) -> Vec<Symbol> {
        let (text, half) = (text.trim(), self.settings.longest / 2);
        let start = prefix(text, half);
        self.subwords.encode(&[start, suffix(&text[start.len()..], half)].concat())
    }

    /// How probable it is that each message needs changing, if there is a classifier.
    pub(super) fn needs_changing(&self, texts: &[&str], device: Device) -> Option<Vec<f32>> {
        let classifier = self.classifier.as_ref()?;
        let batches = texts.par_chunks(128).flat_map_iter(|texts| {
            let outlines: Vec<_> = texts.iter().map(|text| self.outline(text)).collect();
            classifier.probabilities(&Vec::from_iter(outlines.iter().map(Vec::as_slice)), device)
        });
        Some(batches.collect())
    }
}
