//! What the ranker before has found, and which option is "none of these".

use super::registry::{FeatureGroup, FeatureSet};
use crate::words::knowledge::Sources;

pub struct Priors;

impl FeatureGroup for Priors {
    fn register(&self, _: &Sources, set: &mut FeatureSet) {
        set.prior.option_or("none", |_| 0.0, |_| 1.0);
        set.fusion.option_or("none", |_| 0.0, |_| 1.0);
        set.fusion.option_or("prior", |form| form.prior, |word| word.none);
        set.context.option_or("none", |_| 0.0, |_| 1.0);
        set.context.option_or("prior", |it| it.candidate.prior, |lattice| lattice.own().none);
        set.context.unit("prior.best", |lattice| lattice.own().candidates[0].prior.exp());
    }
}
