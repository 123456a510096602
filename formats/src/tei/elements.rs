//! What TEI's elements mean for the text. An element that is not named here holds running text.

use crate::xml::SEGMENTS;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Its text goes on with the text around it.
    Inline,
    /// A message, a sentence or the like.
    Segment,
    /// Ends the segment before it and the last one in it.
    Block,
    /// Inline within a segment, and a block elsewhere.
    Quotation,
    Word,
    /// Holds several versions, of which one is read.
    Versions,
    /// Holds code, a glyph or the like, which stays as it is.
    Literal,
    /// The end of a line, a column or a page.
    Break,
    /// Parts the words around it, and holds none.
    Space,
    /// Interrupts running text, and counts only where its words are marked.
    Aside,
    /// Holds no words of the text.
    Skipped,
}

const ROLES: [(Role, &str); 9] = [
    (
        Role::Block,
        "TEI TEI.2 teiCorpus text front body back group floatingText sourceDoc surface zone line \
         div div1 div2 div3 div4 div5 div6 div7 lg sp stage list label table row figure caption \
         opener closer salute signed dateline byline trailer postscript epigraph argument \
         addrLine titlePage titlePart docAuthor docImprint docEdition imprimatur castList \
         castItem listBibl annotationBlock posting entry sense",
    ),
    (Role::Quotation, "quote q said cit bibl"),
    (Role::Word, "w pc"),
    (Role::Versions, "choice app rdgGrp"),
    (Role::Literal, "code ident eg gi att val tag idno email g"),
    (Role::Break, "lb cb pb gb"),
    (Role::Space, "space pause vocal gap"),
    (Role::Aside, "note fw speaker"),
    (
        Role::Skipped,
        "teiHeader standOff facsimile del kinesic incident desc figDesc formula math svg egXML \
         binaryObject metamark index fs fLib fvLib interp interpGrp span spanGrp timeline wit \
         witDetail listWit listPerson listPlace listOrg listEvent",
    ),
];

/// The editor's side of a `<choice>`.
pub const EDITS: [&str; 3] = ["reg", "corr", "expan"];

pub fn role(name: &str) -> Role {
    static ALL: LazyLock<FxHashMap<&str, Role>> = LazyLock::new(|| {
        let named = ROLES.iter().flat_map(|(role, names)| names.split(' ').map(|it| (it, *role)));
        named.chain(SEGMENTS.map(|name| (name, Role::Segment))).collect()
    });
    ALL.get(name).copied().unwrap_or(Role::Inline)
}
