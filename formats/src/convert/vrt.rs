//! A new VRT file: a `<text>` for each input, and an `<s>` with its metadata for each segment.

use super::{Writer, attributes, tokens};
use crate::parts::to_field;
use crate::xml::is_forbidden;
use crate::{Normalized, Segment};
use quick_xml::escape::partial_escape;
use std::io::{self, Write};

#[derive(Default)]
pub struct NewVrt {
    /// The file of the open `<text>`, and the number of that.
    file: Option<String>,
    texts: usize,
}

/// The Corpus Workbench knows only the entities that XML predefines.
fn escape(text: &str) -> String {
    partial_escape(text).replace(is_forbidden, "\u{fffd}")
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", escape(text).replace('"', "&quot;"))
}

impl Writer for NewVrt {
    fn start(&mut self, output: &mut dyn Write) -> io::Result<()> {
        writeln!(output, "<!-- #vrt positional-attributes: word norm -->")
    }

    fn write(
        &mut self,
        segment: &Segment,
        result: &Normalized,
        output: &mut dyn Write,
    ) -> io::Result<()> {
        let (tokens, file) = (tokens(result), to_field(segment.get("file").unwrap_or_default()));
        if tokens.is_empty() {
            return Ok(());
        }
        if self.file.as_ref() != Some(&file) {
            self.finish(output)?;
            self.texts += 1;
            writeln!(output, "<text id=\"t{}\" file={}>", self.texts, quoted(&file))?;
            self.file = Some(file);
        }
        write!(output, "<s")?;
        for (name, value) in attributes(segment).iter().filter(|entry| entry.0 != "file") {
            write!(output, " {name}={}", quoted(value))?;
        }
        writeln!(output, ">")?;
        for token in tokens {
            writeln!(output, "{}\t{}", escape(&token.source), escape(&to_field(&token.form)))?;
        }
        writeln!(output, "</s>")
    }

    fn finish(&mut self, output: &mut dyn Write) -> io::Result<()> {
        self.file.take().map_or(Ok(()), |_| writeln!(output, "</text>"))
    }
}
