//! A walk through the text of an element, past all that is no text.

use super::document::{CDATA, Document, Tag, Token};
use super::elements::{EDITS, Role, role};
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Language {
    #[default]
    Undeclared,
    /// Its shortest code, without script or region.
    Code(Rc<str>),
    Foreign,
}

impl Language {
    pub fn new(tag: &str) -> Self {
        let code = tag.trim().split(['-', '_']).next().unwrap_or_default().to_ascii_lowercase();
        match isolang::Language::from_639_3(&code).and_then(|language| language.to_639_1()) {
            _ if code.is_empty() || code == "und" => Self::Undeclared,
            short => Self::Code(short.unwrap_or(&code).into()),
        }
    }
}

/// What holds for the content of an element.
#[derive(Clone, Default)]
pub struct Scope {
    /// Where the element's prefix stands.
    pub prefix: Range<usize>,
    pub language: Language,
    /// The depth of the element that declares the language.
    pub declared_at: usize,
    /// Whether that element is `<text>` or `<body>`.
    pub declared_for_text: bool,
    pub is_literal: bool,
    pub is_aside: bool,
    pub is_heading: bool,
    /// Whether it is spoken or posted, and so has no lines that divide words.
    pub is_message: bool,
    /// Whether it is in a `<w>` or a `<pc>`.
    pub in_word: bool,
    /// Where the nearest element with `who` starts, and the nearest segment.
    pub described_by: [Option<usize>; 2],
    in_segment: bool,
    /// Whether it is in a word, or in a `<choice>` that has a `<reg>`.
    in_unit: bool,
    /// Where the only child that is read starts.
    chosen: Option<usize>,
    /// What its end tag means.
    end: Option<Step>,
}

#[derive(Clone)]
pub enum Step {
    /// Characters without a space, and the CDATA section that they are in.
    Text(Range<usize>, Option<Range<usize>>),
    Reference(Range<usize>),
    Space,
    /// A line break in the file.
    Newline,
    /// A line break in the source, and whether it is said to fall inside a word.
    Break(Option<bool>),
    /// Any other markup, which no `<choice>` can reach across.
    Markup,
    /// Markup that parts words.
    Gap,
    /// The start or the end of a segment.
    Boundary,
    /// A `<w>` or a `<pc>` starts at this byte.
    Word(usize),
    WordEnd,
    /// The `<orig>` of the `<reg>` at this byte follows.
    Choice(usize),
    ChoiceEnd,
}

pub struct Walk {
    at: usize,
    /// The open elements, after the scope that the walk started in.
    scopes: Vec<Scope>,
    /// What is left of the text that was reached last, and its CDATA section.
    rest: (Range<usize>, Option<Range<usize>>),
    /// Whether an element has ended, and no text has come since.
    after_element: bool,
    has_started: bool,
}

pub fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\r' | '\n')
}

impl Walk {
    /// Through the element that starts at this byte.
    pub fn new(at: usize) -> Self {
        let scopes = vec![Scope::default()];
        Self { at, scopes, rest: (0..0, None), after_element: false, has_started: false }
    }

    /// Through a `<reg>`, in which no other `<reg>` counts.
    pub fn form(at: usize) -> Self {
        let scope = Scope { in_unit: true, in_word: true, in_segment: true, ..Scope::default() };
        Self { scopes: vec![scope], ..Self::new(at) }
    }

    /// The scope of the last step.
    pub fn scope(&self) -> &Scope {
        self.scopes.last().expect("the first scope stays")
    }

    pub fn next(&mut self, document: &Document) -> Option<Step> {
        while self.rest.0.is_empty() {
            if std::mem::replace(&mut self.has_started, true) && self.scopes.len() == 1 {
                return None;
            }
            let (token, span) = document.token(self.at);
            self.at = span.end;
            let scope = self.scope();
            let is_read = scope.chosen.is_none() && (scope.in_word || !scope.is_aside);
            match token {
                Token::Start(tag) => return Some(self.start(document, &tag)),
                Token::End => {
                    self.after_element = true;
                    return Some(self.scopes.pop()?.end.unwrap_or(Step::Markup));
                }
                Token::Text if is_read => self.rest = (span, None),
                Token::Cdata if is_read => {
                    let content = span.start + CDATA[0].len()..span.end - CDATA[1].len();
                    self.rest = (content, Some(span));
                }
                Token::Reference if is_read => {
                    self.after_element = false;
                    return Some(Step::Reference(span));
                }
                _ => return Some(Step::Markup),
            }
        }
        self.after_element = false;
        let (start, text) = (self.rest.0.start, &document.text[self.rest.0.clone()]);
        let is_blank = text.starts_with(is_space);
        let length = text.find(|character| is_space(character) != is_blank).unwrap_or(text.len());
        self.rest.0.start += length;
        Some(match is_blank {
            true if text[..length].contains(['\n', '\r']) && !self.scope().is_message => {
                Step::Newline
            }
            true => Step::Space,
            false => Step::Text(start..start + length, self.rest.1.clone()),
        })
    }

    fn start(&mut self, document: &Document, tag: &Tag) -> Step {
        let (parent, role) = (self.scope(), role(tag.name));
        let is_chosen = parent.chosen.is_none_or(|chosen| chosen == tag.start);
        let is_skipped = matches!(role, Role::Skipped | Role::Space | Role::Break);
        if !is_chosen || is_skipped {
            let step = match (role, tag.value("break")) {
                _ if !is_chosen => Step::Markup,
                (Role::Break, Some("no")) => Step::Break(Some(true)),
                (Role::Break, Some("yes")) => Step::Break(Some(false)),
                (Role::Break, _) => Step::Break(None),
                (Role::Space, _) => Step::Gap,
                _ => Step::Markup,
            };
            self.at = document.end(tag);
            return step;
        }
        let prefix = tag.start + 1..tag.start + 1 + tag.prefix.len();
        let mut scope = Scope { prefix, chosen: None, end: None, ..parent.clone() };
        let declared = tag.value("lang").map(Language::new);
        if let Some(language) = (tag.name == "foreign").then_some(Language::Foreign).or(declared) {
            (scope.language, scope.declared_at) = (language, self.scopes.len());
            scope.declared_for_text = matches!(tag.name, "text" | "body");
        }
        scope.is_literal |= role == Role::Literal && !parent.in_unit;
        scope.is_message |= matches!(tag.name, "u" | "post" | "posting");
        let describes = [tag.value("who").is_some(), role == Role::Segment];
        for (place, _) in scope.described_by.iter_mut().zip(describes).filter(|it| it.1) {
            *place = Some(tag.start);
        }
        scope.is_aside |= role == Role::Aside;
        scope.is_heading |= tag.name == "head";
        scope.in_segment |= role == Role::Segment;
        let is_block = matches!(role, Role::Segment | Role::Block)
            || (role == Role::Quotation && !parent.in_segment);
        let (step, end) = match role {
            _ if is_block && !parent.in_unit => (Step::Boundary, Step::Boundary),
            Role::Word if !parent.in_unit => {
                (scope.in_unit, scope.in_word) = (true, true);
                (Step::Word(tag.start), Step::WordEnd)
            }
            Role::Versions => {
                let (chosen, reg) = versions(document, tag);
                scope.chosen = Some(chosen.unwrap_or(tag.start));
                let is_nested =
                    self.scopes.iter().any(|it| matches!(it.end, Some(Step::ChoiceEnd)));
                match reg.filter(|_| !is_nested && !self.scopes[0].in_unit) {
                    Some(reg) => {
                        (scope.in_unit, scope.in_word) = (true, true);
                        (Step::Choice(reg), Step::ChoiceEnd)
                    }
                    None => (Step::Markup, Step::Markup),
                }
            }
            // Outside segments, elements that follow each other are fields, not parts of a word.
            Role::Inline if self.after_element && !parent.in_segment && !parent.in_unit => {
                (Step::Gap, Step::Markup)
            }
            _ => (Step::Markup, Step::Markup),
        };
        if tag.is_empty {
            return if matches!(step, Step::Word(_)) { Step::Markup } else { step };
        }
        self.after_element = false;
        self.scopes.push(Scope { end: Some(end), ..scope });
        step
    }
}

/// Where the version that is read starts, and where its `<reg>` does.
fn versions(document: &Document, tag: &Tag) -> (Option<usize>, Option<usize>) {
    let [mut first, mut main, mut reg] = [None; 3];
    document.children(tag, |child| {
        let slot = match child.name {
            "orig" | "lem" => &mut main,
            "reg" => &mut reg,
            name if EDITS.contains(&name) => return,
            name if matches!(role(name), Role::Aside | Role::Skipped) => return,
            _ => &mut first,
        };
        slot.get_or_insert(child.start);
    });
    (main.or(first), main.and(reg))
}
