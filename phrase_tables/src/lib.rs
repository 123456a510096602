//! Character-level phrase tables: alignment, extraction, scoring, and a table that finds all
//! phrases at a place in a word in one walk.
//!
//! ```
//! use normwerk_phrase_tables::{Settings, Table, Word};
//!
//! let pairs = [("huus", "haus", 1.0), ("muus", "maus", 1.0), ("hand", "hand", 1.0)];
//! let table = Table::train(&pairs, Settings::default());
//! // Place 0 is the word's start, so `uu` stands at places 2 and 3.
//! let (_, phrases) = table.matches(&Word::new("luus"), 2).find(|(end, _)| *end == 4).unwrap();
//! assert_eq!(table.target(&phrases[0]), ['a', 'u']);
//! ```

mod align;
mod extract;
mod moses;
mod table;

pub use extract::Settings;
pub use moses::MosesError;
pub use table::{Phrase, Table, Word};

/// A character, or one of a word's two edges. No character is reserved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Symbol {
    Start,
    Character(char),
    End,
}

fn symbols(word: &str) -> Vec<Symbol> {
    [Symbol::Start]
        .into_iter()
        .chain(word.chars().map(Symbol::Character))
        .chain([Symbol::End])
        .collect()
}
