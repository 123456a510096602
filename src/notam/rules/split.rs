//! Cuts a long item E into pieces for a model with a bounded input.

use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use crate::notam::tokens::tokenize;

/// The byte ranges of pieces of at most `max_chars` code points (at least 1), in order. Only
/// white space lies outside them.
///
/// A piece ends at its last sentence end, else at a line break, else at a space. A word is cut
/// only if it is too long by itself, so run the guard over the joined result.
pub fn split_sentences(text: &str, max_chars: usize) -> Vec<Range<usize>> {
    let text = text.trim_end();
    let mut pieces = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let length = piece_length(rest, max_chars.max(1));
        let start = text.len() - rest.len();
        pieces.push(start..start + rest[..length].trim_end().len());
        rest = rest[length..].trim_start();
    }
    pieces
}

/// The pieces of `source`, each with its part of `target`. A cut is carried over where a token
/// beside it stands in both. The pieces beside any other cut are left out.
pub fn split_pair<'a>(source: &'a str, target: &'a str, max_chars: usize) -> Vec<[&'a str; 2]> {
    let [ours, theirs] = [source, target].map(tokenize);
    let [a, b] = [&ours, &theirs].map(|side| Vec::from_iter(side.iter().map(|token| token.text)));
    let equal = align(&a, &b);
    let partner =
        |at: usize| Some(theirs[equal[equal.binary_search_by_key(&at, |pair| pair.0).ok()?].1]);
    let carry = |cut: usize| match ours.partition_point(|token| token.end() <= cut) {
        next if next == ours.len() => Some(target.len()),
        next if ours[next].start < cut => None,
        next => {
            (partner(next - 1).map(|token| token.end())).or(partner(next).map(|token| token.start))
        }
    };
    let mut start = Some(0);
    let pairs = split_sentences(source, max_chars).into_iter().filter_map(|piece| {
        let end = carry(piece.end);
        let start = std::mem::replace(&mut start, end);
        Some([&source[piece], target.get(start?..end?)?.trim()])
    });
    pairs.collect()
}

fn piece_length(text: &str, max_chars: usize) -> usize {
    let Some((limit, _)) = text.char_indices().nth(max_chars) else { return text.len() };
    let rank = |&(at, space): &(usize, char)| {
        // In the first part of the window, a cut would leave a scrap such as the `1.` of a list.
        let roomy = at >= limit / 8;
        (roomy && text[..at].ends_with(['.', '!', '?']), roomy && space == '\n', at)
    };
    let spaces = text.char_indices().take(max_chars + 1).filter(|(_, c)| c.is_whitespace());
    spaces.max_by_key(rank).map_or(limit, |(at, _)| at)
}

/// Tokens are aligned in windows of this size, which keeps the time linear.
const WINDOW: usize = 512;

/// The indices of equal words, ascending on both sides.
fn align(ours: &[&str], theirs: &[&str]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let (mut a, mut b) = (0, 0);
    while a < ours.len() && b < theirs.len() {
        let (a_end, b_end) = (ours.len().min(a + WINDOW), theirs.len().min(b + WINDOW));
        let mut resume = (a_end, b_end);
        for op in capture_diff_slices(Algorithm::Myers, &ours[a..a_end], &theirs[b..b_end]) {
            if let DiffOp::Equal { old_index, new_index, len } = op {
                pairs.extend((a + old_index..).zip(b + new_index..).take(len));
                if old_index + new_index + len >= WINDOW / 2 {
                    resume = (a + old_index + len, b + new_index + len);
                }
            }
        }
        (a, b) = resume;
    }
    pairs
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn pieces(text: &str, max_chars: usize) -> Vec<&str> {
        split_sentences(text, max_chars).into_iter().map(|piece| &text[piece]).collect()
    }

    #[test]
    fn sentence_ends_go_before_lines_and_lines_before_spaces() {
        assert_eq!(
            pieces("AD CLSD. CTC\nTWR ON 118.1 NOW", 22),
            ["AD CLSD.", "CTC\nTWR ON 118.1 NOW"]
        );
        assert_eq!(pieces("AD CLSD\nCTC TWR 118.1", 15), ["AD CLSD", "CTC TWR 118.1"]);
        assert_eq!(pieces(" AD CLSD. CTC TWR. ", 99), ["AD CLSD. CTC TWR."]);
    }

    #[test]
    fn a_pair_is_cut_where_both_sides_agree() {
        assert_eq!(
            split_pair(
                "RUNWAY 05 CLOSED. TAXIWAY K\nCLOSED DUE WIP",
                "RWY 05 CLSD. TWY K\nCLSD.",
                17
            ),
            [
                ["RUNWAY 05 CLOSED.", "RWY 05 CLSD."],
                ["TAXIWAY K", "TWY K"],
                ["CLOSED DUE WIP", "CLSD."]
            ]
        );
        assert_eq!(
            split_pair("RUNWAY CLOSED\nTAXIWAY OPEN. CTC TWR.", "RWY CLSD TWY OPN. CTC TWR.", 13),
            [["CTC TWR.", "CTC TWR."]]
        );
    }

    proptest! {
        #[test]
        fn an_unchanged_pair_gives_unchanged_pieces(text in "[Aé1. \n]{0,80}", max in 0..20usize) {
            prop_assert!(split_pair(&text, &text, max).iter().all(|[source, target]| source == target));
        }

        #[test]
        fn pieces_are_bounded_and_lose_only_white_space(
            text in "[Aé1. \n]{0,80}", max in 0..20usize,
        ) {
            let pieces = pieces(&text, max);
            prop_assert!(pieces.iter().all(|p| (1..=max.max(1)).contains(&p.chars().count())));
            let solid = |text: &str| text.replace([' ', '\n'], "");
            prop_assert_eq!(solid(&pieces.concat()), solid(&text));
        }
    }
}
