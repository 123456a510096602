//! Each gold unit with what each system made of it.

use crate::text::Sentence;
use crate::text::{Category, Normalized, NormalizedUnit, Segment, compose, covers, fold};
use crate::words::Lexicon;
use crate::{Corpus, Error, Normalizer, Options, Result};
use serde::Serialize;
use std::fmt::Display;

/// The segments that are normalized at once.
const CHUNK: usize = 2048;

/// How many source tokens stand for how many target words (Lusetti 2018, Table 4).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Alignment {
    #[serde(rename = "1:1")]
    OneToOne,
    #[serde(rename = "1:n")]
    OneToMany,
    #[serde(rename = "n:1")]
    ManyToOne,
    #[serde(rename = "n:m")]
    ManyToMany,
    #[serde(rename = "dropped")]
    Dropped,
}

impl Alignment {
    /// Of each unit of a segment. The units of a merge all have the merge's.
    pub fn of(segment: &Segment) -> Vec<Self> {
        let pairs: Vec<_> = segment.pairs().collect();
        let mut all = Vec::with_capacity(pairs.len());
        while let Some(&(source, target)) = pairs.get(all.len()) {
            let (mut joined, mut count) = (source.to_string(), 1);
            while let Some((next, _)) = pairs.get(all.len() + count).filter(|next| {
                next.1.is_empty() && !target.is_empty() && covers(&joined, target, next.0)
            }) {
                joined.push_str(next);
                count += 1;
            }
            let alignment = match (
                count + source.split_whitespace().count() > 2,
                target.split_whitespace().count(),
            ) {
                (_, 0) => Self::Dropped,
                (false, 1) => Self::OneToOne,
                (false, _) => Self::OneToMany,
                (true, 1) => Self::ManyToOne,
                (true, _) => Self::ManyToMany,
            };
            all.extend(std::iter::repeat_n(alignment, count));
        }
        all
    }
}

/// How outputs are compared with the gold forms.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scoring {
    pub ignore_case: bool,
    /// Systems get the raw text. Where their boundaries differ from the gold ones, the units that
    /// overlap are right or wrong together.
    pub retokenize: bool,
}

impl Scoring {
    /// The text as it is compared.
    pub fn plain(self, text: &str) -> String {
        if self.ignore_case { fold(text) } else { compose(text) }
    }
}

/// A gold unit.
#[derive(Clone, Debug)]
pub struct Row {
    /// The number of its segment.
    pub segment: usize,
    /// The number of its segment, or of its window in a long one. Statistics sample these.
    pub window: usize,
    pub source: String,
    pub gold: String,
    /// Unknown without the training data.
    pub category: Option<Category>,
    pub alignment: Alignment,
    /// Its value in the column that the units are grouped by.
    pub group: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Prediction {
    pub form: String,
    pub right: bool,
    pub confidence: Option<f32>,
}

/// A system's prediction for each row.
#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub predictions: Vec<Prediction>,
}

pub struct Evaluation {
    pub scoring: Scoring,
    pub rows: Vec<Row>,
    pub columns: Vec<Column>,
    /// The column that the units are grouped by.
    pub by: Option<String>,
}

impl Evaluation {
    /// The categories come from `lexicon`.
    pub fn new(gold: &Corpus, lexicon: Option<&Lexicon>, scoring: Scoring) -> Self {
        let (mut rows, mut windows) = (Vec::new(), 0);
        for (number, segment) in gold.segments.iter().enumerate() {
            for (at, ((source, target), alignment)) in
                segment.pairs().zip(Alignment::of(segment)).enumerate()
            {
                windows += usize::from(at % Sentence::WINDOW == 0);
                let category = lexicon.map(|lexicon| lexicon.category(&fold(source)));
                rows.push(Row {
                    segment: number,
                    window: windows - 1,
                    source: source.into(),
                    gold: target.into(),
                    category,
                    alignment,
                    group: None,
                });
            }
        }
        Self { scoring, rows, columns: Vec::new(), by: None }
    }

    /// Of the first system.
    pub fn accuracy(&self) -> f64 {
        let predictions = self.columns.iter().take(1).flat_map(|column| &column.predictions);
        predictions.filter(|prediction| prediction.right).count() as f64 / self.rows.len() as f64
    }

    /// Adds a column with a form for each row.
    pub fn add_forms(
        &mut self,
        name: impl Display,
        forms: impl IntoIterator<Item = (String, Option<f32>)>,
    ) {
        let judge = |(row, (form, confidence)): (&Row, (String, _))| Prediction {
            right: self.scoring.plain(&form) == self.scoring.plain(&row.gold),
            form,
            confidence,
        };
        let predictions = self.rows.iter().zip(forms).map(judge).collect();
        self.columns.push(Column { name: name.to_string(), predictions });
    }

    /// Adds the most frequent form of a lexicon.
    pub fn add_baseline(&mut self, name: impl Display, lexicon: &Lexicon) {
        self.add_forms(
            name,
            self.rows
                .iter()
                .map(|row| (lexicon.most_frequent(&row.source), None))
                .collect::<Vec<_>>(),
        );
    }

    pub fn add_system(
        &mut self,
        gold: &Corpus,
        model: &Normalizer,
        options: &Options,
    ) -> Result<()> {
        let mut predictions = Vec::with_capacity(self.rows.len());
        for segments in gold.segments.chunks(CHUNK) {
            let results = match self.scoring.retokenize {
                true => model.normalize(
                    &segments.iter().map(|segment| &segment.text).collect::<Vec<_>>(),
                    options,
                )?,
                false => model.normalize_segments(segments, options)?,
            };
            segments
                .iter()
                .zip(&results)
                .for_each(|(segment, result)| self.judge(segment, result, &mut predictions));
        }
        self.columns.push(Column { name: options.system.to_string(), predictions });
        Ok(())
    }

    /// Compares the shortest stretches at whose ends both sides have a boundary.
    fn judge(&self, segment: &Segment, result: &Normalized, predictions: &mut Vec<Prediction>) {
        let bytes: Vec<usize> =
            segment.text.char_indices().map(|(at, _)| at).chain([segment.text.len()]).collect();
        let join = |parts: &mut dyn Iterator<Item = (usize, usize, &str)>| {
            let (mut text, mut done) = (String::new(), None);
            for (start, end, form) in parts {
                text.extend([&segment.text[done.unwrap_or(start)..start], form]);
                done = Some(end);
            }
            compose(&text)
        };
        let (mut gold, mut found) =
            (segment.units.as_deref().unwrap_or_default(), &result.units[..]);
        while !gold.is_empty() {
            // What stands between the gold units is not scored.
            let before = |unit: &&NormalizedUnit| bytes[unit.end] <= gold[0].span.start;
            if self.scoring.retokenize {
                found = &found[found.iter().take_while(before).count()..];
            }
            let (mut golds, mut founds) = (1, usize::from(!self.scoring.retokenize));
            if self.scoring.retokenize {
                loop {
                    if found
                        .get(founds)
                        .is_some_and(|next| bytes[next.start] < gold[golds - 1].span.end)
                    {
                        founds += 1;
                    } else if founds > 0
                        && gold
                            .get(golds)
                            .is_some_and(|next| next.span.start < bytes[found[founds - 1].end])
                    {
                        golds += 1;
                    } else {
                        break;
                    }
                }
            }
            let (golds, founds) = (
                gold.split_off(..golds).unwrap_or_default(),
                found.split_off(..founds).unwrap_or_default(),
            );
            let wanted = join(&mut golds.iter().map(|unit| {
                (
                    unit.span.start,
                    unit.span.end,
                    unit.gold.as_deref().unwrap_or(&segment.text[unit.span.clone()]),
                )
            }));
            let mut form = join(
                &mut founds
                    .iter()
                    .map(|unit| (bytes[unit.start], bytes[unit.end], unit.normalized.as_str())),
            );
            let right = self.scoring.plain(&form) == self.scoring.plain(&wanted);
            let confidence = Some(founds.iter().map(|unit| unit.confidence).product());
            for unit in golds.iter().filter(|unit| unit.gold.is_some()) {
                let own = unit.gold.clone().filter(|_| right && golds.len() > 1);
                predictions.push(Prediction {
                    form: own.unwrap_or_else(|| std::mem::take(&mut form)),
                    right,
                    confidence,
                });
            }
        }
    }

    /// Adds another tool's output, which must have the gold file's units.
    pub fn add_predicted(
        &mut self,
        gold: &Corpus,
        name: impl Display,
        predicted: &Corpus,
    ) -> Result<()> {
        let units = predicted
            .segments
            .iter()
            .flat_map(|segment| segment.pairs().map(move |pair| (segment.line, pair)));
        let units: Vec<_> = units.collect();
        if let Some((row, (line, (source, _)))) =
            self.rows.iter().zip(&units).find(|(row, unit)| fold(&row.source) != fold(unit.1.0))
        {
            let problem = format!(
                "this segment has `{source}` where {} has `{}`; both need the same units",
                gold.name, row.source
            );
            return Err(Error::input(&predicted.name, *line, problem));
        }
        if units.len() != self.rows.len() {
            return Err(Error::input(
                &predicted.name,
                None,
                format!("it has {} units, and {} has {}", units.len(), gold.name, self.rows.len()),
            ));
        }
        self.add_forms(name, units.into_iter().map(|(_, (_, form))| (form.into(), None)));
        Ok(())
    }
}
