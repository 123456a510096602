//! An evaluation as one self-contained HTML page. Users' text gets there only as JSON, which the
//! page's script shows as text.

mod messages;

use super::report::Report;
use super::rows::{Alignment, Evaluation};
use crate::text::Category;
use serde::Serialize;

#[derive(Serialize)]
struct Data<'a> {
    title: &'a str,
    figures: String,
    report: Report,
    /// Each has its segment, source, gold form, category and alignment.
    units: Vec<(usize, &'a str, &'a str, Option<Category>, Alignment)>,
    /// Each system's form for each unit, and whether it is right. None stands for the gold form.
    forms: Vec<Vec<Option<(&'a str, bool)>>>,
}

impl Evaluation {
    pub fn page(&self, title: &str) -> String {
        let units = self.rows.iter();
        let units =
            units.map(|row| (row.segment, &*row.source, &*row.gold, row.category, row.alignment));
        let forms = self.columns.iter().map(|column| {
            let cases = column.predictions.iter().zip(&self.rows);
            let forms = cases.map(|(found, row)| {
                (!found.right || found.form != row.gold).then_some((&*found.form, found.right))
            });
            forms.collect()
        });
        let (report, units, forms) = (self.report(), units.collect(), forms.collect());
        let data = Data { title, figures: report.to_string(), report, units, forms };
        page(include_str!("units.html"), include_str!("units.js"), &data)
    }
}

/// Whether a file starts as our pages do.
pub fn is_page(start: &[u8]) -> bool {
    String::from_utf8_lossy(start).contains("<title>Comparison of systems</title>")
}

fn page(body: &str, script: &str, data: &impl Serialize) -> String {
    format!(
        include_str!("page.html"),
        body = body,
        style = include_str!("page.css"),
        script = [include_str!("page.js"), script].join("\n"),
        // Without a `<`, nothing can end the element that holds the data.
        data = serde_json::to_string(data).expect("plain data").replace('<', "\\u003c"),
    )
}
