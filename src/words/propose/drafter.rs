//! Asking the proposers, and scoring what they say.

use super::candidate::Evidence;
use super::word::{Fluency, Form, Proposer, Word};
use crate::search::{END, Hypothesis, Scorer, Symbol, dot, spell, symbols};
use crate::text::{edit_distance, keeps_numbers, squeeze};
use crate::words::csmt;
use crate::words::knowledge::Sources;
use crate::words::settings::Part;

/// Finds the forms of one unit after another.
pub struct Drafter<'a> {
    sources: &'a Sources<'a>,
    proposers: &'a [&'static dyn Proposer],
    decoder: csmt::Decoder<'a>,
    scorers: Vec<Box<dyn Scorer + 'a>>,
}

impl<'a> Drafter<'a> {
    pub fn new(sources: &'a Sources<'a>, proposers: &'a [&'static dyn Proposer]) -> Self {
        let Sources { knowledge, models, weights, settings, .. } = sources;
        let decoder = csmt::Decoder::proposing(&knowledge.table, models, weights, settings);
        let scorers = models.iter().map(|model| model.scorer(false)).collect();
        Self { sources, proposers, decoder, scorers }
    }

    fn fluency(&mut self, text: &str) -> Fluency {
        let text: Vec<Symbol> = symbols(text).chain([END]).collect();
        let mut fluency = Fluency { scores: Vec::new(), known: false };
        for scorer in &mut self.scorers {
            let (start, scores) = (scorer.start(0), &mut [0.0; 2][..scorer.width()]);
            scorer.extend(start, &text, scores);
            fluency.known |= scores.get(1) == Some(&0.0);
            fluency.scores.extend_from_slice(scores);
        }
        fluency
    }

    fn word<'w>(&mut self, key: &'w str, guesses: &'w [String]) -> Word<'w>
    where
        'a: 'w,
    {
        let Sources { knowledge, settings, .. } = self.sources;
        let (seen, squeezed) = (knowledge.lexicon.seen(key), [squeeze(key, 2), squeeze(key, 1)]);
        let rare = seen <= settings.rare;
        let asks = |part| rare && settings.uses(part);
        let spelled = |output: Hypothesis| (spell(&output.symbols), output);
        let csmt = asks(Part::Csmt).then(|| self.decoder.decode(&squeezed[0]));
        let neighbours = asks(Part::Neighbours).then(|| knowledge.lexicon.neighbours(key));
        Word {
            sources: self.sources,
            key,
            length: key.chars().count() as f32,
            known: knowledge.lexicon.forms(key),
            seen,
            rare,
            squeezed,
            csmt: csmt.map(|outputs| outputs.into_iter().map(spelled).collect()),
            neighbours: neighbours.unwrap_or_default(),
            guesses,
            fluency: self.fluency(key),
        }
    }

    fn form<'w>(
        &mut self,
        word: &'w Word,
        text: &'w str,
        proposed: &'w [(&'static str, Vec<String>)],
    ) -> Form<'w> {
        let (fluency, outputs, weights) =
            (self.fluency(text), word.decoded(), self.sources.weights);
        let phrases = match outputs.iter().find(|output| output.0 == text) {
            Some((_, output)) => output.features.first_chunk().copied(),
            None => outputs.first().and_then(|_| self.decoder.force(text)),
        };
        let csmt = phrases.map(|phrases| {
            let own = dot(&phrases, weights) + dot(&fluency.scores, &weights[phrases.len()..]);
            own - outputs[0].1.score
        });
        let known = word.known.iter().find(|form| form.text == text);
        let close = word.neighbours.iter().find(|close| close.form == text);
        let evidence = Evidence {
            lexicon: known.map_or(0.0, |form| form.count),
            neighbours: close.map_or(0.0, |close| close.support),
            csmt,
            neural: None,
            vocabulary: fluency.known,
        };
        let distance = edit_distance(&word.squeezed[0], text) as f32;
        let length = text.chars().count() as f32;
        Form { word, text, length, distance, fluency, evidence, phrases, proposed }
    }

    /// Shows `take` a unit and its distinct forms. `guesses` are the networks' outputs.
    pub fn draft<T>(
        &mut self,
        key: &str,
        guesses: &[String],
        take: impl FnOnce(&Word, &[Form]) -> T,
    ) -> T {
        let word = self.word(key, guesses);
        let proposed: Vec<_> = self
            .proposers
            .iter()
            .map(|proposer| (proposer.name(), proposer.propose(&word)))
            .collect();
        // A guess must keep the word's numbers, and the characters that training never showed.
        let letters = &self.sources.knowledge.letters;
        let unseen: Vec<char> = key.chars().filter(|&c| c != ' ' && !letters.knows(c)).collect();
        let is_safe = |text: &str| {
            word.known.iter().any(|form| form.text == text)
                || (keeps_numbers(key, text) && unseen.iter().all(|&c| text.contains(c)))
        };
        let mut forms = Vec::<Form>::new();
        for text in proposed.iter().flat_map(|own| &own.1) {
            if forms.iter().all(|form| form.text != text) && is_safe(text) {
                forms.push(self.form(&word, text, &proposed));
            }
        }
        take(&word, &forms)
    }
}
