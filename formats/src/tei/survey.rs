//! What must be known of a whole document before its first segment is read.

use super::document::{Document, Token};
use super::walk::{Language, Scope, Step, Walk};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// The attributes of `<w>` that hold its form. The first is TEI's own.
const KEYS: [&str; 3] = ["norm", "normalised", "normalized"];

pub struct Survey {
    /// The attributes that may hold a word's form.
    pub keys: Vec<String>,
    /// The attribute for words that have none: the one that the other words have.
    pub key: String,
    /// Whether it has text, and elements of TEI around it.
    pub has_text: bool,
    pub has_forms: bool,
    /// Whether at least half of its letters are in `<w>`.
    pub is_tokenized: bool,
    /// Its own language, and the one that its header names.
    languages: [Language; 2],
}

/// How a language is used. Each segment counts for the outermost language in it.
#[derive(Clone, Copy)]
struct Usage {
    letters: usize,
    declared_at: usize,
    declared_for_text: bool,
}

impl Survey {
    pub fn new(document: &Document, key: Option<&str>) -> Self {
        let keys = key.map_or(KEYS.to_vec(), |key| vec![key]);
        let (mut key, mut has_reg, mut has_structure, mut has_text) = (None, false, false, false);
        let (mut in_words, mut loose, mut in_w) = (0, 0, false);
        let mut usages = FxHashMap::<Language, Usage>::default();
        let (mut outermost, mut letters) = (None::<Scope>, 0);
        let mut walk = Walk::new(document.root);
        while let Some(step) = walk.next(document) {
            match step {
                Step::Text(span, _) => {
                    let count = document.text[span].chars().filter(|c| c.is_alphabetic()).count();
                    *(if in_w { &mut in_words } else { &mut loose }) += count;
                    let scope = walk.scope();
                    has_text = true;
                    if count > 0 && !scope.is_heading && scope.language != Language::Foreign {
                        letters += count;
                        if outermost.as_ref().is_none_or(|it| scope.declared_at < it.declared_at) {
                            outermost = Some(scope.clone());
                        }
                    }
                }
                Step::Reference(_) => has_text = true,
                Step::Word(at) => {
                    (has_structure, in_w) = (true, true);
                    let tag = document.tag(at);
                    key = key.or_else(|| keys.iter().find(|key| tag.value(key).is_some()));
                }
                Step::WordEnd => in_w = false,
                Step::Choice(_) => (has_structure, has_reg) = (true, true),
                Step::Boundary => {
                    has_structure = true;
                    if let Some(Scope { language, declared_at, declared_for_text, .. }) =
                        outermost.take()
                    {
                        let new = Usage { letters: 0, declared_at, declared_for_text };
                        let usage = usages.entry(language).or_insert(new);
                        usage.letters += std::mem::take(&mut letters);
                        usage.declared_at = usage.declared_at.min(declared_at);
                        usage.declared_for_text |= declared_for_text;
                    }
                }
                _ => {}
            }
        }
        let rest = outermost.map(|scope| scope.language).unwrap_or_default();
        let own = own_language(usages).unwrap_or(rest);
        let named = if own == Language::Undeclared { named_language(document) } else { None };
        Self {
            key: key.unwrap_or(&keys[0]).to_string(),
            has_text: has_text && has_structure,
            has_forms: key.is_some() || has_reg,
            is_tokenized: in_words > 0 && in_words >= loose,
            languages: [own, named.unwrap_or_default()],
            keys: keys.iter().map(|&key| key.into()).collect(),
        }
    }

    /// Whether text must stay as it is.
    pub fn keeps(&self, scope: &Scope) -> bool {
        scope.is_literal || !self.languages.contains(&scope.language)
    }
}

/// The language of `<text>` or `<body>`, or else the outermost one with a tenth of the text. One
/// that is declared further out and hardly used is the language of the header and the headings.
fn own_language(usages: FxHashMap<Language, Usage>) -> Option<Language> {
    let all: usize = usages.values().map(|usage| usage.letters).sum();
    let ranked = usages.into_iter().map(|(language, usage)| {
        let depth = (usage.letters * 10 >= all).then_some(Reverse(usage.declared_at));
        (usage.declared_for_text, depth, usage.letters, language)
    });
    Some(ranked.max()?.3)
}

/// The first language that the header names.
fn named_language(document: &Document) -> Option<Language> {
    let mut at = document.root;
    loop {
        match document.token(at) {
            (Token::Start(tag), _) if tag.name == "language" => {
                return tag.value("ident").map(Language::new);
            }
            (Token::Start(tag), _) if tag.name == "text" => return None,
            (Token::Eof, _) => return None,
            (_, span) => at = span.end,
        }
    }
}
