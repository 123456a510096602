//! Tests that run the binary, as users do.

mod normalize;
mod support;
