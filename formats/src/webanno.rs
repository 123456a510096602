//! WebAnno TSV 3, which INCEpTION exports: a token a line, with a column for each feature of each
//! layer. The forms are a span layer.

use crate::columns::target_names;
use crate::parts::{Part, gather};
use crate::{About, Definition, Input, Line, Lines, Pieces, Problem, Purpose, ReadOptions, Result};
use regex::{Captures, Regex};
use std::sync::LazyLock;

const SIGNATURE: &str = "#FORMAT=WebAnno TSV 3";
const SPAN_LAYER: &str = "#T_SP=";
/// A token's id, its offsets and its text stand before the features.
const TOKEN_COLUMNS: usize = 3;
const MAX_HEADER_BYTES: usize = 1 << 20;
/// No annotation, and one without a value.
const NONE: &str = "_";
const EMPTY: &str = "*";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static RESERVED: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\\\[\]|_;*]|->"));
static ESCAPED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\([\\\[\]|_;*tnr]|->)"));
/// One annotation, with the number that it has on each of its tokens.
static ANNOTATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^((?:[^\\|\[]|\\.)*)(?:\[([0-9]+)\])?$"));
/// The group marks a part of a token.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[0-9]+-[0-9]+(\.[0-9]+)?\t[0-9]+-[0-9]+\t"));

pub(crate) struct Webanno;

impl Definition for Webanno {
    fn about(&self) -> About {
        About {
            name: "webanno",
            description: "WebAnno TSV 3, as INCEpTION exports it",
            extensions: &["tsv"],
            has_forms: true,
            joint: None,
            ..About::PLAIN
        }
    }

    fn recognizes(&self, start: &str) -> bool {
        start.trim_start().starts_with(SIGNATURE)
    }

    fn read<'a>(&self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        let mut lines = input.lines(options);
        let (mut header, mut first) = header(&mut lines)?;
        let mut reader = Reader::new(&mut header, options).map_err(|it| lines.error(None, it))?;
        let header = header.into_iter().map(|line| line.text + line.ending).collect();
        let body = std::iter::from_fn(move || {
            Some(first.take().map(Ok).or_else(|| lines.next())?.and_then(|line| {
                let number = line.number;
                reader.part(line).map_err(|problem| lines.error(number, problem))
            }))
        });
        Ok(gather([Ok(Part::Break(header))].into_iter().chain(body)))
    }
}

/// The lines above the first sentence, and the line that follows them.
fn header(lines: &mut Lines) -> Result<(Vec<Line>, Option<Line>)> {
    let (mut header, mut bytes, mut is_signed) = (Vec::new(), 0, false);
    while let Some(line) = lines.next().transpose()? {
        let text = line.text.trim();
        if !is_signed && text.starts_with(SIGNATURE) {
            is_signed = true;
        } else if !text.is_empty() && !is_signed {
            break;
        } else if !text.is_empty() && !text.starts_with("#T_") {
            return Ok((header, Some(line)));
        }
        bytes += line.text.len() + 1;
        if bytes > MAX_HEADER_BYTES {
            return Err(lines.error(line.number, "the header is longer than the limit of 1 MiB"));
        }
        header.push(line);
    }
    match is_signed {
        true => Ok((header, None)),
        false => Err(lines.error(1, format!("expected `{SIGNATURE}` at the start"))),
    }
}

fn unescape(text: &str) -> String {
    let plain = |found: &Captures| match &found[1] {
        "t" | "n" | "r" => " ".to_string(),
        reserved => reserved.into(),
    };
    ESCAPED.replace_all(text, plain).into()
}

fn cell(source: &str, form: &str) -> String {
    match form.split_whitespace().collect::<Vec<_>>().join(" ") {
        _ if form == source => NONE.into(),
        form if form.is_empty() => EMPTY.into(),
        form => RESERVED.replace_all(&form, r"\$0").into(),
    }
}

struct Reader {
    options: ReadOptions,
    /// The column of the forms, and whether it is still to be added.
    column: usize,
    is_new: bool,
    /// How many columns the header declares.
    width: usize,
    /// The number of the last token's annotation.
    last: Option<String>,
}

impl Reader {
    /// Finds the layer of forms, or adds it to the header.
    fn new(header: &mut Vec<Line>, options: &ReadOptions) -> Result<Self, Problem> {
        let names = target_names(options);
        let is_target = |name: &str| names.contains(&name.to_lowercase());
        let (mut width, mut found, mut known) = (TOKEN_COLUMNS, Vec::new(), Vec::new());
        // Span layers come first, in the header as in the rows.
        let mut last = header.iter().position(|line| !line.text.trim().is_empty()).unwrap_or(0);
        let mut column = width;
        for (at, line) in header.iter().enumerate().filter(|it| it.1.text.starts_with("#T_")) {
            let mut features = line.text.trim_end().split('|');
            let layer = features.next().and_then(|it| it.rsplit(['.', '=']).next()).unwrap_or("");
            let features: Vec<&str> = features.collect();
            let start = width;
            width += features.len().max(1);
            if !line.text.starts_with(SPAN_LAYER) {
                continue;
            }
            (last, column) = (at, width);
            for (at, &feature) in features.iter().enumerate().filter(|it| !it.1.is_empty()) {
                let is_main = features.len() == 1 || feature == "value";
                let name = format!("`{}|{feature}`", crate::spelling::prefix(layer, 60));
                if is_target(feature) || (is_main && is_target(layer)) {
                    found.push((start + at, name.clone(), features.len() > 1));
                }
                known.push(name);
            }
        }
        match &found[..] {
            // Our annotations would not agree with those of its other features.
            [(_, name, true)] if options.purpose == Purpose::Normalize => {
                let problem = format!("it already has {name}, in a layer with other features");
                return Err(Problem::new(problem).remedy("name another layer with", "key"));
            }
            [(at, name, _)] => {
                options.may_replace(format_args!("the layer {name}"))?;
                column = *at;
            }
            [] if options.purpose == Purpose::Normalize => {
                let name = options.key.as_deref().unwrap_or("Normalization").replace('.', "_");
                let ending = header[0].ending;
                let ending = if ending.is_empty() { "\n" } else { ending };
                let text = format!("{SPAN_LAYER}webanno.custom.{name}|value");
                let ending = std::mem::replace(&mut header[last].ending, ending);
                header.insert(last + 1, Line { text, ending, number: 0 });
            }
            _ => {
                known.truncate(30);
                let known = if known.is_empty() { "none".into() } else { known.join(", ") };
                let count = if found.is_empty() { "no" } else { "more than one" };
                let problem = format!("{count} layer has a name for forms (layers: {known})");
                return Err(Problem::new(problem).remedy("name the layer or feature with", "key"));
            }
        }
        Ok(Self { options: options.clone(), column, is_new: found.is_empty(), width, last: None })
    }

    fn part(&mut self, Line { text, ending, number }: Line) -> Result<Part, Problem> {
        if text.starts_with('#') {
            return Ok(Part::Break(text + ending));
        } else if text.trim().is_empty() {
            return Ok(Part::Kept(text + ending));
        }
        let token = TOKEN.captures(&text).ok_or("expected a token, as in `1-1<TAB>0-3<TAB>hüt`")?;
        let cells: Vec<&str> = text.split('\t').collect();
        let count = text.trim_end_matches('\t').split('\t').count();
        if cells.len() < self.width || count > self.width {
            let width = self.width;
            return Err(
                format!("the header declares {width} columns, and the line has {count}").into()
            );
        }
        let before = cells[..self.column].join("\t");
        let rest = cells[self.column + usize::from(!self.is_new)..].iter();
        let after: String = rest.flat_map(|cell| ["\t", cell]).chain([ending]).collect();
        let is_read = self.options.purpose != Purpose::Normalize;
        if token.get(1).is_some() {
            if is_read && cells[self.column] != NONE {
                return Err("a form covers only a part of a token".into());
            }
            return Ok(Part::Kept(format!("{before}\t{NONE}{after}")));
        }
        let source = unescape(cells[2]);
        let gold = is_read.then(|| self.form(&source, cells[self.column])).transpose()?;
        let own = source.clone();
        let fill = move |form: &str| Ok(format!("{before}\t{}{after}", cell(&own, form)));
        Ok(Part::Unit {
            source,
            gold,
            line: number,
            about: Default::default(),
            fill: Box::new(fill),
        })
    }

    /// Of an annotation that covers several tokens, the first has the form.
    fn form(&mut self, source: &str, cell: &str) -> Result<String, Problem> {
        let annotation = ANNOTATION.captures(cell).ok_or("expected one form for the token")?;
        let number = annotation.get(2).map(|number| number.as_str().to_string());
        let goes_on = number.is_some() && number == self.last;
        self.last = number;
        Ok(match &annotation[1] {
            NONE | "" => source.into(),
            value if goes_on || value == EMPTY => String::new(),
            value => unescape(value),
        })
    }
}
