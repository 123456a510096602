//! What the neural ensemble says of a form.

use super::registry::{FeatureGroup, FeatureSet};
use crate::words::knowledge::Sources;

pub struct Networks;

impl FeatureGroup for Networks {
    fn register(&self, _: &Sources, set: &mut FeatureSet) {
        let fusion = &mut set.fusion;
        fusion.option("networks.behind", |form| form.behind);
        fusion.option("networks.log_behind", |form| (1.0 - form.behind).ln());
        fusion.option("networks.known_behind", |form| {
            f32::from(form.evidence.vocabulary) * form.behind
        });
        fusion.option_or("networks.best", |_| 0.0, |word| word.best.max(-10.0));
    }
}
