//! What the formats with XML markup share.

pub mod document;
pub mod spool;

use quick_xml::escape::escape as escape_markup;

/// The elements of TEI and its relatives that hold a message, a sentence or the like.
pub const SEGMENTS: [&str; 9] = ["u", "s", "p", "l", "post", "head", "ab", "item", "cell"];

/// Text for an element or an attribute. Characters that XML forbids become U+FFFD.
pub fn escape(text: &str) -> String {
    escape_markup(text).replace(is_forbidden, "\u{fffd}")
}

pub fn is_forbidden(character: char) -> bool {
    matches!(character, '\0'..'\t' | '\u{b}' | '\u{c}' | '\u{e}'..' ' | '\u{fffe}' | '\u{ffff}')
}
