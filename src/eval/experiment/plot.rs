//! Learning curves as SVG: accuracy over training units, which are on a logarithmic scale.

use super::results::{Point, Results, Series};

const LEFT: f64 = 60.0;
const RIGHT: f64 = 620.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 320.0;
/// Colours that colour-blind readers can tell apart (Okabe and Ito), and dashes for print.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000"];
const DASHES: [&str; 5] = ["none", "8 4", "2 3", "10 3 2 3", "14 6"];

fn bounds(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
}

/// One standard deviation to each side.
fn bar(point: &Point) -> [f64; 2] {
    [-1.0, 1.0]
        .map(|side| (point.all.mean + side * point.all.spread.unwrap_or(0.0)).clamp(0.0, 100.0))
}

fn label(x: f64, y: f64, anchor: &str, text: impl ToString) -> String {
    let text = text.to_string().replace(char::is_control, " ");
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{text}</text>\n")
}

impl Results {
    /// None if no row has several shares.
    pub fn plot(&self) -> Option<String> {
        let curves: Vec<&Series> =
            self.series.iter().filter(|series| series.points.len() > 1).collect();
        curves.first()?;
        let points = || curves.iter().flat_map(|series| &series.points);
        let (low, high) = bounds(points().flat_map(bar));
        let step = [0.5, 1.0, 2.0, 5.0, 10.0].into_iter().find(|step| high - low < 7.0 * step);
        let step = step.unwrap_or(20.0);
        let (low, high) = (((low / step).ceil() - 1.0).max(0.0), (high / step).ceil().max(1.0));
        let y = |accuracy: f64| BOTTOM - (BOTTOM - TOP) * (accuracy / step - low) / (high - low);
        let (fewest, most) = bounds(points().map(|point| point.units as f64));
        let (fewest, most) = (fewest / 1.2, most * 1.2);
        let x = |units: f64| LEFT + (RIGHT - LEFT) * (units / fewest).ln() / (most / fewest).ln();

        let height = BOTTOM + 60.0 + 20.0 * curves.len() as f64;
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" viewBox=\"0 0 640 {height}\" \
             width=\"640\" font-family=\"sans-serif\" font-size=\"13\">\n\
             <title>Accuracy by the amount of training data</title>\n\
             <rect width=\"640\" height=\"{height}\" fill=\"white\"/>\n"
        );
        for accuracy in (low as usize..=high as usize).map(|tick| tick as f64 * step) {
            svg += &format!("<path d=\"M{LEFT} {:.1}H{RIGHT}\" stroke=\"#ddd\"/>\n", y(accuracy));
            svg += &label(LEFT - 6.0, y(accuracy) + 4.0, "end", format!("{accuracy}%"));
        }
        let mut ticks: Vec<usize> = points().map(|point| point.units).collect();
        ticks.sort_unstable();
        ticks.dedup_by(|next, kept| x(*next as f64) - x(*kept as f64) < 55.0);
        for units in ticks {
            let x = x(units as f64);
            svg += &format!("<path d=\"M{x:.1} {TOP}V{BOTTOM}\" stroke=\"#ddd\"/>\n");
            svg += &label(x, BOTTOM + 18.0, "middle", units);
        }
        svg += &label((LEFT + RIGHT) / 2.0, BOTTOM + 38.0, "middle", "training units (log scale)");
        for (number, series) in curves.iter().enumerate() {
            let (colour, dashes) = (COLOURS[number % COLOURS.len()], DASHES[number % DASHES.len()]);
            let (legend, mut line) = (BOTTOM + 62.0 + 20.0 * number as f64, String::new());
            svg += &format!("<g stroke=\"{colour}\" fill=\"{colour}\">\n");
            for point in &series.points {
                let (x, mean, [from, to]) =
                    (x(point.units as f64), y(point.all.mean), bar(point).map(y));
                line += &format!("{}{x:.1} {mean:.1}", if line.is_empty() { 'M' } else { 'L' });
                svg += &format!("<circle cx=\"{x:.1}\" cy=\"{mean:.1}\" r=\"3\"/>");
                svg += &format!("<path d=\"M{x:.1} {from:.1}V{to:.1}\"/>\n");
            }
            svg += &format!(
                "<path d=\"{line}M{LEFT} {legend}h40\" fill=\"none\" stroke-width=\"2\" \
                 stroke-dasharray=\"{dashes}\"/>\n</g>\n"
            );
            let name = format!("{} ({})", series.row, series.system);
            svg += &label(LEFT + 50.0, legend + 4.0, "start", name);
        }
        Some(svg + "</svg>\n")
    }
}
