//! Where a unit's forms come from.
//!
//! Each [`Proposer`] names forms for a [`Word`]. The [`Drafter`] asks them in the order of
//! [`PROPOSERS`], and scores each distinct [`Form`] with CSMT and the language models. A model
//! stores which proposers it was trained with, and asks no others.

mod candidate;
mod compounds;
mod contexts;
mod copy;
mod corrections;
mod csmt;
mod drafter;
mod inflections;
mod lexicon;
mod neighbours;
mod networks;
mod word;

pub use candidate::{Candidate, Evidence, Proposals};
pub use drafter::Drafter;
pub use networks::Networks;
pub use word::{Form, Proposer, Word};

/// Every proposer.
pub const PROPOSERS: &[&dyn Proposer] = &[
    &lexicon::Lexicon,
    &copy::Copy,
    &csmt::Csmt,
    &Networks,
    &corrections::Corrections,
    &neighbours::Neighbours,
    &inflections::Inflections,
    &compounds::Compounds,
    &contexts::Contexts,
];
