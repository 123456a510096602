//! `normwerk explain`

use super::shared::{Model, print};
use crate::Result;
use crate::eval::grid;
use crate::formats::{Input, ReadOptions};
use crate::model::words::Words;
use std::path::Path;

/// Show each unit's candidates, and what each knowledge source said
#[derive(clap::Args)]
#[command(after_help = "Example:
  normwerk explain 'mer händ kei ziit'

Columns:
  context     the form's probability in this sentence
  alone       its probability without context
  lexicon     how often the unit had it in training
  neighbours  its support from known words that are spelled alike
  csmt        its CSMT score less the best
  neural      the networks' log-probability
  word        whether a word model knows it
A dash means that the source was not asked, or can't make the form.")]
pub struct Arguments {
    /// The sentence [default: each line of standard input]
    sentence: Vec<String>,
    #[command(flatten)]
    model: Model,
    /// Print a line of JSON for each sentence
    #[arg(long)]
    json: bool,
}

impl Arguments {
    fn explain(&self, words: &Words, text: &str) -> Result<()> {
        let units = words.explain(text);
        if self.json {
            return print(format_args!(
                "{}\n",
                serde_json::json!({"text": text, "foreign": units.is_none(), "units": units.unwrap_or_default()})
            ));
        }
        let Some(units) = units else {
            return print("This seems to be in another language, and is passed through.\n");
        };
        let mut rows = vec![
            [
                "unit",
                "category",
                "form",
                "context",
                "alone",
                "lexicon",
                "neighbours",
                "csmt",
                "neural",
                "word",
            ]
            .map(String::from)
            .to_vec(),
        ];
        for unit in units {
            let mut head = vec![unit.source, format!("{:?}", unit.category)];
            if unit.protected {
                rows.push(vec![head[0].clone(), "protected".into(), head[0].clone()]);
            }
            for form in unit.candidates {
                let (evidence, score) = (form.evidence, |score: Option<f32>| {
                    score.map_or("-".into(), |score| format!("{score:.2}"))
                });
                head.extend([
                    if form.form.is_empty() { "(dropped)".into() } else { form.form },
                    format!("{:.3}", form.probability),
                    format!("{:.3}", form.without_context),
                    format!("{:.0}", evidence.lexicon.ceil()),
                    format!("{:.2}", evidence.neighbours),
                    score(evidence.csmt),
                    score(evidence.neural),
                    if evidence.vocabulary { "yes" } else { "no" }.into(),
                ]);
                rows.push(std::mem::replace(&mut head, vec![String::new(); 2]));
            }
        }
        print(grid(&rows, 3))
    }

    pub fn run(self) -> Result<()> {
        let model = self.model.open()?;
        let words = model.words()?;
        match self.sentence.is_empty() || self.sentence == ["-"] {
            true => Input::open(Path::new("-"))?
                .lines(&ReadOptions::default())
                .try_for_each(|line| self.explain(words, &line?.text)),
            false => self.explain(words, &self.sentence.join(" ")),
        }
    }
}
