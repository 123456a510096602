//! A word model's parts in other tools' formats.

use super::model::WordModel;
use crate::engine::Export;
use crate::search::spell;

pub fn files<'a>(
    words: &'a WordModel,
    gzip: bool,
    note: &mut dyn FnMut(String),
) -> Vec<Export<'a>> {
    let knowledge = &words.knowledge;
    let mut files = vec![
        Export::new("phrase-table.txt", |file| knowledge.table.write_moses(file)),
        Export::new("lexicon.tsv", |file| {
            for (key, forms) in knowledge.lexicon.entries() {
                forms
                    .iter()
                    .try_for_each(|form| writeln!(file, "{key}\t{}\t{}", form.text, form.count))?;
            }
            Ok(())
        }),
    ];
    for ((role, model), number) in words.roles.iter().zip(&knowledge.models).zip(1..) {
        if let Some(list) = model.list() {
            files.push(Export::new(format!("lm-{number}-wordlist.tsv"), |file| {
                for (word, listed) in list.words() {
                    writeln!(file, "{word}\t{:.2}\t{}", listed.score(), listed.class)?;
                }
                Ok(())
            }));
            continue;
        }
        let Some(ngrams) = model.ngrams() else {
            note(format!("language model {number} is a KenLM binary, and is left out"));
            continue;
        };
        let (model, order) = (&ngrams.model, ngrams.model.order());
        let name =
            format!("lm-{number}-{:?}-{:?}-{order}.arpa", role.source, ngrams.level).to_lowercase();
        if order > normwerk_lm::Model::KENLM_ORDER {
            note(format!("to load {name}, KenLM must be compiled with KENLM_MAX_ORDER={order}"));
        }
        files.push(match gzip {
            true => Export::new(name + ".gz", |file| model.write_arpa_gzip(file)),
            false => Export::new(name, |file| model.write_arpa(file)),
        });
    }
    if let Some(ensemble) = words.nets.as_ref().map(|nets| &nets.ensemble) {
        let alphabet = serde_json::json!(spell(&ensemble.alphabet));
        files.push(Export::new("alphabet.json", move |file| writeln!(file, "{alphabet}")));
        files.extend(ensemble.nets.iter().zip(1..).map(|(net, number)| {
            let name = format!("network-{number}.safetensors");
            Export::new(name, |file| file.write_all(&net.weights().to_safetensors()))
        }));
    }
    files
}
