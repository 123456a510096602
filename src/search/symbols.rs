//! Growing by one symbol, synchronized at word boundaries (Lusetti 2018, section 6.4.1.4).

use super::{END, Frontier, Growth, Key, Successor, Symbol};

/// A key holds the number of finished words above this many bits for the symbols since.
const WORD_SHIFT: u32 = 16;

/// Grows a hypothesis by each of the symbols that its scorers think best.
///
/// Inside a word, hypotheses of the same length compete. One that ends its word waits in the stack
/// of the next word until no other is left inside this word. There, at the synchronization point,
/// all have been scored by the word models equally often, and are compared by equation 6.3.
/// Its own features are the numbers of symbols and of words.
pub struct BySymbol {
    /// The symbol that ends a word, if there are word models to wait for.
    separator: Option<Symbol>,
    /// For each input, the most symbols in an output.
    longest: Vec<usize>,
    symbols: Vec<Symbol>,
}

impl BySymbol {
    pub fn new(separator: Option<Symbol>, longest: Vec<usize>) -> Self {
        Self { separator, longest, symbols: Vec::new() }
    }
}

impl Growth for BySymbol {
    fn grow(&mut self, frontier: &mut Frontier) {
        let key = frontier.key;
        let room = self.longest[frontier.input].saturating_sub(frontier.length());
        self.symbols.clear();
        if room == 0 {
            self.symbols.push(END);
        } else {
            frontier.likely(&mut self.symbols);
        }
        let word_is_empty = self.separator.is_some() && key as u16 == 0;
        for &symbol in &self.symbols {
            let ends_word = symbol == END || Some(symbol) == self.separator;
            if ends_word && (word_is_empty || (symbol != END && room == 1)) {
                continue;
            }
            let key: Key =
                if ends_word { ((key >> WORD_SHIFT) + 1) << WORD_SHIFT } else { key + 1 };
            frontier.offer(Successor {
                symbols: &[symbol],
                features: &[1.0, f32::from(ends_word)],
                key,
            });
        }
    }
}
