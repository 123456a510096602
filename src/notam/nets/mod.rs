//! The networks of Bravin (2020): a transformer that rewrites item E, and a classifier that says
//! whether it needs changing.

mod decode;
mod networks;
mod training;

pub use decode::Rewriter;
pub use networks::Nets;
pub use training::train;
