//! A new CoNLL-U file, with the metadata as comments.

use super::{Writer, attributes, tokens};
use crate::conllu::{KEY, escape};
use crate::parts::to_field;
use crate::{Normalized, Segment};
use std::io::{self, Write};

#[derive(Default)]
pub struct NewConllu {
    sentences: usize,
}

impl Writer for NewConllu {
    fn write(
        &mut self,
        segment: &Segment,
        result: &Normalized,
        output: &mut dyn Write,
    ) -> io::Result<()> {
        let tokens = tokens(result);
        if tokens.is_empty() {
            return Ok(());
        }
        self.sentences += 1;
        writeln!(output, "# sent_id = {}\n# text = {}", self.sentences, to_field(&result.text))?;
        for (name, value) in attributes(segment) {
            let prefix = if matches!(&*name, "sent_id" | "text") { "source_" } else { "" };
            writeln!(output, "# {prefix}{name} = {value}")?;
        }
        for (token, id) in tokens.iter().zip(1..) {
            let form = (token.form != token.source)
                .then(|| format!("{KEY}={}", escape(&to_field(&token.form))));
            let items = form.into_iter().chain(token.is_joined.then(|| "SpaceAfter=No".into()));
            let misc = to_field(&Vec::from_iter(items).join("|"));
            writeln!(output, "{id}\t{}{}\t{misc}", token.source, "\t_".repeat(7))?;
        }
        writeln!(output)
    }
}
