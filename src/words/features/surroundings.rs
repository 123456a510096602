//! The words around a token, with their present forms and their endings.

use super::registry::{FeatureGroup, FeatureSet};
use crate::text::case::Shape;
use crate::text::mix;
use crate::words::knowledge::Sources;
use crate::words::lattice::Lattice;
use crate::words::settings::Part;

/// The units on each side whose words count wherever they stand.
const REACH: isize = 5;

fn surroundings(lattice: &Lattice, facts: &mut Vec<u64>) {
    let near = |distance: isize| {
        lattice.at.checked_add_signed(distance).filter(|&at| at < lattice.tokens.len())
    };
    let source = |distance| near(distance).map_or([0; 3], |at| lattice.proposals[at].marks);
    let target = |distance| {
        near(distance).and_then(|at| lattice.picked(at)).map_or([0; 5], |pick| pick.marks)
    };
    let ([before, before_1, before_3], [after, after_1, after_3]) = (source(-1), source(1));
    let ([_, left, left_1, left_2, left_3], [right, _, right_1, right_2, right_3]) =
        (target(-1), target(1));
    let ([_, far_left, _, far_left_2, _], [far_right, _, _, far_right_2, _]) =
        (target(-2), target(2));
    let shape = Shape::of(&lattice.tokens[lattice.at].source) as u64;
    let ordered = [
        mix(shape, u64::from(lattice.at == 0)),
        before,
        before_1,
        before_3,
        after,
        after_1,
        after_3,
        left,
        left_1,
        left_2,
        left_3,
        right,
        right_1,
        right_2,
        right_3,
        far_left,
        far_left_2,
        far_right,
        far_right_2,
        mix(left, right),
        mix(far_left, left),
        mix(right, far_right),
        mix(left, right_2),
    ];
    facts.extend(ordered.into_iter().zip(1..).map(|(fact, kind)| mix(kind, fact)));
    for (side, kind) in [(-1, 100), (1, 200)] {
        for distance in
            (1..=REACH).map(|distance| side * distance).filter(|&distance| near(distance).is_some())
        {
            let [first, _, _, ending, _] = target(distance);
            facts.push(mix(kind, first));
            if distance.abs() <= 3 {
                facts.push(mix(kind + 1, ending));
            }
        }
    }
    // How many words around are copied tells standard text from dialect.
    let around = || {
        (-4..=4)
            .filter(|&distance| distance != 0)
            .filter_map(near)
            .filter(|&at| !lattice.tokens[at].copied)
    };
    let changed = around().filter(|&at| !lattice.proposals[at].candidates[0].copies).count();
    let new = around().filter(|&at| lattice.proposals[at].seen == 0.0).count();
    let share = |count: usize| (3 * count).div_ceil(around().count().max(1)) as u64;
    facts.extend([mix(300, share(changed)), mix(301, share(new))]);
}

pub struct Surroundings;

impl FeatureGroup for Surroundings {
    fn register(&self, _: &Sources, set: &mut FeatureSet) {
        set.context.traits("surroundings.traits", |it, traits| traits.extend(it.candidate.traits));
        set.context.unit_facts("surroundings", |lattice, facts| {
            if lattice.sources.settings.uses(Part::Surroundings) {
                surroundings(lattice, facts);
            }
        });
    }
}
