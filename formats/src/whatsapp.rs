//! WhatsApp's chat exports. Only what the senders typed is normalized.

use crate::archive::{Archive, is_archive};
use crate::parts::{Cutter, Part};
use crate::{About, Definition};
use crate::{Error, Result};
use crate::{Input, Pieces, ReadOptions};
use crate::{Segment, Unit};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// What opens a message: `[date, time] ` on iOS, and `date, time - ` on Android.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    let date = r"[0-9]{1,4}[./-] ?[0-9]{1,2}[./-] ?[0-9]{1,4}\.?,?\s(?:(?:um|à|at)\s)?";
    // `PM`, `p. m.`, `nachm.`, `abends` and the like.
    let half = r"(?:\s?[A-Za-z]{1,11}\.?(?:\s?[Mm]\.)?)?";
    let stamp = format!(r"{date}[0-9]{{1,2}}[:.][0-9]{{2}}(?:[:.][0-9]{{2}})?{half}");
    Regex::new(&format!(r"^[\u{{200e}}\u{{200f}}\u{{feff}}]*(?:\[{stamp}\]|{stamp}\s[-–])(?:\s|$)"))
        .expect("a valid pattern")
});

static SENDER_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r":(?:\s|$)").expect("a valid pattern"));

/// What WhatsApp writes in place of the sender's words, or after them, up to the line's end.
static NOTE: LazyLock<Regex> = LazyLock::new(|| {
    let omitted = "(?:omitted|weggelassen|ausgeschlossen|absente?|omess[aoi]|omis)";
    let whole = [
        r"\u{200e}.*",
        r"<[^<>]+ [^<>]+>",
        &format!(
            "(?:Bild|Video|Audio|Sticker|GIF|Dokument|Kontaktkarte|image|video|audio|sticker|document|Contact card) {omitted}"
        ),
        r".*\.[0-9A-Za-z]{2,4} (?:\((?:file attached|Datei angehängt|fichier joint|file allegato)\)|• .*|\u{200e}.*)",
        r"(?:This message was deleted|You deleted this message|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht)\.?",
        r"Missed (?:voice|video) call|Verpasster (?:Sprach|Video)anruf|null|POLL:|UMFRAGE:",
        r"(?:[Ll]ocation|Standort): https://\S+",
        r"(?:Messages|Nachrichten) .*(?:end-to-end encrypt|Ende-zu-Ende-[Vv]erschlüssel).*",
    ];
    let edited = "This message was edited|Diese Nachricht wurde bearbeitet";
    let after = format!(r"\u{{200e}}(?:<.*>|.* {omitted})|<(?:{edited})\.?>");
    Regex::new(&format!(r"(?:^(?:{})|{after})\s*$", whole.join("|"))).expect("a valid pattern")
});

/// Whether a line starts as those of a chat export do.
pub fn is_stamped(line: &str) -> bool {
    line.trim_start_matches(['\u{200e}', '\u{200f}', '[']).starts_with(|c: char| c.is_ascii_digit())
        && STAMP.is_match(line)
}

pub(crate) struct Whatsapp;

impl Definition for Whatsapp {
    fn about(&self) -> About {
        About {
            name: "whatsapp",
            description: "A WhatsApp export from Android or iOS, as .txt or .zip",
            extensions: &["zip"],
            ..About::PLAIN
        }
    }

    fn read<'a>(&self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        read(input, options)
    }
}

fn read(mut input: Input, options: &ReadOptions) -> Result<Pieces<'static>> {
    if !is_archive(&mut input)? {
        return chat(input, options);
    }
    let mut archive = Archive::open(input)?;
    // Text files that were sent in the chat lie beside it.
    let mut texts = archive.entries();
    texts.retain(|entry| entry.to_lowercase().ends_with(".txt") && !entry.starts_with("__MACOSX/"));
    let is_chat = |entry: &String| {
        let name = entry.rsplit('/').next().unwrap_or_default();
        name == "_chat.txt" || name.contains("WhatsApp")
    };
    if texts.iter().any(is_chat) {
        texts.retain(is_chat);
    }
    let [entry] = &texts[..] else {
        let problem = format!("expected one chat, such as _chat.txt, and found {}", texts.len());
        return Err(Error::input(archive.name, None, problem));
    };
    let pieces = chat(archive.entry(entry)?, options)?;
    if options.repack { archive.repack(entry.clone(), pieces) } else { Ok(pieces) }
}

/// A line of a chat.
struct Line<'a> {
    text: &'a str,
    start: usize,
    number: usize,
    after_crlf: bool,
    /// The length of its stamp, if it has one.
    stamp: Option<usize>,
}

impl Line<'_> {
    /// Where the words start, after the stamp and the sender. None for a line without a sender.
    fn body(&self) -> Option<usize> {
        let (stamp, text) = (self.stamp?, self.text);
        let colon = SENDER_END.find(&text[stamp..])?;
        // A system line may quote a group's name that holds a colon.
        let quotes = text[stamp..][..colon.start()].matches(['"', '„', '“', '”', '«', '»']).count();
        quotes.is_multiple_of(2).then_some(stamp + colon.end())
    }

    /// The bytes of the chat that the sender typed here.
    fn typed(&self) -> Range<usize> {
        let from = self.body().unwrap_or(0);
        let text = &self.text[from..];
        let text = NOTE.find(text).map_or(text, |note| text[..note.start()].trim_end());
        self.start + from..self.start + from + text.len()
    }

    /// What all stamps of one export share: the punctuation, and the length of the year.
    fn style(&self) -> Option<(String, bool)> {
        let stamp = &self.text[..self.stamp?];
        let marks = stamp.chars().filter(char::is_ascii_punctuation).take(4).collect();
        Some((marks, stamp.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 4)))
    }
}

fn lines(chat: &str) -> Vec<Line<'_>> {
    let ends = chat.match_indices(['\n', '\r']).map(|(at, _)| at).chain([chat.len()]);
    let (mut lines, mut start) = (Vec::new(), 0);
    for end in ends {
        if end >= start {
            let (text, after_crlf) = (&chat[start..end], chat[..start].ends_with("\r\n"));
            let stamp = STAMP.find(text).map(|stamp| stamp.end());
            lines.push(Line { text, start, number: lines.len() + 1, after_crlf, stamp });
            start = end + if chat[end..].starts_with("\r\n") { 2 } else { 1 };
        }
    }
    lines
}

fn chat(input: Input, options: &ReadOptions) -> Result<Pieces<'static>> {
    let name = input.name.clone();
    let chat = input.text(options.encoding)?;
    let lines = lines(&chat);
    let Some(first) = lines.iter().position(|line| line.stamp.is_some()) else {
        let problem = "not a WhatsApp export: no line starts like `29.01.18, 23:33 - Name: ` or \
                       `[29.01.18, 23:33:03] Name: `";
        return Err(Error::input(name, None, problem));
    };
    if let Some(stray) =
        lines[..first].iter().find(|line| line.text.contains(char::is_alphanumeric))
    {
        options.warn(&name, stray.number, "what stands before the first message is left as it is");
    }
    // On iOS, CRLF ends a message and LF breaks a line inside it.
    let is_ios = lines[first].style().is_some_and(|style| style.0.starts_with('['));
    let crlf_ends = is_ios && chat.contains("\r\n");
    let mut style = lines[first].style();
    let mut opens_message = |line: &Line| {
        // A date that was typed at the start of a line has no sender, and seldom the phone's style.
        let opens = line.stamp.is_some()
            && (line.after_crlf || !crlf_ends)
            && (line.body().is_some() || line.style() == style);
        if opens {
            style = line.style();
        }
        opens
    };
    let mut cutter = Cutter::new(&chat);
    for message in lines[first..].chunk_by(|_, next| !opens_message(next)) {
        // What follows a system line belongs to it, up to a line with a sender.
        let from = message.iter().position(|line| line.body().is_some()).unwrap_or(message.len());
        if let Some((span, segment)) = segment(&chat, &message[from..]) {
            cutter.replace(span, Part::Whole(segment, Box::new(|form| Ok(form.into()))));
        }
    }
    Ok(cutter.finish())
}

/// The sender's words in a message, and where they stand.
fn segment(chat: &str, message: &[Line]) -> Option<(Range<usize>, Segment)> {
    let mut typed: Vec<Range<usize>> = message.iter().map(Line::typed).collect();
    typed.retain(|span| !chat[span.clone()].trim().is_empty());
    let whole = typed.first()?.start..typed.last()?.end;
    let mut segment = Segment::raw(&chat[whole.clone()], message[0].number);
    // Notes and pasted stamps between the words are left out of the units.
    let gaps = typed.windows(2).map(|pair| pair[0].end..pair[1].start);
    let gaps = gaps.filter(|gap| !chat[gap.clone()].trim().is_empty());
    segment.marked =
        gaps.map(|gap| Unit::kept(gap.start - whole.start..gap.end - whole.start)).collect();
    Some((whole, segment))
}
