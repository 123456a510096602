//! Tells English from other languages.

use super::tables::List;
use super::terms::Term;
use crate::notam::tokens::Kind;

/// Whether a text, or a whole passage of it, is in another language.
pub(super) fn is_foreign(terms: &[Term]) -> bool {
    /// So many foreign words are a passage, however much English stands beside them.
    const PASSAGE: usize = 3;

    let (mut words, mut other_letters, mut english, mut foreign, mut particles) = (0, 0, 0, 0, 0);
    for term in terms.iter().filter(|term| term.kind == Kind::Word) {
        words += 1;
        other_letters += usize::from(!term.text.is_ascii());
        english += usize::from(term.is(List::English));
        foreign += usize::from(term.is(List::Foreign));
        particles += usize::from(term.is(List::Particle));
    }
    foreign >= PASSAGE || foreign + particles / 3 > english || 2 * other_letters > words
}
