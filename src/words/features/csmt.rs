//! What CSMT says of a word and of a form.

use super::registry::{FeatureGroup, FeatureSet};
use crate::text::edit_distance;
use crate::words::csmt::FEATURES;
use crate::words::knowledge::Sources;

pub struct Csmt;

impl FeatureGroup for Csmt {
    fn register(&self, _: &Sources, set: &mut FeatureSet) {
        let prior = &mut set.prior;
        prior.unit("csmt.asked", |word| f32::from(word.csmt.is_some()));
        prior.unit("csmt.best", |word| {
            word.decoded().first().map_or(0.0, |best| best.1.score / (word.length + 1.0))
        });
        prior.option("csmt.impossible", |form| {
            f32::from(form.word.csmt.is_some() && form.evidence.csmt.is_none())
        });
        prior.option("csmt.behind", |form| form.behind());
        prior.option("csmt.odds", |form| form.behind().exp().min(2.0));
        prior.option("csmt.place", |form| {
            form.place("csmt").map_or(0.0, |at| 1.0 / (1.0 + at as f32))
        });
        prior.option("csmt.distance", |form| {
            let best = form.word.decoded().first();
            best.map_or(0.0, |best| (edit_distance(&best.0, form.text) as f32).ln_1p())
        });
        for (at, name) in FEATURES[..5].iter().enumerate() {
            prior.option(format!("csmt.{}", name.replace(' ', "_")), move |form| {
                form.phrases.unwrap_or_default()[at] / form.word.length.sqrt()
            });
        }
    }
}
