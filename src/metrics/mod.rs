//! Measures, as pure functions.

mod edit_distance;

pub use edit_distance::edit_distance;
