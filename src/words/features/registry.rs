//! Features by name, and the [`Choice`] that they describe to a ranker.

use super::choice::Choice;
use super::stages::{Casing, Context, Fusion, Prior, Stage};
use crate::words::knowledge::Sources;

/// What one knowledge source tells the rankers.
pub trait FeatureGroup: Sync {
    fn register(&self, sources: &Sources, set: &mut FeatureSet);
}

/// The features of each ranker.
#[derive(Default)]
pub struct FeatureSet {
    pub prior: Features<Prior>,
    pub fusion: Features<Fusion>,
    pub context: Features<Context>,
    pub casing: Features<Casing>,
}

type OfUnit<S> = Box<dyn Fn(&<S as Stage>::Unit<'_>) -> f32 + Send + Sync>;
type OfOption<S> = Box<dyn Fn(&<S as Stage>::Option<'_>) -> f32 + Send + Sync>;
type UnitFacts<S> = Box<dyn Fn(&<S as Stage>::Unit<'_>, &mut Vec<u64>) + Send + Sync>;
type OptionFacts<S> = Box<dyn Fn(&<S as Stage>::Option<'_>, &mut Vec<u64>) + Send + Sync>;

/// An option has its own value, or else the unit's. "None of these" has the unit's, or else 0.
struct Measure<S: Stage> {
    of_unit: Option<OfUnit<S>>,
    of_option: Option<OfOption<S>>,
}

enum Facts<S: Stage> {
    /// Each is weighed together with each trait of an option.
    OfUnit(UnitFacts<S>),
    Traits(OptionFacts<S>),
    /// Each is weighed alone.
    OfOption(OptionFacts<S>),
}

/// The features of one ranker, in the order of its weights.
#[derive(Default)]
pub struct Features<S: Stage> {
    measures: Vec<(String, Measure<S>)>,
    facts: Vec<(String, Facts<S>)>,
}

fn insert<T>(list: &mut Vec<(String, T)>, name: impl Into<String>, feature: T) {
    let name = name.into();
    assert!(list.iter().all(|other| other.0 != name), "two features are called `{name}`");
    list.push((name, feature));
}

/// The named entries of a list, in the order of the names. The error is a name that it lacks.
fn select<T>(list: &mut Vec<(String, T)>, names: &[&str]) -> Result<(), String> {
    let mut all = std::mem::take(list);
    for &name in names {
        list.push(all.swap_remove(all.iter().position(|entry| entry.0 == name).ok_or(name)?));
    }
    Ok(())
}

impl<S: Stage> Features<S> {
    /// Adds a measure that is the same for all options.
    pub fn unit(
        &mut self,
        name: impl Into<String>,
        value: impl Fn(&S::Unit<'_>) -> f32 + Send + Sync + 'static,
    ) {
        insert(
            &mut self.measures,
            name,
            Measure { of_unit: Some(Box::new(value)), of_option: None },
        );
    }

    /// Adds a measure of each option, which is 0 for "none of these".
    pub fn option(
        &mut self,
        name: impl Into<String>,
        value: impl Fn(&S::Option<'_>) -> f32 + Send + Sync + 'static,
    ) {
        insert(
            &mut self.measures,
            name,
            Measure { of_unit: None, of_option: Some(Box::new(value)) },
        );
    }

    /// Adds a measure of each option, with its value for "none of these".
    pub fn option_or(
        &mut self,
        name: &str,
        value: impl Fn(&S::Option<'_>) -> f32 + Send + Sync + 'static,
        none: impl Fn(&S::Unit<'_>) -> f32 + Send + Sync + 'static,
    ) {
        let measure = Measure { of_unit: Some(Box::new(none)), of_option: Some(Box::new(value)) };
        insert(&mut self.measures, name, measure);
    }

    /// Adds facts about the unit, which are weighed together with each trait of an option.
    pub fn unit_facts(
        &mut self,
        name: &str,
        add: impl Fn(&S::Unit<'_>, &mut Vec<u64>) + Send + Sync + 'static,
    ) {
        insert(&mut self.facts, name, Facts::OfUnit(Box::new(add)));
    }

    /// Adds traits of each option.
    pub fn traits(
        &mut self,
        name: &str,
        add: impl Fn(&S::Option<'_>, &mut Vec<u64>) + Send + Sync + 'static,
    ) {
        insert(&mut self.facts, name, Facts::Traits(Box::new(add)));
    }

    /// Adds facts about each option, which are weighed alone.
    pub fn option_facts(
        &mut self,
        name: &str,
        add: impl Fn(&S::Option<'_>, &mut Vec<u64>) + Send + Sync + 'static,
    ) {
        insert(&mut self.facts, name, Facts::OfOption(Box::new(add)));
    }

    /// The names of the measures, and of the kinds of fact.
    pub fn names(&self) -> [Vec<&str>; 2] {
        let measures = self.measures.iter().map(|measure| measure.0.as_str()).collect();
        [measures, self.facts.iter().map(|facts| facts.0.as_str()).collect()]
    }

    /// Keeps the features with these names, in this order. The error is an unknown name.
    pub fn select(&mut self, [measures, facts]: [Vec<&str>; 2]) -> Result<(), String> {
        select(&mut self.measures, &measures).and_then(|()| select(&mut self.facts, &facts))
    }

    /// Starts a choice, which has no options yet.
    pub fn begin(&self, unit: &S::Unit<'_>, choice: &mut Choice) {
        choice.clear();
        choice.width = self.measures.len();
        let values = self.measures.iter().map(|measure| measure.1.of_unit.as_ref());
        choice.measures.extend(values.map(|value| value.map_or(0.0, |value| value(unit))));
        for (_, facts) in &self.facts {
            if let Facts::OfUnit(add) = facts {
                add(unit, &mut choice.context);
            }
        }
    }

    /// Adds an option, whose score starts at `offset`.
    pub fn add(&self, offset: f32, option: &S::Option<'_>, choice: &mut Choice) {
        for (at, (_, measure)) in self.measures.iter().enumerate() {
            let value = measure.of_option.as_ref().map_or(choice.measures[at], |of| of(option));
            choice.measures.push(value);
        }
        let start = choice.hashes.len();
        for (_, facts) in &self.facts {
            if let Facts::Traits(add) = facts {
                add(option, &mut choice.hashes);
            }
        }
        let traits = choice.hashes.len() - start;
        for (_, facts) in &self.facts {
            if let Facts::OfOption(add) = facts {
                add(option, &mut choice.hashes);
            }
        }
        choice.close(offset, traits);
    }

    /// Adds the last option, "none of these".
    pub fn add_none(&self, offset: f32, choice: &mut Choice) {
        choice.measures.extend_from_within(..choice.width);
        choice.close(offset, 0);
    }
}
