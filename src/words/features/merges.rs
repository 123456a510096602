//! What speaks for writing several tokens as one unit.

use super::registry::{FeatureGroup, FeatureSet};
use super::stages::InContext;
use crate::text::mix;
use crate::words::knowledge::Sources;

pub struct Merges;

impl FeatureGroup for Merges {
    fn register(&self, _: &Sources, set: &mut FeatureSet) {
        let (context, merged) =
            (&mut set.context, |it: &InContext| f32::from(it.candidate.tokens > 1));
        context.option("merge", merged);
        context.option("merge.last_seen", move |it| merged(it) * it.last.seen.ln_1p());
        context.option("merge.first_seen", move |it| merged(it) * it.first.seen.ln_1p());
        context
            .option("merge.known", move |it| merged(it) * it.candidate.evidence.lexicon.min(1.0));
        context.option_facts("merge.tokens", |it, facts| {
            if it.candidate.tokens > 1 {
                facts.extend([mix(400, it.first.marks[0]), mix(401, it.last.marks[0])]);
            }
        });
    }
}
