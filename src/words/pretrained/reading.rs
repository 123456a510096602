//! What the masked language model says of the rival forms in a sentence, in one pass.
//!
//! The sentence is read with each unit's best form. For a unit in doubt, a mask and each other form
//! are added as rows at the same position. They see the sentence without that unit, and the sentence
//! does not see them. This is as accurate as masking the units in passes of their own.

use super::checkpoint::{Checkpoint, MOST_PIECES};
use crate::text::case::ends_sentence;
use crate::words::rank::context::Scored;
use normwerk_nets::{Device, Row, Symbol};
use rayon::prelude::*;
use std::ops::Range;

/// A form is a rival if it has this share of the best one's probability.
const RIVAL: f32 = 0.02;
const MOST_RIVALS: usize = 5;
/// A window ends with a sentence once it has the first number of subwords, and at the second anyway.
const WINDOW: Range<usize> = 24..120;
/// So many rows make reading the weights from memory worth while.
const BATCH: usize = 200;

/// What the model says of one form.
pub struct Reading {
    /// For each of its subwords, the log-odds that it fills a mask in the unit's place.
    pub masked: Vec<f32>,
    /// For each, the log-odds that it is the original when the form stands there.
    pub written: Vec<f32>,
    /// The mean of their last states.
    pub state: Vec<f32>,
}

/// From log-odds to the log-probability.
pub fn probability(odds: f32) -> f32 {
    odds.min(0.0) - (-odds.abs()).exp().ln_1p()
}

impl Reading {
    /// The mean log-probability of its subwords for the mask.
    pub fn probability(&self) -> f32 {
        self.masked.iter().copied().map(probability).sum::<f32>() / self.masked.len().max(1) as f32
    }
}

/// Units that are read together, each with the subwords of its rivals.
struct Window {
    segment: usize,
    first: usize,
    units: Vec<Vec<Vec<Symbol>>>,
}

impl Window {
    fn rows(&self) -> usize {
        self.units.iter().flatten().map(Vec::len).sum()
    }
}

/// A unit in doubt, with the numbers of its wanted rows.
struct Gap {
    place: [usize; 2],
    mask: usize,
    forms: Vec<Range<usize>>,
}

/// The input for some windows, and what is asked of each wanted row.
#[derive(Default)]
struct Batch {
    rows: Vec<Row>,
    wanted: Vec<usize>,
    asked: Vec<Vec<Symbol>>,
    gaps: Vec<Gap>,
}

impl Batch {
    /// Adds subwords that see each other and the rows `around`.
    fn push(
        &mut self,
        symbols: &[Symbol],
        place: usize,
        around: &[Range<usize>; 2],
    ) -> Range<usize> {
        let own = self.rows.len()..self.rows.len() + symbols.len();
        let sees = [around[0].clone(), own.clone(), around[1].clone()];
        let row = |(&symbol, place)| Row { symbol, place, sees: sees.clone() };
        self.rows.extend(symbols.iter().zip(place..).map(row));
        own
    }

    fn add(&mut self, window: &Window, [start, end, mask]: [Symbol; 3]) {
        let best = window.units.iter().flat_map(|rivals| rivals[0].iter().copied());
        let sentence = Vec::from_iter([start].into_iter().chain(best).chain([end]));
        let sentence = self.push(&sentence, 0, &[0..0, 0..0]);
        let mut slot = sentence.start..sentence.start + 1;
        for (rivals, unit) in window.units.iter().zip(window.first..) {
            slot = slot.end..slot.end + rivals[0].len();
            if rivals.len() == 1 {
                continue;
            }
            let around = [sentence.start..slot.start, slot.end..sentence.end];
            let (place, number) = (slot.start - sentence.start, self.wanted.len());
            let row = self.push(&[mask], place, &around);
            self.wanted.extend(row);
            self.asked.push(rivals.concat());
            let forms = rivals.iter().enumerate().map(|(rank, symbols)| {
                let rows =
                    if rank == 0 { slot.clone() } else { self.push(symbols, place, &around) };
                self.wanted.extend(rows);
                self.asked.extend(symbols.iter().map(|&symbol| vec![symbol]));
                self.wanted.len() - symbols.len()..self.wanted.len()
            });
            let forms = forms.collect();
            self.gaps.push(Gap { place: [window.segment, unit], mask: number, forms });
        }
    }
}

impl Checkpoint {
    /// The windows of a segment that have a unit in doubt.
    fn windows(&self, segment: usize, units: &[Vec<Scored>], any_case: bool) -> Vec<Window> {
        let longest = WINDOW.end.min(self.bert.places() - 2 * MOST_PIECES - 2);
        let (mut windows, mut length) = (vec![Window { segment, first: 0, units: Vec::new() }], 0);
        for (at, forms) in units.iter().enumerate() {
            let is_rival = |form: &&Scored| form.probability >= RIVAL * forms[0].probability;
            let others = forms[1..].iter().take_while(is_rival).take(MOST_RIVALS - 1);
            let rivals = [&forms[0]].into_iter().chain(others);
            let rivals = Vec::from_iter(rivals.map(|form| self.pieces(&form.text, any_case)));
            length += rivals[0].len().max(1);
            windows.last_mut().expect("one is open").units.push(rivals);
            if length >= longest || (length >= WINDOW.start && ends_sentence(&forms[0].text)) {
                windows.push(Window { segment, first: at + 1, units: Vec::new() });
                length = 0;
            }
        }
        windows.retain(|window| window.units.iter().any(|rivals| rivals.len() > 1));
        windows
    }

    /// Shows `take` each unit in doubt: the numbers of its segment and of itself, and a reading of
    /// each of its first forms. A unit's forms are sorted, the most probable first.
    pub fn read_rivals<T: Send>(
        &self,
        segments: &[&[Vec<Scored>]],
        any_case: bool,
        device: Device,
        take: impl Fn([usize; 2], Vec<Reading>) -> T + Sync,
    ) -> Vec<T> {
        let windows = segments.par_iter().enumerate();
        let windows: Vec<_> =
            windows.flat_map_iter(|(at, units)| self.windows(at, units, any_case)).collect();
        let mut rows = 0;
        let batches = windows.split_inclusive(|window| {
            rows = if rows >= BATCH { 0 } else { rows } + window.rows();
            rows >= BATCH
        });
        let read = |windows: &[Window]| {
            let mut batch = Batch::default();
            windows.iter().for_each(|window| batch.add(window, self.marks));
            let states = self.bert.encode(&batch.rows, &batch.wanted, device);
            let odds = self.bert.predict(&states, &batch.asked, device);
            let gaps = batch.gaps.into_iter().map(|gap| {
                let mut masked = odds[gap.mask].iter().copied();
                let reading = |rows: Range<usize>| {
                    let mut state = vec![0.0; states.width()];
                    for row in rows.clone() {
                        let cells = state.iter_mut().zip(states.row(row));
                        cells.for_each(|(mean, value)| *mean += value / rows.len() as f32);
                    }
                    let masked = masked.by_ref().take(rows.len()).collect();
                    Reading { masked, written: odds[rows].concat(), state }
                };
                take(gap.place, gap.forms.into_iter().map(reading).collect())
            });
            gaps.collect::<Vec<_>>()
        };
        Vec::from_iter(batches).into_par_iter().with_max_len(1).flat_map_iter(read).collect()
    }
}
