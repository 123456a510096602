//! BLEU-4 as sacreBLEU computes it by default, from 0 to 1: case-sensitive, `13a` tokens, one
//! reference, exponential smoothing.

use rustc_hash::FxHashMap;

const ORDER: usize = 4;

/// BLEU over all pairs of hypothesis and reference together. It is 0 if no hypothesis has four
/// tokens.
pub fn corpus_bleu<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> f64 {
    let mut counts = BleuCounts::default();
    for (hypothesis, reference) in pairs {
        counts.add_texts(hypothesis, reference);
    }
    counts.score()
}

/// BLEU of one pair, over the n-gram orders that the hypothesis is long enough to have.
pub fn sentence_bleu(hypothesis: &str, reference: &str) -> f64 {
    let mut counts = BleuCounts::default();
    counts.add_texts(hypothesis, reference);
    counts.score_up_to(counts.totals[0].min(ORDER))
}

/// The sums that BLEU is computed from.
#[derive(Default)]
pub(super) struct BleuCounts {
    matches: [usize; ORDER],
    totals: [usize; ORDER],
    reference_length: usize,
}

impl BleuCounts {
    pub(super) fn add(&mut self, hypothesis: &[&str], reference: &[&str]) {
        self.reference_length += reference.len();
        for n in 1..=ORDER {
            self.matches[n - 1] += shared_ngrams(hypothesis, reference, n);
            self.totals[n - 1] += hypothesis.windows(n).len();
        }
    }

    fn add_texts(&mut self, hypothesis: &str, reference: &str) {
        let texts = [hypothesis, reference].map(space_tokens);
        let [hypothesis, reference] =
            texts.each_ref().map(|text| Vec::from_iter(text.split_whitespace()));
        self.add(&hypothesis, &reference);
    }

    pub(super) fn score(&self) -> f64 {
        self.score_up_to(ORDER)
    }

    fn score_up_to(&self, order: usize) -> f64 {
        if self.matches[0] == 0 || self.totals[..order].contains(&0) {
            return 0.0;
        }
        let mut substitute = 1.0;
        let mut log_precisions = 0.0;
        for (&matches, &total) in self.matches.iter().zip(&self.totals).take(order) {
            if matches == 0 {
                substitute /= 2.0;
            }
            let matches = if matches == 0 { substitute } else { matches as f64 };
            log_precisions += (matches / total as f64).ln();
        }
        let log_brevity = (1.0 - self.reference_length as f64 / self.totals[0] as f64).min(0.0);
        (log_brevity + log_precisions / order as f64).exp()
    }
}

/// How many n-grams two sequences share, each counted as often as both have it.
pub(super) fn shared_ngrams(a: &[&str], b: &[&str], n: usize) -> usize {
    let mut unmatched = FxHashMap::default();
    for ngram in b.windows(n) {
        *unmatched.entry(ngram).or_insert(0_usize) += 1;
    }
    let mut shared = 0;
    for ngram in a.windows(n) {
        if let Some(count @ 1..) = unmatched.get_mut(ngram) {
            *count -= 1;
            shared += 1;
        }
    }
    shared
}

/// Puts spaces around the tokens of the `13a` scheme.
fn space_tokens(text: &str) -> String {
    let mut text = text.trim_end().replace("<skipped>", "").replace("-\n", "");
    for (entity, plain) in [("&quot;", "\""), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">")] {
        text = text.replace(entity, plain);
    }
    let mut spaced = String::from(" ");
    for c in text.chars().chain([' ']) {
        if c.is_ascii_punctuation() && !matches!(c, '\'' | ',' | '-' | '.') {
            spaced.extend([' ', c, ' ']);
        } else {
            spaced.push(c);
        }
    }
    let is_stop = |c| matches!(c, '.' | ',');
    let spaced = space_pairs(&spaced, |a, b| {
        (!a.is_ascii_digit() && is_stop(b)).then_some([a, ' ', b, ' '])
    });
    let spaced = space_pairs(&spaced, |a, b| {
        (is_stop(a) && !b.is_ascii_digit()).then_some([' ', a, ' ', b])
    });
    space_pairs(&spaced, |a, b| (a.is_ascii_digit() && b == '-').then_some([a, ' ', b, ' ']))
}

/// Replaces pairs of characters from left to right, without overlap.
fn space_pairs(text: &str, replace: impl Fn(char, char) -> Option<[char; 4]>) -> String {
    let mut spaced = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(a) = chars.next() {
        match chars.peek().and_then(|&b| replace(a, b)) {
            Some(replacement) => {
                spaced.extend(replacement);
                chars.next();
            }
            None => spaced.push(a),
        }
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With the values of sacreBLEU 2.6.0.
    const PAIRS: [(&str, &str, f64); 5] = [
        ("RWY 09/27 CLSD DUE TO WIP, EXC FOR HEL.", "RWY 09/27 CLSD EXC FOR HEL.", 0.484427),
        ("AP CLSD", "AP CLSD.", 0.606531),
        (
            "TWR 118.5MHZ U/S 0800-1000 (USE GND).",
            "TWR FREQ 118.5MHZ U/S 0800-1000. USE GND, 1,5 KM A-B.",
            0.402366,
        ),
        ("TWY A TWY A TWY B", "TWY B AND TWY A &amp; APN", 0.194331),
        ("NIL", "EXP DLA.", 0.0),
    ];

    #[test]
    fn agrees_with_sacrebleu() {
        for (hypothesis, reference, expected) in PAIRS {
            assert!((sentence_bleu(hypothesis, reference) - expected).abs() < 1e-6, "{hypothesis}");
        }
        assert!((corpus_bleu(PAIRS.map(|(h, r, _)| (h, r))) - 0.420266).abs() < 1e-6);
    }

    #[test]
    fn short_and_empty_texts_have_a_score() {
        assert_eq!(sentence_bleu("AP CLSD", "AP CLSD"), 1.0);
        assert_eq!(corpus_bleu([("AP CLSD", "AP CLSD")]), 0.0);
        assert_eq!(sentence_bleu("", ""), 0.0);
        assert_eq!(corpus_bleu([]), 0.0);
    }
}
