//! What a word list with counts and classes says: how frequent a word is, whether it is a compound,
//! how often it has a capital, and how its class fits the classes around it.

use super::registry::{FeatureGroup, FeatureSet};
use super::stages::{InContext, ToRecase};
use crate::search::language_model::{Listed, WordList};
use crate::text::case::Shape;
use crate::text::mix;
use crate::words::knowledge::Sources;
use crate::words::lattice::Lattice;
use crate::words::propose::Word;

fn list<'a>(word: &Word<'a>) -> &'a WordList {
    word.sources.list.expect("these features need one")
}

/// How much more frequent a word is than one that the list lacks, in powers of ten.
fn frequency(list: &WordList, word: &str) -> f32 {
    list.get(word).map_or(0.0, |listed| listed.score() - list.floor())
}

/// How well a word reads as a compound, on the same scale.
fn compound(list: &WordList, word: &str) -> f32 {
    list.compound(word).map_or(0.0, |(score, _)| (score - list.floor()).max(0.0))
}

fn class(listed: Option<Listed>) -> u64 {
    listed.map_or(0, |listed| 1 + u64::from(listed.class))
}

/// The share of capitals in steps that are finer near its ends.
fn capital(listed: Option<Listed>) -> u64 {
    let steps = [0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97];
    listed.map_or(0, |listed| {
        1 + steps.iter().filter(|&&step| listed.capital() > step).count() as u64
    })
}

fn classes_around(lattice: &Lattice, facts: &mut Vec<u64>) {
    let near = |distance: isize| {
        let pick = lattice.at.checked_add_signed(distance).and_then(|at| lattice.picked(at));
        pick.map_or(u64::MAX, |pick| class(pick.listed[usize::from(distance < 0)]))
    };
    let [far_left, left, right, far_right] = [-2, -1, 1, 2].map(near);
    let own =
        mix(class(lattice.own().listed), Shape::of(&lattice.tokens[lattice.at].source) as u64);
    let all = [
        far_left,
        left,
        right,
        far_right,
        mix(far_left, left),
        mix(left, right),
        mix(right, far_right),
        own,
    ];
    facts.extend(all.into_iter().zip(500..).map(|(fact, kind)| mix(kind, fact)));
}

fn case(it: &ToRecase, facts: &mut Vec<u64>) {
    let list = it.sources.list.expect("these features need one");
    let word = it.form.split(' ').next().unwrap_or_default();
    let near = |at: Option<usize>| {
        let forms = at.and_then(|at| it.tokens.get(at)).map(|token| {
            let known = it.sources.knowledge.lexicon.forms(&token.key).first();
            known
                .map_or(token.key.as_str(), |form| form.text.rsplit(' ').next().unwrap_or_default())
        });
        forms.and_then(|form| list.get_or_head(form))
    };
    let (own, before, after) =
        (list.get_or_head(word), near(it.at.checked_sub(1)), near(Some(it.at + 1)));
    let opens = ToRecase::opening(it.tokens, it.at).min(1);
    let share = mix(opens, capital(own));
    let all = [
        share,
        mix(share, list.get(word).is_some().into()),
        mix(opens, class(own)),
        mix(capital(own).div_ceil(3), class(before)),
        mix(capital(own).div_ceil(3), class(after)),
        mix(share, capital(after)),
        mix(mix(class(own), capital(after).div_ceil(3)), capital(before).div_ceil(3)),
    ];
    let shape = Shape::of(&it.unit.source) as u64;
    facts.extend(all.into_iter().zip(500..).map(|(fact, kind)| mix(mix(kind, shape), fact)));
}

pub struct Counts;

impl FeatureGroup for Counts {
    fn register(&self, sources: &Sources, set: &mut FeatureSet) {
        let Some(floor) = sources.list.map(WordList::floor) else { return };
        let prior = &mut set.prior;
        prior.unit("list.source_frequency", |word| frequency(list(word), word.key));
        prior.unit("list.source_compound", |word| compound(list(word), word.key));
        prior.unit("list.source_capital", |word| {
            list(word).get(word.key).map_or(0.0, Listed::capital)
        });
        prior.option("list.frequency", |form| {
            form.text
                .split(' ')
                .map(|word| frequency(list(form.word), word))
                .fold(f32::MAX, f32::min)
        });
        prior.option("list.compound", |form| match form.fluency.known {
            true => 0.0,
            false => compound(list(form.word), form.text),
        });
        prior.option("list.capital", |form| {
            list(form.word).get_or_head(form.text).map_or(0.0, Listed::capital)
        });
        for name in ["inflections", "compounds"] {
            prior.option(format!("list.{name}"), move |form| {
                form.place(name).map_or(0.0, |at| 1.0 / (1.0 + at as f32))
            });
        }
        prior.option_facts("list.classes", |form, facts| {
            let own = class(list(form.word).get_or_head(form.text));
            let ending = |length| crate::text::hash(crate::text::suffix(form.word.key, length));
            facts.extend([
                mix(mix(500, own), form.copies().into()),
                mix(mix(501, own), ending(1)),
                mix(mix(502, own), ending(2)),
            ]);
        });

        let (context, above) = (&mut set.context, move |listed: Option<Listed>| {
            listed.map_or(0.0, |it| it.score() - floor)
        });
        context.unit("list.source_frequency", move |lattice| above(lattice.own().listed));
        context.option("list.frequency", move |it| above(it.candidate.listed[0]));
        context.option("list.capital", |it: &InContext| {
            it.candidate.listed[0].map_or(0.5, Listed::capital)
        });
        context.unit_facts("list.classes", classes_around);
        context.traits("list.traits", |it, traits| {
            traits.extend([
                mix(6, class(it.candidate.listed[1])),
                mix(7, capital(it.candidate.listed[0]).div_ceil(3)),
            ]);
        });
        set.casing.unit_facts("list.case", case);
    }
}
