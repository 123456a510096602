//! How often training showed a word, and a form for it.

use super::registry::{FeatureGroup, FeatureSet};
use crate::words::knowledge::Sources;

pub struct Lexicon;

impl FeatureGroup for Lexicon {
    fn register(&self, _: &Sources, set: &mut FeatureSet) {
        let prior = &mut set.prior;
        prior.unit("lexicon.new", |word| f32::from(word.seen == 0.0));
        prior.unit("lexicon.seen", |word| word.seen.ln_1p());
        prior.unit("lexicon.forms", |word| (word.known.len() as f32).ln_1p());
        prior.option("lexicon.has", |form| f32::from(form.evidence.lexicon > 0.0));
        prior.option("lexicon.count", |form| form.evidence.lexicon.ln_1p());
        prior.option("lexicon.share", |form| form.evidence.lexicon / (form.word.seen + 0.5));
        prior.option("lexicon.sources", |form| {
            (form.word.sources.knowledge.lexicon.sources_of(form.text) as f32).ln_1p()
        });

        let context = &mut set.context;
        context.unit("lexicon.new", |lattice| f32::from(lattice.own().seen == 0.0));
        context.unit("lexicon.seen", |lattice| lattice.own().seen.ln_1p());
        context.option("lexicon.count", |it| it.candidate.evidence.lexicon.ln_1p());
    }
}
