//! N-gram language models: interpolated modified Kneser-Ney estimation at any order, compact
//! queries, and ARPA files in and out.
//!
//! Scores are base-10 logarithms, as in ARPA files. No word is reserved: the sentence marks and
//! the unknown word have ids but no spelling.
//!
//! ```
//! use normwerk_lm::{END, Estimator};
//!
//! let mut estimator = Estimator::default();
//! estimator.add(["habe", "ich"], 1);
//! estimator.add(["ich", "habe", "Zeit"], 2);
//! let model = estimator.estimate(3);
//!
//! let (known, state) = model.score(model.start(), model.id("ich"));
//! let (unknown, _) = model.score(model.start(), model.id("du"));
//! assert!(known > unknown);
//! assert!(model.score(state, END).0 < 0.0);
//! ```

mod arpa;
mod estimate;
mod model;
mod trie;
mod vocabulary;

pub use arpa::ArpaError;
pub use estimate::Estimator;
pub use model::{Model, State};
pub use vocabulary::{END, START, UNKNOWN, WordId};
