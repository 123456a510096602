//! Transcripts in tiers: ELAN and EXMARaLDA. Each tier that is read gets a dependent tier of forms.
//!
//! The annotations are held in memory. `elan` and `exmaralda` know their markup, `tiers` chooses what is
//! read and finds the forms that it has, `speech` makes segments of a tier's annotations, and
//! `write` puts the new tiers between the document's own bytes.

mod elan;
mod exmaralda;
mod speech;
mod tiers;
mod write;

pub(crate) use elan::Elan;
pub(crate) use exmaralda::Exmaralda;

use crate::spelling::prefix;
use crate::xml::document::{Document, root};
use crate::{About, Input, ReadOptions, Result};

const ABOUT: About = About { has_forms: true, has_tiers: true, joint: None, ..About::PLAIN };

fn has_root(start: &str, name: &str) -> bool {
    root(start).is_some_and(|root| root.name == name)
}

/// Reads a document that must have this root.
fn open(input: Input, options: &ReadOptions, name: &str) -> Result<Document> {
    let document = Document::read(input, options)?;
    let root = document.tag(document.root);
    if root.name != name {
        let problem = format!("expected the root <{name}>, and found <{}>", prefix(root.name, 30));
        return Err(document.error(root.start, problem));
    }
    Ok(document)
}
