//! CoNLL-U: a word a line, with its normalization in the MISC column.

use crate::Result;
use crate::parts::{Part, from_field, gather, to_field};
use crate::{About, Definition, Input};
use crate::{Line, Lines, Pieces, Problem, Purpose, ReadOptions};

const KEY: &str = "CorrectForm";
/// What would break the MISC column, and how it is written there.
const ESCAPES: [(&str, &str); 3] = [("\\", r"\\"), ("|", r"\p"), ("=", r"\u003D")];

struct Reader<'a> {
    lines: Lines<'a>,
    options: ReadOptions,
    /// The key with its `=`.
    key: String,
    /// The last word of a range that has a form of its own, and so stands for its words.
    covered: usize,
    /// Whether it is still to be shown that the file holds gold forms.
    lacks_gold: bool,
}

pub(crate) struct Conllu;

impl Definition for Conllu {
    fn about(&self) -> About {
        About {
            name: "conllu",
            description: "CoNLL-U, with `CorrectForm` in MISC",
            extensions: &["conllu"],
            has_forms: true,
            joint: Some(2),
            ..About::PLAIN
        }
    }

    fn read<'a>(&self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        Ok(read(input.lines(options), options))
    }
}

fn read<'a>(lines: Lines<'a>, options: &ReadOptions) -> Pieces<'a> {
    let mut reader = Reader {
        lines,
        options: options.clone(),
        key: format!("{}=", options.key.as_deref().unwrap_or(KEY)),
        covered: 0,
        lacks_gold: options.purpose == Purpose::Gold,
    };
    gather(std::iter::from_fn(move || reader.next().transpose()))
}

impl Reader<'_> {
    fn next(&mut self) -> Result<Option<Part>> {
        match self.lines.next().transpose()? {
            Some(line) => {
                let number = line.number;
                self.part(line).map(Some).map_err(|problem| self.lines.error(number, problem))
            }
            None if std::mem::take(&mut self.lacks_gold) => Err(self.lines.error(
                None,
                format!("no word has `{}` in its MISC column; name the key with --key", self.key),
            )),
            None => Ok(None),
        }
    }

    fn part(&mut self, Line { text, ending, number }: Line) -> Result<Part, Problem> {
        if text.trim().is_empty() {
            self.covered = 0;
            return Ok(Part::Break(text + ending));
        }
        if text.starts_with('#') {
            return Ok(Part::Kept(text + ending));
        }
        let row = text.trim_end();
        let columns: Vec<&str> = row.split('\t').collect();
        let [id, source, _, _, _, _, _, _, _, misc] = columns[..] else {
            return Err(Problem::new(format!(
                "expected 10 columns with tabs between, not {}",
                columns.len()
            )));
        };
        let ids: Result<Vec<usize>, _> = id.trim().splitn(2, ['-', '.']).map(str::parse).collect();
        let ids = ids.map_err(|_| "the first column is no ID such as 1, 1-2 or 1.1")?;
        let mut items: Vec<String> = misc.split('|').map(String::from).collect();
        let place = items.iter().position(|item| item.starts_with(&self.key));
        match ids[..] {
            [word] if word > self.covered => {}
            [_, last] if id.contains('-') && place.is_some() => self.covered = last,
            _ => return Ok(Part::Kept(text + ending)),
        }
        let given = place.map(|place| unescape(&items.remove(place)[self.key.len()..]));
        if given.is_some() {
            self.options.may_replace(format_args!("`{}`", self.key))?;
            self.lacks_gold = false;
        }
        let gold = given.map_or(source.into(), |given| from_field(source, given));
        let (before, after) = (&row[..row.len() - misc.len()], &text[row.len()..]);
        let [before, after, word, key] = [before, after, source, &self.key].map(String::from);
        let fill = move |form: &str| {
            if form != word {
                items.insert(place.unwrap_or(items.len()), key + &escape(&to_field(form)));
            }
            items.retain(|item| item != "_");
            let misc = if items.is_empty() { "_".into() } else { items.join("|") };
            Ok(format!("{before}{misc}{after}{ending}"))
        };
        let gold = self.options.gold(gold);
        Ok(Part::Unit { source: source.into(), gold, line: number, fill: Box::new(fill) })
    }
}

fn escape(form: &str) -> String {
    ESCAPES.iter().fold(form.into(), |form, (plain, escaped)| form.replace(plain, escaped))
}

fn unescape(value: &str) -> String {
    let stretch = |text: &str| text.replace(r"\p", "|").replace(r"\u003D", "=").replace(r"\s", " ");
    value.split(r"\\").map(stretch).collect::<Vec<_>>().join("\\")
}
