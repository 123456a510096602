//! Users' files.

mod chats;
mod corpus;
mod files;
mod lines;
mod tables;
mod tei;
mod text;

use crate::support::Folder;
use std::io::{Cursor, Read, Write};
use std::sync::LazyLock;

/// A folder with the small model, which is trained once.
fn folder() -> Folder {
    static MODEL: LazyLock<Vec<u8>> =
        LazyLock::new(|| std::fs::read(Folder::with_model().path("m.model")).unwrap());
    let folder = Folder::new();
    folder.write("m.model", &*MODEL);
    folder
}

/// Words that the model has not seen stay as they are.
const NORMALIZE: &str = "normalize -m m.model --system baseline";

fn normalize(arguments: &str, input: &str) -> String {
    folder().run(&format!("{NORMALIZE} {arguments}"), input)
}

#[track_caller]
fn refuses(arguments: &str, input: &str, message: &str) {
    let error = folder().fail(&format!("{NORMALIZE} {arguments}"), input);
    assert!(error.contains(message), "{error}");
}

/// The standard error of a run that succeeds.
fn warnings(folder: &Folder, arguments: &str, input: &str) -> String {
    let run = folder.command(arguments).write_stdin(input).assert().success();
    String::from_utf8(run.get_output().stderr.clone()).unwrap()
}

/// Checks that a file's gold units are the given pairs, in any segments.
#[track_caller]
fn holds_gold(folder: &Folder, arguments: &str, pairs: &str) {
    // `split` needs three segments, and writes what it has read.
    folder.run(&format!("split {arguments} --by unit --overwrite -o splits"), "");
    let splits = ["train", "dev", "test"].map(|name| folder.read(&format!("splits/{name}.tsv")));
    let sorted = |text: &str| {
        let mut lines: Vec<_> = text.lines().filter(|line| !line.is_empty()).collect();
        lines.sort_unstable();
        lines.join("\n")
    };
    assert_eq!(sorted(&splits.concat()), sorted(pairs));
}

const PAIRS: &str = "hüt\theute\nhani\thabe ich\nziit\tZeit\ngib\tgib\n";

fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(content.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn unzip(folder: &Folder, file: &str, entry: &str) -> String {
    let mut archive =
        zip::ZipArchive::new(std::fs::File::open(folder.path(file)).unwrap()).unwrap();
    let mut text = String::new();
    archive.by_name(entry).unwrap().read_to_string(&mut text).unwrap();
    text
}
