//! WhatsApp's chat exports. Only what the senders typed is normalized.
//!
//! The chat is held in memory, because a message may name a sender who first writes later. `line`
//! finds the stamps, `senders` the names, and `notes` WhatsApp's own words. With these, `messages`
//! makes a segment of one message at a time.

mod line;
mod messages;
mod notes;
mod senders;

use crate::archive::{Archive, is_archive};
use crate::{About, Definition, Error, Input, Pieces, ReadOptions, Result};
use line::lines;
use messages::Messages;
pub use senders::Senders;

/// A chat is recognized with this many lines above its first message.
const LONGEST_TITLE: usize = 20;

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

    fn recognizes(&self, start: &str) -> bool {
        let lines: Vec<_> = lines(start, 0).filter(|line| !line.text.trim().is_empty()).collect();
        let title = lines.iter().take_while(|line| line.stamp.is_empty()).count();
        let stamped = lines.iter().filter(|line| !line.stamp.is_empty()).count();
        // A few pasted messages make no chat of a text.
        let is_enough = match title {
            0 => stamped > 1 || lines.len() <= 5,
            _ => {
                title <= LONGEST_TITLE.min(stamped + 1)
                    && (stamped >= 10 || 3 * stamped >= lines.len())
                    && !lines[title].is_copied()
            }
        };
        is_enough && lines.iter().any(|line| line.split().is_some())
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

fn chat(input: Input, options: &ReadOptions) -> Result<Pieces<'static>> {
    let name = input.name.clone();
    let chat = input.text(options.encoding)?;
    let Some((number, first)) = (1..).zip(lines(&chat, 0)).find(|(_, line)| !line.stamp.is_empty())
    else {
        let problem = "not a WhatsApp export: no line starts like `29.01.18, 23:33 - Name: ` or \
                       `[29.01.18, 23:33:03] Name: `";
        return Err(Error::input(name, None, problem));
    };
    let start = first.start;
    if let Some(at) =
        lines(&chat[..start], 0).position(|line| line.text.contains(char::is_alphanumeric))
    {
        options.warn(&name, at + 1, "what stands before the first message is left as it is");
    }
    Ok(Box::new(Messages::new(chat, start, number).map(Ok)))
}
