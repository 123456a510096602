//! Tests that run the binary and call the library, as users do.

mod bad_input;
mod evaluate;
mod inspect;
mod library;
mod networks;
mod audit;
mod compare;
mod experiment;
mod formats;
mod normalize;
mod resources;
mod split;
mod serve;
mod support;
mod train;
