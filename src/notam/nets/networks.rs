//! The networks of a model, with their subwords.

use crate::notam::settings::Settings;
use crate::text::bpe::Subwords;
use crate::text::{prefix, suffix};
use normwerk_nets::{Classifier, Device, Half, Symbol, Transformer};
use rayon::prelude::*;

pub struct Nets {
    pub settings: Settings,
    pub subwords: Subwords,
    pub transformer: Option<Transformer>,
    pub classifier: Option<Classifier>,
    /// The half of a pointer-generator that decodes alone.
    pub only: Option<Half>,
}

impl Nets {
    /// What the classifier reads: of a long message, its start and its end.
    pub fn outline(&self, text: &str) -> Vec<Symbol> {
        let (text, half) = (text.trim(), self.settings.longest / 2);
        let start = prefix(text, half);
        self.subwords.encode(&[start, suffix(&text[start.len()..], half)].concat())
    }

    /// How probable it is that each message needs changing, if there is a classifier.
    pub fn needs_changing(&self, texts: &[&str], device: Device) -> Option<Vec<f32>> {
        let classifier = self.classifier.as_ref()?;
        let batches = texts.par_chunks(128).flat_map_iter(|texts| {
            let outlines: Vec<_> = texts.iter().map(|text| self.outline(text)).collect();
            classifier.probabilities(&Vec::from_iter(outlines.iter().map(Vec::as_slice)), device)
        });
        Some(batches.collect())
    }
}
