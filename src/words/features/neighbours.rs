//! What words that are spelled alike say of a form.

use super::registry::{FeatureGroup, FeatureSet};
use crate::words::knowledge::Sources;

pub struct Neighbours;

impl FeatureGroup for Neighbours {
    fn register(&self, _: &Sources, set: &mut FeatureSet) {
        let prior = &mut set.prior;
        prior.unit("neighbours.best", |word| {
            word.neighbours.first().map_or(0.0, |best| best.support.sqrt())
        });
        prior.option("neighbours.support", |form| form.evidence.neighbours.sqrt());
        prior.option("neighbours.closeness", |form| {
            let close = form.word.neighbours.iter().find(|close| close.form == form.text);
            close.map_or(0.0, |close| 1.0 / (0.5 + close.distance))
        });
        prior
            .option("neighbours.correction", |form| f32::from(form.place("corrections").is_some()));
    }
}
