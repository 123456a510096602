//! Rewriting with the transformer: piece by piece, by the beam search, under the guard.

use super::networks::Nets;
use crate::engine::Attention;
use crate::notam::rules::{Flag, Rewrite, Rules, split_sentences, squeezed};
use crate::search::{BySymbol, END, Limits, NetScorer, Scorer, Search, State, Symbol};
use crate::text::bpe::Subwords;
use normwerk_nets::{Device, Example, Transformer};
use rayon::prelude::*;
use std::ops::Range;

/// The characters of all hypotheses in one search, which bounds its memory.
const BATCH: usize = 6400;

/// Rules out a subword with digits that its source doesn't have.
struct OwnDigits<'a> {
    subwords: &'a Subwords,
    sources: Vec<&'a str>,
}

impl Scorer for OwnDigits<'_> {
    fn start(&mut self, input: usize) -> State {
        input as State
    }

    fn extend(&mut self, state: State, symbols: &[Symbol], scores: &mut [f32]) -> State {
        let text = if symbols == [END] { String::new() } else { self.subwords.decode(symbols) };
        let foreign =
            text.contains(char::is_numeric) && !self.sources[state as usize].contains(&text);
        scores[0] = if foreign { -1000.0 } else { 0.0 };
        state
    }
}

/// A part of a message that the transformer reads at once.
#[derive(Clone, Copy)]
struct Piece<'a> {
    text: &'a str,
    is_last: bool,
}

/// A text with its probability.
type Output = (String, f32);

pub struct Rewriter<'a> {
    pub nets: &'a Nets,
    pub transformer: &'a Transformer,
    pub device: Device,
}

impl Rewriter<'_> {
    /// The outputs for each piece, the best first.
    fn search(&self, pieces: &[Piece], beam: usize, own_digits: bool) -> Vec<Vec<Output>> {
        let Nets { settings, subwords, only, .. } = self.nets;
        let alphabet: Vec<Symbol> = (1..subwords.symbols() as Symbol).collect();
        let batches =
            pieces.par_chunks((BATCH / settings.longest / beam).max(1)).flat_map_iter(|pieces| {
                let sources: Vec<_> =
                    pieces.iter().map(|piece| subwords.encode(piece.text)).collect();
                let net = self.transformer.decoder(&sources, *only, self.device);
                let tries = if own_digits { 2 * beam } else { beam };
                let mut scorers: Vec<Box<dyn Scorer>> =
                    vec![Box::new(NetScorer::new(net, &alphabet, pieces.len(), tries))];
                if own_digits {
                    scorers.push(Box::new(OwnDigits {
                        subwords,
                        sources: pieces.iter().map(|piece| piece.text).collect(),
                    }));
                }
                let weights = &[0.0, 0.0, 1.0, 1.0][..2 + scorers.len()];
                let longest = sources.iter().map(|source| 2 * source.len() + 16).collect();
                let mut growth = BySymbol::new(None, longest);
                let lists =
                    Search::new(scorers, weights, Limits { beam, margin: 12.0, outputs: beam })
                        .run(&mut growth, pieces.len());
                lists.into_iter().zip(pieces).map(|(mut list, piece)| {
                    let penalty =
                        |length: usize| ((6 + length) as f32 / 6.0).powf(settings.length_penalty);
                    list.sort_by(|a, b| {
                        (b.score / penalty(b.symbols.len()))
                            .total_cmp(&(a.score / penalty(a.symbols.len())))
                    });
                    let outputs = list.into_iter().map(|hypothesis| {
                        let text = subwords.decode(&hypothesis.symbols);
                        // Only the end of a message gets a final period.
                        let bare = text
                            .strip_suffix('.')
                            .filter(|_| !piece.is_last && !piece.text.ends_with('.'));
                        (bare.unwrap_or(&text).to_string(), hypothesis.score.exp().min(1.0))
                    });
                    outputs.collect()
                })
            });
        batches.collect()
    }

    /// The spans of each text's pieces, and all pieces.
    fn split<'t>(&self, texts: &[&'t str]) -> (Vec<Vec<Range<usize>>>, Vec<Piece<'t>>) {
        let spans: Vec<_> =
            texts.iter().map(|text| split_sentences(text, self.nets.settings.longest)).collect();
        let pieces = texts.iter().zip(&spans).flat_map(|(text, spans)| {
            spans.iter().map(|span| Piece {
                text: &text[span.clone()],
                is_last: Some(span) == spans.last(),
            })
        });
        let pieces = pieces.collect();
        (spans, pieces)
    }

    /// For the piece that holds the byte `at`, before the guard. None for an empty text.
    pub fn attention(&self, text: &str, at: usize) -> Option<Attention> {
        let (spans, pieces) = self.split(&[text]);
        let piece = spans[0].iter().position(|span| at < span.end);
        let piece = *piece.map_or(pieces.last(), |piece| pieces.get(piece))?;
        let (output, _) =
            self.search(&[piece], self.nets.settings.beam, false).concat().into_iter().next()?;
        let [source, target] = [piece.text, &output].map(|text| self.nets.subwords.encode(text));
        let spell = |symbols: &[Symbol]| {
            Vec::from_iter(symbols.iter().map(|&symbol| self.nets.subwords.decode(&[symbol])))
        };
        let example = Example { source, target, weight: 1.0 };
        let (weights, copying) = self.transformer.attention(&example);
        Some(Attention {
            source: spell(&example.source),
            normalized: spell(&example.target),
            weights: weights.rows().map(|row| row[..example.source.len()].to_vec()).collect(),
            copying,
        })
    }

    /// The best output for each text, whatever it is.
    pub fn unguarded(&self, texts: &[&str]) -> Vec<String> {
        let (spans, pieces) = self.split(texts);
        let lists = self.search(&pieces, self.nets.settings.beam, false);
        let mut best = lists
            .iter()
            .zip(&pieces)
            .map(|(list, piece)| list.first().map_or(piece.text, |best| &best.0));
        texts.iter().zip(&spans).map(|(text, spans)| join(text, spans, &mut best)).collect()
    }

    /// A piece whose outputs the guard refuses is searched again, more widely and without foreign
    /// digits, and else stays as it is. Then the guard checks the whole text.
    pub fn guarded(&self, rules: &Rules, texts: &[&str]) -> Vec<Rewrite> {
        let choose = |pieces: &[Piece], beam, own_digits| -> Vec<Rewrite> {
            let lists = self.search(pieces, beam, own_digits);
            let chosen = lists.par_iter().zip(pieces).map(|(list, piece)| {
                let rewrite = rules.choose(piece.text, list.iter().map(|output| &output.0));
                let text = squeezed(&rewrite.text);
                let output = list.iter().find(|output| squeezed(&output.0) == text);
                Rewrite { confidence: output.map(|output| output.1), ..rewrite }
            });
            chosen.collect()
        };
        let (spans, pieces) = self.split(texts);
        let mut chosen = choose(&pieces, self.nets.settings.beam, false);
        let refused: Vec<usize> =
            (0..pieces.len()).filter(|&at| chosen[at].flags.iter().any(is_review)).collect();
        let again: Vec<Piece> = refused.iter().map(|&at| pieces[at]).collect();
        for (at, rewrite) in
            refused.into_iter().zip(choose(&again, self.nets.settings.retry_beam, true))
        {
            chosen[at] = rewrite;
        }
        let mut chosen = &chosen[..];
        let parts: Vec<_> = spans
            .iter()
            .map(|spans| chosen.split_off(..spans.len()).expect("one for each piece"))
            .collect();
        let wholes = (texts, spans, parts).into_par_iter().map(|(text, spans, parts)| {
            let joined = join(text, &spans, &mut parts.iter().map(|part| &*part.text));
            let mut whole = rules.choose(text, [&joined]);
            if squeezed(&whole.text) == squeezed(&joined)
                && !whole.flags.contains(&Flag::NotEnglish)
            {
                whole.flags.extend(parts.iter().flat_map(|part| &part.flags).cloned());
                whole.confidence =
                    parts.iter().filter_map(|part| part.confidence).reduce(|a, b| a * b);
            }
            whole
        });
        wholes.collect()
    }
}

fn is_review(flag: &Flag) -> bool {
    matches!(flag, Flag::Review { .. })
}

/// The text with each span replaced by the next output.
fn join<'a>(
    text: &str,
    spans: &[Range<usize>],
    outputs: &mut impl Iterator<Item = &'a str>,
) -> String {
    let (mut joined, mut done) = (String::new(), 0);
    for (span, output) in spans.iter().zip(outputs) {
        joined.extend([&text[done..span.start], output]);
        done = span.end;
    }
    joined + &text[done..]
}
