//! EXMARaLDA's basic transcriptions. The forms are an annotation tier of the same speaker.

use super::speech::{self, Annotation, Speech};
use super::tiers::{self, Chosen, Tier, key, new_id};
use super::write::{self, Change, Markup, attributes};
use crate::columns::target_names;
use crate::spelling::prefix;
use crate::xml::document::{Document, Tag};
use crate::{About, Definition, Input, Metadata, Pieces, Purpose, ReadOptions, Result};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::ops::Range;

const ROOT: &str = "basic-transcription";

/// So many of a speaker's attributes are read, with so many characters.
const MOST_FACTS: usize = 50;
const LONGEST_FACT: usize = 100;

const MARKUP: Markup = Markup {
    annotation: "event",
    depth: 2,
    write: |layout, attributes, form| {
        format!("{}<event{attributes}>{form}</event>", layout.margin(1))
    },
};

pub(crate) struct Exmaralda;

impl Definition for Exmaralda {
    fn about(&self) -> About {
        About {
            name: "exmaralda",
            description: "An EXMARaLDA basic transcription",
            extensions: &["exb"],
            ..super::ABOUT
        }
    }

    fn recognizes(&self, start: &str) -> bool {
        super::has_root(start, ROOT)
    }

    fn read<'a>(&self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        let document = super::open(input, options, ROOT)?;
        let file = File::new(&document)?;
        let names = ["id", "display-name", "speaker", "category"];
        let tiers = tiers::read(&document, descend(&document, &["basic-body", "tier"]), names)?;
        let chosen = choose(&document, &tiers, options)?;
        let speech = chosen.iter().map(|chosen| file.speech(chosen, options));
        let speech = speech.collect::<Result<Vec<_>>>()?;
        if options.purpose != Purpose::Normalize {
            return Ok(speech::gold(&document.name, speech, options));
        }
        if options.is_converted {
            return Ok(speech::conversation(speech, options));
        }
        let changes = chosen.iter().zip(speech).map(|(chosen, speech)| {
            let attributes = attributes(&[
                ("id", &new_id(chosen.source, options)),
                ("speaker", &chosen.source.speaker),
                ("category", key(options)),
                ("type", "a"),
                ("display-name", format!("{} [{}]", speech.speaker, key(options)).trim()),
            ]);
            Change::tier(&document, chosen, attributes, speech, &MARKUP)
        });
        let changes = changes.collect();
        Ok(write::pieces(document.text, changes))
    }
}

/// The elements at the end of a path from the root.
fn descend<'a>(document: &'a Document, path: &[&str]) -> Vec<Tag<'a>> {
    path.iter().fold(vec![document.tag(document.root)], |parents, name| {
        parents.iter().flat_map(|parent| document.named(parent, name)).collect()
    })
}

fn choose<'a>(
    document: &Document,
    tiers: &'a [Tier<'a>],
    options: &ReadOptions,
) -> Result<Vec<Chosen<'a>>> {
    let names = target_names(options);
    let is_transcription = |tier: &Tier| tier.tag.value("type") == Some("t");
    let is_target =
        |tier: &Tier| [&tier.kind, &tier.id].iter().any(|it| names.contains(&it.to_lowercase()));
    let is_normalized = |tier: &Tier| is_target(tier) || tier.kind.eq_ignore_ascii_case("norm");
    let usual: Vec<&Tier> =
        tiers.iter().filter(|tier| is_transcription(tier) && !is_normalized(tier)).collect();
    // Each tier of forms, with the tier that it was written for, if its id tells.
    let targets = tiers.iter().filter(|tier| is_target(tier)).map(|tier| {
        let id = tier.id.strip_suffix(&tier.kind).and_then(|id| id.strip_suffix('-'));
        (tier.tag.start, id.filter(|&id| tiers.iter().any(|tier| tier.id == id)))
    });
    let targets: FxHashMap<usize, Option<&str>> = targets.collect();
    // Some corpora have their one speaker's forms as the transcription of a made-up speaker.
    let lone = match usual[..] {
        [only] if options.purpose != Purpose::Normalize => Some(only),
        _ => None,
    };
    let holds_forms = |source: &Tier, tier: &Tier| match targets.get(&tier.tag.start) {
        None => false,
        Some(Some(id)) => *id == source.id,
        Some(_) if is_transcription(tier) && lone.is_some_and(|it| it.id == source.id) => true,
        Some(_) => tier.speaker == source.speaker,
    };
    tiers::choose(document, tiers, [usual.clone(), usual.clone()], holds_forms, options)
}

/// A speaker's sex, and the attributes that the user defined. Each segment gets a copy.
fn describe(document: &Document, speaker: &Tag) -> Result<Metadata> {
    let sexes = document.named(speaker, "sex");
    let sex = sexes.first().and_then(|tag| tag.value("value")).filter(|it| ["f", "m"].contains(it));
    let mut all = Metadata::from_iter(sex.map(|sex| ("sex".into(), sex.into())));
    let lists = document.named(speaker, "ud-speaker-information");
    for tag in lists.iter().flat_map(|list| document.named(list, "ud-information")).take(MOST_FACTS)
    {
        let (name, value) = (document.attribute(&tag, "attribute-name")?, document.own_text(&tag)?);
        let [name, value] =
            [&*name, &value].map(|text| prefix(text.trim(), LONGEST_FACT).to_string());
        let is_taken = ["tier", "speaker", "time", "file"].contains(&&*name.to_lowercase());
        let name = if is_taken { format!("speaker's {name}") } else { name };
        all.extend((!value.is_empty()).then_some((name, value)));
    }
    Ok(all)
}

struct Event {
    /// Its start and its end, as places on the timeline.
    span: Range<usize>,
    text: String,
    line: usize,
}

/// Joins the events across which a word is cut. That can be told only in a tier that follows the
/// convention of ending each word with a space.
fn join_cut_words(events: Vec<Event>) -> Vec<Event> {
    let spaced = events.iter().filter(|event| event.text.ends_with(' ')).count();
    if 3 * spaced < events.len() {
        return events;
    }
    let is_in_word =
        |c: char| c.is_alphanumeric() || matches!(c, '\'' | '’' | '\u{300}'..='\u{36f}');
    let mut joined = Vec::<Event>::new();
    for event in events {
        match joined.last_mut() {
            Some(last)
                if last.span.end == event.span.start
                    && last.text.ends_with(is_in_word)
                    && event.text.starts_with(is_in_word) =>
            {
                last.span.end = event.span.end;
                last.text += &event.text;
            }
            _ => joined.push(event),
        }
    }
    joined
}

/// Gives each event the forms that overlap it. Events that share a form become one.
fn pair(events: Vec<Event>, forms: Vec<Event>) -> Vec<(Event, Option<String>)> {
    let (mut events, mut forms) = (events.into_iter().peekable(), forms.into_iter().peekable());
    let mut pairs = Vec::new();
    while let Some(mut event) = events.next() {
        while forms.next_if(|form| form.span.end <= event.span.start).is_some() {}
        let (mut found, mut reach) = (Vec::new(), event.span.end);
        loop {
            if let Some(form) = forms.next_if(|form| form.span.start < event.span.end) {
                reach = reach.max(form.span.end);
                found.push(form.text);
            } else if let Some(next) = events.next_if(|next| next.span.start < reach) {
                event.span.end = event.span.end.max(next.span.end);
                event.text.extend([" ", &next.text]);
            } else {
                break;
            }
        }
        pairs.push((event, (!found.is_empty()).then(|| found.join(" "))));
    }
    pairs
}

struct File<'a> {
    document: &'a Document,
    /// The points of the timeline in order, each with its id and its time.
    points: Vec<(Cow<'a, str>, Option<f64>)>,
    places: FxHashMap<Cow<'a, str>, usize>,
    /// Each speaker's abbreviation, and what else the speaker table says.
    speakers: FxHashMap<Cow<'a, str>, (String, Metadata)>,
}

impl<'a> File<'a> {
    fn new(document: &'a Document) -> Result<Self> {
        let (mut points, mut speakers) = (Vec::new(), FxHashMap::default());
        for point in descend(document, &["basic-body", "common-timeline", "tli"]) {
            let time = point.value("time").and_then(|time| time.parse().ok());
            points.push((document.attribute(&point, "id")?, time));
        }
        for speaker in descend(document, &["head", "speakertable", "speaker"]) {
            if let Some(name) = document.named(&speaker, "abbreviation").first() {
                let name = prefix(document.own_text(name)?.trim(), 100).into();
                speakers.insert(
                    document.attribute(&speaker, "id")?,
                    (name, describe(document, &speaker)?),
                );
            }
        }
        let places = points.iter().enumerate().map(|(at, point)| (point.0.clone(), at)).collect();
        Ok(Self { document, points, places, speakers })
    }

    /// In the order of the timeline.
    fn events(&self, tier: &Tier) -> Result<Vec<Event>> {
        let document = self.document;
        let (mut events, mut line, mut counted) = (Vec::new(), tier.line, tier.tag.start);
        for tag in document.named(&tier.tag, MARKUP.annotation) {
            line += document.line_breaks(counted..tag.start);
            counted = tag.start;
            let place = |name: &str| {
                self.places.get(&document.attribute(&tag, name)?).copied().ok_or_else(|| {
                    document
                        .error(tag.start, format!("the event's `{name}` is not on the timeline"))
                })
            };
            let span = place("start")?..place("end")?;
            events.push(Event { span, text: document.own_text(&tag)?, line });
        }
        events.sort_by_key(|event| event.span.start);
        Ok(events)
    }

    fn speech(&self, Chosen { source, target }: &Chosen, options: &ReadOptions) -> Result<Speech> {
        let events = join_cut_words(self.events(source)?);
        let may_keep = options.keeps_forms || !options.table.only.is_empty();
        let pairs = match target.filter(|_| options.purpose != Purpose::Normalize || may_keep) {
            Some(target) => pair(events, join_cut_words(self.events(target)?)),
            None => events.into_iter().map(|event| (event, None)).collect(),
        };
        let mut end = None;
        let annotations = pairs.into_iter().map(|(Event { span, text, line }, form)| {
            let [first, last] = [span.start, span.end].map(|at| &self.points[at]);
            Annotation {
                text,
                form,
                continues: end.replace(span.end) == Some(span.start),
                time: first.1,
                line,
                attributes: attributes(&[("start", &first.0), ("end", &last.0)]),
            }
        });
        let (name, about) = self.speakers.get(&*source.speaker).cloned().unwrap_or_default();
        let speaker = if name.is_empty() { &source.speaker } else { &name };
        Ok(Speech {
            about,
            ..Speech::new(&self.document.name, &source.id, speaker, annotations.collect())?
        })
    }
}
