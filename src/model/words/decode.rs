//! From segments to results: tokenize, propose, choose, restore.

use super::Words;
use crate::context::{Proposals, Proposer, Reading, Token, keeps_numbers, normalize_scores};
use crate::csmt;
use crate::model::{Options, System};
use crate::search::{Hypothesis, spell};
use crate::text::tokenize::tokenize;
use crate::text::{Alternative, Category, Normalized, Outcome, Segment, fold};
use normwerk_nets::Device;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;

/// The outputs of CSMT that share a word's probability.
const CSMT_OUTPUTS: usize = 5;

/// Forms with their probabilities.
pub type Outputs = Vec<(String, f32)>;

/// A segment as tokens.
pub struct Tokens<'a> {
    text: &'a str,
    /// Whether the boundaries were given, so that each token must get a result of its own.
    given: bool,
    pub spans: Vec<Range<usize>>,
    pub tokens: Vec<Token<'a>>,
    /// The user's form for each token that has one.
    fixed: Vec<Option<String>>,
}

fn alternative(normalized: impl Into<String>, confidence: f32) -> Alternative {
    Alternative { normalized: normalized.into(), confidence }
}

/// Of a single system's outputs, those that keep the word's numbers, or else the word.
fn probabilities(key: &str, outputs: &[Hypothesis]) -> Outputs {
    let outputs = outputs.iter().map(|output| (spell(&output.symbols), output.score));
    let (forms, mut scores): (Vec<String>, Vec<f32>) =
        outputs.filter(|(form, _)| keeps_numbers(key, form)).unzip();
    if forms.is_empty() {
        return vec![(key.into(), 0.0)];
    }
    normalize_scores(&mut scores);
    forms.into_iter().zip(scores.into_iter().map(f32::exp)).collect()
}

impl Words {
    pub(super) fn tokens<'a>(&self, segment: &'a Segment, options: &Options) -> Tokens<'a> {
        let text = segment.text.as_str();
        let known = |chunk: &str| !self.knowledge.lexicon.forms(&fold(chunk)).is_empty();
        let spans: Vec<_> = match &segment.units {
            Some(units) => units.iter().map(|unit| unit.span.clone()).collect(),
            None => tokenize(text, known),
        };
        let mut all = Tokens {
            text,
            given: segment.units.is_some(),
            spans: Vec::new(),
            tokens: Vec::new(),
            fixed: Vec::new(),
        };
        let mut rest = &spans[..];
        while !rest.is_empty() {
            let (count, mut form) = options
                .overrides
                .longest(text, rest)
                .map_or((1, None), |(count, form)| (count, Some(form)));
            let run = rest.split_off(..count).expect("a run is within the spans");
            for unit in run.chunks(if all.given { 1 } else { count }) {
                let span = unit[0].start..unit[unit.len() - 1].end;
                let token = self.knowledge.token(&text[span.clone()]);
                all.tokens.push(Token { copied: token.copied || form.is_some(), ..token });
                all.spans.push(span);
                // The first token of a run gets its form, and leaves an empty one for the others.
                all.fixed.push(form.as_mut().map(std::mem::take));
            }
        }
        all
    }

    pub(super) fn propose(
        &self,
        tokens: &[&[Token]],
        proposer: &Proposer,
        device: Device,
    ) -> Vec<Vec<Arc<Proposals>>> {
        let models = self.models(System::Nmt);
        self.proposals.get(tokens, |batch| {
            self.chooser.propose(proposer, self.neural(&models, device), batch)
        })
    }

    /// The readings of each unit, or none if the message is in another language.
    pub(super) fn choose(
        &self,
        proposer: &Proposer,
        all: &Tokens,
        proposals: &[Arc<Proposals>],
        count: usize,
    ) -> Option<Vec<Vec<Reading>>> {
        let proposals: Vec<&Proposals> = proposals.iter().map(Arc::as_ref).collect();
        let joins = |at: usize| match all.given {
            true => self.chooser.merges_units,
            false => &all.text[all.spans[at - 1].end..all.spans[at].start] == " ",
        };
        (!self.chooser.is_foreign(&all.tokens, &proposals))
            .then(|| self.chooser.choose(proposer, &all.tokens, &proposals, &joins, count))
    }

    pub fn normalize(
        &self,
        segments: &[Segment],
        options: &Options,
        device: Device,
    ) -> Vec<Normalized> {
        let all: Vec<Tokens> =
            segments.par_iter().map(|segment| self.tokens(segment, options)).collect();
        let tokens: Vec<&[Token]> = all.iter().map(|all| &all.tokens[..]).collect();
        let lexicon = &self.knowledge.lexicon;
        match options.system {
            System::Full => {
                let proposer = self.proposer();
                let proposals = self.propose(&tokens, &proposer, device);
                all.into_par_iter()
                    .zip(proposals)
                    .map(|(all, proposals)| self.in_context(&proposer, &all, &proposals, options))
                    .collect()
            }
            System::Baseline => all
                .into_par_iter()
                .map(|all| {
                    self.word_by_word(&all, options, |at| {
                        self.most_frequent(&all.tokens[at], options.nbest)
                    })
                })
                .collect(),
            System::Csmt | System::Nmt => {
                let cache = &self.outputs[usize::from(options.system == System::Nmt)];
                let outputs =
                    cache.get(&tokens, |batch| self.decode(batch, options.system, device));
                let finish = |(all, outputs): (Tokens, Vec<Arc<Outputs>>)| {
                    self.word_by_word(&all, options, |at| {
                        let Token { source, key, .. } = &all.tokens[at];
                        outputs[at]
                            .iter()
                            .take(options.nbest)
                            .map(|(form, share)| {
                                alternative(lexicon.recase(source, key, form), *share)
                            })
                            .collect()
                    })
                };
                all.into_par_iter().zip(outputs).map(finish).collect()
            }
        }
    }

    /// What CSMT or the networks make of each token that is not copied.
    fn decode(&self, tokens: &[&Token], system: System, device: Device) -> Vec<Outputs> {
        let models = self.models(system);
        let keys: Vec<&str> =
            tokens.iter().filter(|token| !token.copied).map(|token| token.key.as_str()).collect();
        let lists = match self.neural(&models, device).filter(|_| system == System::Nmt) {
            Some(nets) => nets.decode(&keys),
            None => {
                let (table, limits) = (&self.knowledge.table, self.csmt_limits(CSMT_OUTPUTS));
                let mut decoder = csmt::Decoder::new(table, &models, &self.csmt_weights, limits);
                keys.iter().map(|key| decoder.decode(key)).collect()
            }
        };
        let mut lists = keys.iter().zip(&lists).map(|(key, list)| probabilities(key, list));
        let of =
            |token: &&Token| (!token.copied).then(|| lists.next()).flatten().unwrap_or_default();
        tokens.iter().map(of).collect()
    }

    /// The baseline's forms, each with its share of the source's count.
    fn most_frequent(&self, Token { source, key, .. }: &Token, count: usize) -> Vec<Alternative> {
        let lexicon = &self.knowledge.lexicon;
        let (best, forms) = (lexicon.most_frequent(source), lexicon.forms(key));
        let (folded, total) = (fold(&best), forms.iter().map(|form| form.count).sum::<f32>());
        let share =
            forms.iter().find(|form| form.text == folded).map_or(0.0, |form| form.count / total);
        let others = forms.iter().filter(|form| form.text != folded).take(count - 1);
        [alternative(best, share)]
            .into_iter()
            .chain(others.map(|form| {
                alternative(lexicon.recase(source, key, &form.text), form.count / total)
            }))
            .collect()
    }

    fn word_by_word(
        &self,
        all: &Tokens,
        options: &Options,
        forms: impl Fn(usize) -> Vec<Alternative>,
    ) -> Normalized {
        let outcomes = (0..all.tokens.len()).map(|at| {
            let category = self.knowledge.lexicon.category(&all.tokens[at].key);
            all.outcome(at..at + 1, category, options, || forms(at))
        });
        Normalized::assemble(all.text, outcomes.collect(), Vec::new())
    }

    fn in_context(
        &self,
        proposer: &Proposer,
        all: &Tokens,
        proposals: &[Arc<Proposals>],
        options: &Options,
    ) -> Normalized {
        // Looking further finds how probable the unchanged word is.
        let count = if options.min_confidence > 0.0 { usize::MAX } else { options.nbest };
        let Some(units) = self.choose(proposer, all, proposals, count) else {
            let copy = |at: usize| {
                let own = proposals[at].candidates.iter().find(|candidate| candidate.copies);
                vec![alternative(
                    all.tokens[at].source,
                    own.map_or(0.0, |copy| copy.prior.exp()).max(0.5),
                )]
            };
            return Normalized {
                flags: vec!["foreign".into()],
                account: None,
                ..self.word_by_word(all, options, copy)
            };
        };
        let (mut outcomes, mut at) = (Vec::with_capacity(all.tokens.len()), 0);
        for readings in units {
            let (end, merged) = (at + readings[0].tokens, readings[0].tokens > 1);
            let whole = merged.then(|| {
                self.knowledge.token(&all.text[all.spans[at].start..all.spans[end - 1].end])
            });
            let unit = whole.as_ref().unwrap_or(&all.tokens[at]);
            let recase = |reading: &Reading| {
                let (form, case) =
                    self.chooser.recase(proposer, &all.tokens, at, unit, &reading.form);
                alternative(form, reading.probability * case)
            };
            if merged && all.given {
                let best = recase(&readings[0]);
                let form = |token: usize| {
                    vec![alternative(
                        if token == at { best.normalized.as_str() } else { "" },
                        best.confidence,
                    )]
                };
                outcomes.extend((at..end).map(|token| {
                    all.outcome(token..token + 1, proposals[token].category, options, || {
                        form(token)
                    })
                }));
            } else {
                let category = if merged {
                    self.knowledge.lexicon.category(&unit.key)
                } else {
                    proposals[at].category
                };
                outcomes.push(
                    all.outcome(at..end, category, options, || {
                        readings.iter().map(recase).collect()
                    }),
                );
            }
            at = end;
        }
        Normalized::assemble(all.text, outcomes, Vec::new())
    }
}

impl Tokens<'_> {
    /// The result for some tokens. `forms` is asked only if neither the user nor protection decides.
    fn outcome(
        &self,
        tokens: Range<usize>,
        category: Category,
        options: &Options,
        forms: impl FnOnce() -> Vec<Alternative>,
    ) -> Outcome {
        let span = self.spans[tokens.start].start..self.spans[tokens.end - 1].end;
        let source = &self.text[span.clone()];
        let mut others = match &self.fixed[tokens.start] {
            Some(form) => vec![alternative(form, 1.0)],
            None if self.tokens[tokens.start].copied => vec![alternative(source, 1.0)],
            None => forms(),
        };
        // A form that is less sure of its letter case must not seem better than the chosen one.
        for at in 1..others.len() {
            others[at].confidence = others[at].confidence.min(others[at - 1].confidence);
        }
        let best = match others[0].confidence < options.min_confidence {
            true => {
                let same = others.iter().position(|other| other.normalized == source);
                same.map_or_else(|| alternative(source, 0.0), |at| others.remove(at))
            }
            false => others.remove(0),
        };
        others.truncate(options.nbest - 1);
        Outcome { span, category, best, others }
    }
}
