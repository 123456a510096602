//! A scratch folder to run the binary in, and a small corpus.

use assert_cmd::Command;
use std::path::PathBuf;
use std::sync::LazyLock;

/// `mer` is `wir` before `händ`, and `mir` after `gib`.
pub fn corpus() -> String {
    let nouns = [
        ("ziit", "Zeit"),
        ("freud", "Freude"),
        ("huus", "Haus"),
        ("muus", "Maus"),
        ("wii", "Wein"),
        ("chind", "Kind"),
    ];
    let sentences = nouns.iter().map(|(source, target)| {
        let noun = format!("{source}\t{target}\n");
        format!("mer\twir\nhänd\thaben\nkei\tkeine\n{noun}\ngib\tgib\nmer\tmir\n{noun}\nhüt\theute\nhani\thabe ich\n{noun}\n")
    });
    sentences.collect::<String>().repeat(4)
}

/// 72 made-up words with regular changes: `uu` is `au`, `ii` is `ei`, and `ch` is `k`.
pub fn regular_words() -> Vec<(String, String)> {
    let mut words = Vec::new();
    for start in ["ch", "h", "l", "m", "r", "b"] {
        for vowel in ["uu", "ii", "a"] {
            for end in ["s", "t", "n", "f"] {
                let word = [start, vowel, end].concat();
                let form = word.replace("uu", "au").replace("ii", "ei").replace("ch", "k");
                words.push((word, form));
            }
        }
    }
    words
}

/// A corpus with each pair as a segment.
pub fn pairs<'a>(words: impl IntoIterator<Item = &'a (String, String)>) -> String {
    words.into_iter().map(|(source, target)| format!("{source}\t{target}\n\n")).collect()
}

/// A configuration of one network that trains in a moment.
pub const TINY_NET: &str = "[tuning]\nrounds = 1\n[full]\nfolds = 2\n[neural]\nsize = 1\n\
    [neural.shape]\nembedding = 12\nencoder = 16\ndecoder = 24\nattention = 16\nmaxout = 16\n\
    [neural.schedule]\nbatch = 8\nwarmup = 5\ndropout = 0.0\nlearning_rate = 0.02\n";

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With [`corpus`] as `train.tsv`, and a model without networks as `m.model`.
    pub fn with_model() -> Self {
        static MODEL: LazyLock<Vec<u8>> =
            LazyLock::new(|| Folder::trained_on(&corpus(), "--config fast").bytes("m.model"));
        let folder = Self::new();
        folder.write("train.tsv", corpus());
        folder.write("m.model", &*MODEL);
        folder
    }

    /// With `corpus` as `train.tsv`, and what `train` makes of it with these flags as `m.model`.
    pub fn trained_on(corpus: &str, flags: &str) -> Self {
        let folder = Self::new();
        folder.write("train.tsv", corpus);
        folder.train(flags);
        folder
    }

    /// Trains `m.model` on `train.tsv`.
    pub fn train(&self, flags: &str) {
        self.run(&format!("train train.tsv -o m.model {flags}"), "");
    }

    /// What `m.model` makes of a text, without the last line break.
    pub fn normalize(&self, flags: &str, text: &str) -> String {
        self.run(&format!("normalize -m m.model {flags}"), text).trim_end_matches('\n').into()
    }

    /// The standard output of a run that prints one JSON value.
    pub fn json(&self, arguments: &str, input: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(arguments, input)).unwrap()
    }

    /// The names of all that is in the folder, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_normwerk"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    /// The standard output of a run that must succeed.
    pub fn run(&self, arguments: &str, input: &str) -> String {
        String::from_utf8(
            self.command(arguments)
                .write_stdin(input)
                .assert()
                .success()
                .get_output()
                .stdout
                .clone(),
        )
        .unwrap()
    }

    /// The standard error of a run that must succeed.
    pub fn stderr(&self, arguments: &str) -> String {
        let done = self.command(arguments).assert().success();
        String::from_utf8(done.get_output().stderr.clone()).unwrap()
    }

    /// The standard error of a run that must exit with 1.
    pub fn fail(&self, arguments: &str, input: &str) -> String {
        String::from_utf8(
            self.command(arguments).write_stdin(input).assert().code(1).get_output().stderr.clone(),
        )
        .unwrap()
    }
}
