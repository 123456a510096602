//! Cutting a chat into messages, and finding in each what was typed.

use super::line::{Line, MARKS, lines};
use super::notes::{self, MARK};
use super::senders::Senders;
use crate::{Normalized, Piece, Segment, Unit};
use std::io::Write;
use std::ops::Range;

/// The pieces of a chat, a message at a time.
pub struct Messages {
    chat: String,
    senders: Senders,
    /// On iOS, CRLF ends a message and LF breaks a line inside it.
    crlf_ends: bool,
    /// Whether the chat was copied from the screen, and not exported.
    is_copied: bool,
    /// The offset and the number of the next message's line.
    next: (usize, usize),
    /// The bytes that were given out.
    done: usize,
    waiting: Option<(Range<usize>, Segment)>,
}

impl Messages {
    /// The first message starts at the offset `start`, on line `number`.
    pub fn new(chat: String, start: usize, number: usize) -> Self {
        let first = Line::new(&chat[start..], start);
        let (crlf_ends, is_copied) = (first.is_ios() && chat.contains("\r\n"), first.is_copied());
        let senders = Senders::of(&chat);
        Self { chat, senders, crlf_ends, is_copied, next: (start, number), done: 0, waiting: None }
    }

    /// Whether `line` opens the message after the one that `first` opens.
    fn opens_next(&self, line: &Line, first: &Line) -> bool {
        // A date that was typed at the start of a line has no sender, and seldom the phone's style.
        !line.stamp.is_empty()
            && (!self.crlf_ends || self.chat[..line.start].ends_with("\r\n"))
            && (self.is_copied || !line.is_copied())
            && (self.senders.body(line).is_some() || line.style() == first.style())
    }

    /// The next message with words of a sender, and where those stand.
    fn next_segment(&mut self) -> Option<(Range<usize>, Segment)> {
        loop {
            let (start, number) = self.next;
            let mut lines = lines(&self.chat, start);
            let first = lines.next()?;
            let rest = lines.take_while(|line| !self.opens_next(line, &first));
            let message: Vec<Line> = [first].into_iter().chain(rest).collect();
            self.next = (message.last()?.next, number + message.len());
            // What follows a system line belongs to it, up to a line with a sender.
            let from = message.iter().position(|line| self.senders.body(line).is_some());
            if let Some(found) = from.and_then(|from| self.segment(&message[from..], number + from))
            {
                return Some(found);
            }
        }
    }

    /// The bytes of the chat that were typed in each line of a message.
    fn typed(&self, message: &[Line]) -> Vec<Range<usize>> {
        // A pasted message has its own stamp and sender.
        let body = |&line| std::iter::successors(Some(line), |line| self.senders.body(line)).last();
        let bodies: Vec<Line> = message.iter().filter_map(body).collect();
        let (opening, is_ios) = (bodies[0].text, message[0].is_ios());
        let is_poll = notes::poll_question(opening).is_some()
            && bodies.iter().any(|line| notes::poll_option(line.text).is_some());
        let mut typed: Vec<Range<usize>> = Vec::new();
        for (at, (&Line { text, start, .. }, line)) in bodies.iter().zip(message).enumerate() {
            let is_notice = |rest: &str| {
                // iOS also marks the start of a line that has an attachment.
                let is_attachment = is_ios && line.stamp.starts_with(MARK);
                is_attachment || notes::is_notice(rest, is_ios) || self.senders.is_subject(rest)
            };
            let span = match at {
                0 if is_poll => notes::poll_question(text),
                _ if is_poll => notes::poll_option(text).or(Some(0..notes::before_note(text))),
                1 if typed[0].is_empty() && notes::is_file_name(text, opening) => None,
                _ => Some(0..notes::before_note(text)).filter(|span| {
                    !text[span.clone()].trim_end().strip_prefix(MARK).is_some_and(is_notice)
                }),
            };
            let span = span.unwrap_or_default();
            typed.push(
                self.trim(start + span.start..start + span.end, |c| c.is_whitespace() || c == MARK),
            );
        }
        typed.retain(|span| !span.is_empty());
        typed
    }

    fn trim(&self, span: Range<usize>, is_blank: fn(char) -> bool) -> Range<usize> {
        let rest = self.chat[span.clone()].trim_start_matches(is_blank);
        let start = span.end - rest.len();
        start..start + rest.trim_end_matches(is_blank).len()
    }

    fn segment(&self, message: &[Line], number: usize) -> Option<(Range<usize>, Segment)> {
        let typed = self.typed(message);
        let whole = typed.first()?.start..typed.last()?.end;
        let (mut kept, mut done) = (Vec::new(), whole.start);
        for span in typed {
            // Notes and pasted stamps stand between the typed stretches.
            kept.push(self.trim(done..span.start, char::is_whitespace));
            let names = self.senders.find(&self.chat[span.clone()]);
            kept.extend(names.iter().map(|name| span.start + name.start..span.start + name.end));
            done = span.end;
        }
        let kept = kept.into_iter().filter(|span| !span.is_empty());
        let marked = kept.map(|span| Unit::kept(span.start - whole.start..span.end - whole.start));
        let segment = Segment::raw(&self.chat[whole.clone()], number);
        let is_frame = |c: char| c.is_whitespace() || "[]-–:".contains(c) || MARKS.contains(&c);
        let (sender, time) = (message[0].split()?.0, message[0].stamp.trim_matches(is_frame));
        let metadata = vec![("sender".into(), sender.into()), ("time".into(), time.into())];
        Some((whole.clone(), Segment { marked: marked.collect(), metadata, ..segment }))
    }
}

impl Iterator for Messages {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        if let Some((span, segment)) = self.waiting.take() {
            self.done = span.end;
            let echo = |result: &Normalized, output: &mut dyn Write| {
                output.write_all(result.normalized.as_bytes())
            };
            return Some(Piece::Segment(segment, Box::new(echo)));
        }
        self.waiting = self.next_segment();
        let end = self.waiting.as_ref().map_or(self.chat.len(), |(span, _)| span.start);
        let before = &self.chat[std::mem::replace(&mut self.done, end)..end];
        (!before.is_empty()).then(|| Piece::Verbatim(before.into()))
    }
}
