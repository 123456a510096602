//! From the annotations of a tier to segments.

use crate::input::MAX_LINE_BYTES;
use crate::unfinished::Merge;
use crate::{Error, Piece, Pieces, Purpose, ReadOptions, Result, Segment, Unit};
use regex::{Captures, Regex};
use std::ops::Range;
use std::sync::LazyLock;

/// A segment joins no more annotations than these, and takes no further one past so many bytes.
const MOST_JOINED: usize = 200;
const LONGEST_JOINED: usize = 16 << 10;

/// Pauses, noises and comments. The group is a word with brackets in it, such as `ha(n)i`.
static BRACKETS: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"\w+(?:[(\[]\pL+[)\]]\w*)+|[(\[]\pL+[)\]]\w+";
    let others = r"\(\([^()]*\)\)|\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|<<?[^<>]*>";
    Regex::new(&format!("({word})|{others}")).expect("a valid pattern")
});

/// A stretch of speech that takes one annotation of forms.
#[derive(Default)]
pub struct Annotation {
    pub text: String,
    /// What the tier of forms has for it.
    pub form: Option<String>,
    /// Whether it may stand in one segment with the one before.
    pub continues: bool,
    /// In seconds.
    pub time: Option<f64>,
    pub line: usize,
    /// The attributes of the annotation that is written for it.
    pub attributes: String,
}

/// All that is read of a tier.
pub struct Speech {
    pub tier: String,
    pub speaker: String,
    pub annotations: Vec<Annotation>,
}

fn without_brackets(text: &str) -> String {
    let word = |found: &Captures| found.get(1).map_or(" ", |word| word.as_str()).to_string();
    BRACKETS.replace_all(text, word).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a tier with these texts holds single words, and not utterances.
pub fn holds_words<'a>(texts: impl Iterator<Item = &'a str>) -> bool {
    let (mut all, mut longer) = (0, 0);
    for text in texts.map(without_brackets).filter(|text| !text.is_empty()) {
        all += 1;
        longer += usize::from(text.contains(' '));
    }
    10 * longer <= all
}

/// The annotations of each segment.
pub fn runs(annotations: Vec<Annotation>) -> impl Iterator<Item = Vec<Annotation>> {
    let mut annotations = annotations.into_iter().peekable();
    std::iter::from_fn(move || {
        let (mut run, mut bytes) = (vec![annotations.next()?], 0);
        while let Some(last) = run.last() {
            bytes += last.text.len();
            let is_open = run.len() < MOST_JOINED
                && bytes < LONGEST_JOINED
                && !last.text.trim_end().ends_with(['.', '?', '!']);
            let Some(next) = annotations.next_if(|next| is_open && next.continues) else { break };
            run.push(next);
        }
        Some(run)
    })
}

impl Speech {
    pub fn new(
        file: &str,
        tier: &str,
        speaker: &str,
        annotations: Vec<Annotation>,
    ) -> Result<Self> {
        let length = |it: &Annotation| it.text.len().max(it.form.as_ref().map_or(0, String::len));
        if let Some(long) = annotations.iter().find(|it| length(it) > MAX_LINE_BYTES) {
            let problem = "the annotation is longer than the limit of 4 MiB";
            return Err(Error::input(file, long.line, problem));
        }
        Ok(Self { tier: tier.into(), speaker: speaker.into(), annotations })
    }

    fn metadata(&self, first: &Annotation) -> Vec<(String, String)> {
        let time = first.time.map(|time| format!("{time:.3}")).unwrap_or_default();
        let all = [("tier", &self.tier), ("speaker", &self.speaker), ("time", &time)];
        let known = all.into_iter().filter(|entry| !entry.1.is_empty());
        known.map(|(name, value)| (name.into(), value.clone())).collect()
    }

    /// The segment to normalize, and where each annotation stands in it.
    pub fn segment(&self, run: &[Annotation]) -> (Segment, Vec<Range<usize>>) {
        let (mut text, mut stretches) = (String::new(), Vec::new());
        for own in run.iter().map(|annotation| annotation.text.trim()) {
            if !text.is_empty() && !own.is_empty() {
                text.push(' ');
            }
            stretches.push(text.len()..text.len() + own.len());
            text += own;
        }
        let marked = BRACKETS.find_iter(&text).map(|found| Unit::kept(found.range())).collect();
        let metadata = self.metadata(&run[0]);
        (Segment { marked, metadata, ..Segment::raw(text, run[0].line) }, stretches)
    }

    /// Adds the segments that have forms, and returns how many annotations have none.
    fn gold(mut self, purpose: Purpose, segments: &mut Vec<Segment>) -> usize {
        let mut annotations = std::mem::take(&mut self.annotations);
        let holds_words = holds_words(annotations.iter().map(|it| it.text.as_str()));
        annotations.iter_mut().for_each(|it| it.continues &= holds_words);
        let mut unlabelled = 0;
        for run in runs(annotations) {
            let (mut merge, mut pairs) = (Merge::default(), Vec::new());
            for annotation in &run {
                let source = without_brackets(&annotation.text);
                if source.is_empty() {
                    continue;
                }
                let form = annotation.form.as_deref().map(without_brackets).unwrap_or_default();
                // Editors leave annotations empty until they are filled in.
                let is_known = merge.accounts_for(&source, &form) || purpose == Purpose::Predicted;
                unlabelled += usize::from(!is_known);
                pairs.push((source, is_known.then_some(form)));
            }
            if pairs.iter().all(|pair| pair.1.is_none()) {
                continue;
            }
            let segment = match &pairs[..] {
                [(text, gold)] if !holds_words => {
                    Segment { gold: gold.clone(), ..Segment::raw(text, run[0].line) }
                }
                _ => Segment::from_units(pairs, run[0].line),
            };
            segments.push(Segment { metadata: self.metadata(&run[0]), ..segment });
        }
        unlabelled
    }
}

/// The segments with their forms. They are not written back.
pub fn gold(file: &str, tiers: Vec<Speech>, options: &ReadOptions) -> Pieces<'static> {
    let mut segments = Vec::new();
    let unlabelled = tiers.into_iter().map(|tier| tier.gold(options.purpose, &mut segments)).sum();
    options.warn_unlabelled(file, unlabelled, "annotations");
    Box::new(segments.into_iter().map(|it| Ok(Piece::Segment(it, Box::new(|_, _| Ok(()))))))
}
