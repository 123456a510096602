//! What the language models say. Their scores are numbered in the order of the models.

use super::registry::{FeatureGroup, FeatureSet};
use crate::words::knowledge::Sources;

pub struct Fluency;

impl FeatureGroup for Fluency {
    fn register(&self, sources: &Sources, set: &mut FeatureSet) {
        let prior = &mut set.prior;
        prior.unit("fluency.source_known", |word| f32::from(word.fluency.known));
        prior.option("fluency.known", |form| f32::from(form.fluency.known));
        prior.option("fluency.mends", |form| {
            let mends = form.fluency.known && !form.word.fluency.known;
            f32::from(mends) / (1.0 + form.distance) * form.word.length.ln()
        });
        for at in 0..sources.scores() {
            prior.unit(format!("fluency.source.{at}"), move |word| {
                word.fluency.scores[at] / word.length.sqrt()
            });
            prior.option(format!("fluency.form.{at}"), move |form| {
                form.fluency.scores[at] / form.length.max(1.0).sqrt()
            });
            prior.option(format!("fluency.gain.{at}"), move |form| {
                (form.fluency.scores[at] - form.word.fluency.scores[at]).clamp(-20.0, 20.0)
            });
        }

        set.fusion.option("fluency.known", |form| f32::from(form.evidence.vocabulary));
        set.context.option("fluency.known", |it| f32::from(it.candidate.evidence.vocabulary));
        for model in 0..sources.sequences.len() {
            for (at, side) in ["left", "next", "second"].into_iter().enumerate() {
                set.context.option(format!("fluency.{side}.{model}"), move |it| it.fit[model][at]);
            }
        }
    }
}
