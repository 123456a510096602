//! A unit's candidates, with what each knowledge source says of them.

use super::ranker::Choice;
use super::{Knowledge, Part, Settings};
use crate::csmt;
use crate::metrics::edit_distance;
use crate::search::language_model::{LanguageModel, Level, Ngrams};
use crate::search::{END, Limits, Scorer, Symbol, dot, spell, symbols};
use crate::text::{hash, mix, prefix, suffix};
use serde::Serialize;

/// The most forms that the lexicon, the neighbours and the word models each propose.
const KNOWN_FORMS: usize = 12;
const NEIGHBOURS: usize = 6;
const CORRECTIONS: usize = 5;
/// How far a hypothesis of CSMT may be behind the best.
const CSMT_MARGIN: f32 = 8.0;
/// A shorter word is one edit from too many others.
const SHORTEST_MISSPELLING: usize = 4;
/// A score that is further behind the best says no more.
const FAR_BEHIND: f32 = -15.0;

/// What the knowledge sources say of a form.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Evidence {
    /// How often the unit had it in training.
    pub lexicon: f32,
    /// How many close spellings have it.
    pub neighbours: f32,
    /// Its CSMT score less the best, if CSMT was asked and can make it.
    pub csmt: Option<f32>,
    /// The networks' log-probability, if they were asked.
    pub neural: Option<f32>,
    /// Whether a word model has all its words.
    pub vocabulary: bool,
}

/// The knowledge that candidates come from.
pub struct Proposer<'a> {
    pub knowledge: &'a Knowledge,
    pub models: Vec<&'a LanguageModel>,
    /// The word models that see across units.
    pub sequences: Vec<&'a Ngrams>,
    pub weights: &'a [f32],
    pub settings: &'a Settings,
}

/// Candidates, and a choice among them with a last option for "none of these".
pub struct Draft {
    pub forms: Vec<(String, Evidence)>,
    pub choice: Choice,
}

/// Cuts runs of a letter down to `most`, where they are longer than two.
pub fn squeeze(word: &str, most: usize) -> String {
    let characters: Vec<char> = word.chars().collect();
    let runs = characters.chunk_by(|a, b| a == b);
    runs.flat_map(|run| if run.len() > 2 && run[0].is_alphabetic() { &run[..most] } else { run })
        .collect()
}

/// Whether a form has all of a word's numbers of several digits.
pub fn keeps_numbers(key: &str, form: &str) -> bool {
    let numbers =
        |text| str::split(text, |c: char| !c.is_ascii_digit()).filter(|run| run.len() > 1);
    numbers(key).all(|number| numbers(form).any(|kept| kept == number))
}

/// What is left of each word once their common start and end are gone.
fn difference<'a>(key: &'a str, form: &'a str) -> (&'a str, &'a str) {
    let start: usize =
        key.chars().zip(form.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
    let (key, form) = (&key[start..], &form[start..]);
    let end: usize = key
        .chars()
        .rev()
        .zip(form.chars().rev())
        .take_while(|(a, b)| a == b)
        .map(|(a, _)| a.len_utf8())
        .sum();
    (&key[..key.len() - end], &form[..form.len() - end])
}

fn letters(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|&byte| byte != b' ')
}

fn sorted(word: &str) -> Vec<u8> {
    let mut bytes = word.as_bytes().to_vec();
    bytes.sort_unstable();
    bytes
}

/// Whether a word is its form with letters left out.
fn abbreviates(key: &str, form: &str) -> bool {
    let mut letters = form.chars();
    key.chars().all(|letter| letters.any(|other| other == letter))
}

fn facts(key: &str, form: &str) -> Vec<u64> {
    let pair = |kind: u64, a: &str, b: &str| mix(mix(kind, hash(a)), hash(b));
    let (lost, added) = difference(key, form);
    let mut facts = vec![pair(1, lost, added), pair(2, "", form), pair(3, "", suffix(form, 3))];
    for length in 1..=3 {
        facts.push(pair(4, suffix(key, length), suffix(form, length)));
        facts.push(pair(5, suffix(key, length), suffix(form, length + 1)));
        facts.push(pair(6, prefix(key, length), prefix(form, length)));
    }
    if key == form {
        let characters: Vec<u64> =
            [0].into_iter().chain(key.chars().map(u64::from)).chain([0]).collect();
        facts.extend(characters.windows(3).map(|run| run.iter().fold(7, |hash, &c| mix(hash, c))));
    }
    facts
}

impl<'a> Proposer<'a> {
    /// `used` has the numbers of the language models.
    pub fn new(
        knowledge: &'a Knowledge,
        used: &[usize],
        weights: &'a [f32],
        settings: &'a Settings,
    ) -> Self {
        let models = knowledge.models(used);
        let sequences = models.iter().filter_map(|model| model.ngrams());
        let sequences = sequences.filter(|ngrams| {
            ngrams.level == Level::Word && ngrams.model.order() > 1 && settings.uses(Part::Sequence)
        });
        Self { knowledge, sequences: sequences.collect(), models, weights, settings }
    }

    pub fn limits(settings: &Settings) -> Limits {
        Limits { beam: settings.beam, margin: CSMT_MARGIN, outputs: settings.beam }
    }

    pub fn drafter(&self) -> Drafter<'_> {
        Drafter {
            proposer: self,
            decoder: csmt::Decoder::new(
                &self.knowledge.table,
                &self.models,
                self.weights,
                Self::limits(self.settings),
            ),
            scorers: self.models.iter().map(|model| model.scorer(false)).collect(),
        }
    }
}

/// Makes drafts, one unit after another.
pub struct Drafter<'a> {
    proposer: &'a Proposer<'a>,
    decoder: csmt::Decoder<'a>,
    scorers: Vec<Box<dyn Scorer + 'a>>,
}

impl Drafter<'_> {
    /// Each language model's scores of a text, and whether a word model has all its words.
    fn fluency(&mut self, text: &str) -> (Vec<f32>, bool) {
        let text: Vec<Symbol> = symbols(text).chain([END]).collect();
        let (mut all, mut known) = (Vec::new(), false);
        for scorer in &mut self.scorers {
            let (start, scores) = (scorer.start(0), &mut [0.0; 2][..scorer.width()]);
            scorer.extend(start, &text, scores);
            known |= scores.get(1) == Some(&0.0);
            all.extend_from_slice(scores);
        }
        (all, known)
    }

    /// The most frequent known words that are one edit from a word, unless it is known itself.
    fn corrections(&self, word: &str) -> Vec<String> {
        let models = || {
            self.proposer
                .models
                .iter()
                .filter_map(|model| model.ngrams())
                .filter(|ngrams| ngrams.level == Level::Word)
        };
        if word.chars().count() < SHORTEST_MISSPELLING
            || models().any(|ngrams| ngrams.id(word) != normwerk_lm::UNKNOWN)
        {
            return Vec::new();
        }
        let mut close: Vec<(String, f32)> =
            models().flat_map(|ngrams| ngrams.close_words(word)).collect();
        close.sort_by(|a, b| b.1.total_cmp(&a.1));
        close.into_iter().take(CORRECTIONS).map(|close| close.0).collect()
    }

    /// `extra` has the networks' outputs.
    pub fn draft(&mut self, key: &str, extra: &[String]) -> Draft {
        let Proposer { knowledge, weights, settings, .. } = *self.proposer;
        let known = knowledge.lexicon.forms(key);
        let seen: f32 = known.iter().map(|form| form.count).sum();
        let rare = seen <= settings.rare;
        let squeezed = [squeeze(key, 2), squeeze(key, 1)];
        let asked = rare && settings.uses(Part::Csmt);
        let outputs = if asked { self.decoder.decode(&squeezed[0]) } else { Vec::new() };
        let decoded: Vec<String> = outputs.iter().map(|output| spell(&output.symbols)).collect();
        let neighbours = if rare && settings.uses(Part::Neighbours) {
            knowledge.lexicon.neighbours(key)
        } else {
            Vec::new()
        };

        let doubted = [Some(&squeezed[0]), decoded.first().filter(|&best| *best != squeezed[0])];
        let doubted =
            doubted.into_iter().flatten().filter(|_| rare && settings.uses(Part::Neighbours));
        let corrections: Vec<String> = doubted.flat_map(|word| self.corrections(word)).collect();

        let mut forms: Vec<&str> =
            known.iter().take(KNOWN_FORMS).map(|form| form.text.as_str()).collect();
        let unseen: Vec<char> =
            key.chars().filter(|&c| c != ' ' && !knowledge.letters.knows(c)).collect();
        let guesses =
            squeezed.iter().chain(&decoded).chain(extra).chain(&corrections).map(String::as_str);
        for form in [key]
            .into_iter()
            .chain(guesses)
            .chain(neighbours.iter().take(NEIGHBOURS).map(|close| close.form))
        {
            if !forms.contains(&form)
                && keeps_numbers(key, form)
                && unseen.iter().all(|&c| form.contains(c))
            {
                forms.push(form);
            }
        }

        let length = key.chars().count() as f32;
        let (own_fluency, own_known) = self.fluency(key);
        let mut of_unit = vec![
            f32::from(seen == 0.0),
            seen.ln_1p(),
            (known.len() as f32).ln_1p(),
            length.ln(),
            knowledge.letters.odds(key) / (length + 1.0),
            f32::from(own_known),
            f32::from(squeezed[0] != key),
            f32::from(key.contains(|c: char| !c.is_alphabetic())),
            f32::from(asked),
            outputs.first().map_or(0.0, |best| best.score / (length + 1.0)),
            neighbours.first().map_or(0.0, |best| best.support.sqrt()),
        ];
        of_unit.extend(own_fluency.iter().map(|score| score / length.sqrt()));

        let mut draft = Draft { forms: Vec::with_capacity(forms.len()), choice: Choice::default() };
        let mut measures = Vec::new();
        for form in forms {
            let (fluency, vocabulary) = self.fluency(form);
            let place = decoded.iter().position(|output| output == form);
            let phrases = match place {
                Some(place) => outputs[place].features.first_chunk().copied(),
                None => (!outputs.is_empty()).then(|| self.decoder.force(form)).flatten(),
            };
            let csmt = phrases.map(|phrases| {
                dot(&phrases, weights) + dot(&fluency, &weights[phrases.len()..]) - outputs[0].score
            });
            let count =
                known.iter().find(|other| other.text == form).map_or(0.0, |form| form.count);
            let close = neighbours.iter().find(|close| close.form == form);
            let support = close.map_or(0.0, |close| close.support);
            let (distance, form_length) =
                (edit_distance(&squeezed[0], form) as f32, form.chars().count() as f32);
            let behind = if asked { csmt.unwrap_or(FAR_BEHIND).max(FAR_BEHIND) } else { 0.0 };
            measures.clear();
            measures.extend([
                0.0,
                f32::from(count > 0.0),
                count.ln_1p(),
                count / (seen + 0.5),
                f32::from(form == key),
                f32::from(form == key && seen == 0.0),
                f32::from(form != key && squeezed.iter().any(|short| short == form)),
                f32::from(form.is_empty()),
                distance.ln_1p(),
                distance / length.max(form_length),
                (form_length - length).clamp(-4.0, 4.0),
                form.matches(' ').count() as f32 - key.matches(' ').count() as f32,
                f32::from(form != key && letters(form).eq(letters(key))),
                f32::from(asked && csmt.is_none()),
                behind,
                behind.exp().min(2.0),
                place.map_or(0.0, |place| 1.0 / (1.0 + place as f32)),
                support.sqrt(),
                close.map_or(0.0, |close| 1.0 / (0.5 + close.distance)),
                (knowledge.lexicon.sources_of(form) as f32).ln_1p(),
                f32::from(vocabulary),
                f32::from(corrections.iter().any(|close| close == form)),
                f32::from(vocabulary && !own_known) / (1.0 + distance) * length.ln(),
                f32::from(form != key && form.len() == key.len() && sorted(form) == sorted(key)),
                f32::from(form.len() > key.len() && abbreviates(key, form)),
                form.split(' ')
                    .map(str::len)
                    .min()
                    .filter(|_| form.contains(' '))
                    .map_or(0.0, |shortest| (shortest as f32).ln_1p()),
                decoded.first().map_or(0.0, |best| (edit_distance(best, form) as f32).ln_1p()),
            ]);
            measures
                .extend(phrases.unwrap_or_default()[..5].iter().map(|score| score / length.sqrt()));
            measures.extend(fluency.iter().map(|score| score / form_length.max(1.0).sqrt()));
            measures.extend(
                fluency
                    .iter()
                    .zip(&own_fluency)
                    .map(|(score, own)| (score - own).clamp(-20.0, 20.0)),
            );
            measures.extend(&of_unit);
            // Untrained, the lexicon's counts decide, and then CSMT, by a small margin over a copy.
            let guess = if form == key {
                (0.5 * behind).max(-3.0)
            } else {
                0.5 * behind.min(0.0) - f32::from(!asked)
            };
            let offset = ((count + 0.3 * guess.exp()) / (seen + 0.5)).ln();
            draft.choice.push(offset, &measures, &[], &facts(key, form));
            draft.forms.push((
                form.into(),
                Evidence { lexicon: count, neighbours: support, csmt, neural: None, vocabulary },
            ));
        }
        let of_form = measures.len() - of_unit.len();
        measures[..of_form].fill(0.0);
        measures[0] = 1.0;
        draft.choice.push((0.2 / (seen + 0.5)).ln(), &measures, &[], &[]);
        draft
    }
}
