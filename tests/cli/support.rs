//! A scratch folder to run the binary in, and a small corpus.

use assert_cmd::Command;
use std::path::PathBuf;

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

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With [`corpus`] as `train.tsv`, and a model without networks as `m.model`.
    pub fn with_model() -> Self {
        let folder = Self::new();
        folder.write("train.tsv", corpus());
        folder.run("train train.tsv --config fast -o m.model", "");
        folder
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

    /// The standard error of a run that must exit with 1.
    pub fn fail(&self, arguments: &str, input: &str) -> String {
        String::from_utf8(
            self.command(arguments).write_stdin(input).assert().code(1).get_output().stderr.clone(),
        )
        .unwrap()
    }
}
