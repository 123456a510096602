//! The library's options as users of the command line and of the review page write them.

/// The flag that mends a problem, such as `--source-column` or `--from csv`.
pub fn flag(remedy: &normwerk::Remedy) -> String {
    let value = remedy.value.map(|value| format!(" {value}")).unwrap_or_default();
    format!("--{}{value}", remedy.option.replace('_', "-"))
}
