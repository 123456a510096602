//! Where a network looks.

/// How much a network attends to each symbol of a source while it writes an output.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Attention {
    /// The characters or subwords of the source.
    pub source: Vec<String>,
    /// Those of the output.
    pub normalized: Vec<String>,
    /// A row for each symbol of the output and for its end, and a column for each of the source.
    pub weights: Vec<Vec<f32>>,
    /// For each row, a pointer-generator's probability of copying.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copying: Option<Vec<f32>>,
}
