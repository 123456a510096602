//! The neural system, on networks that train in a moment.

use crate::support::{Folder, TINY_NET, pairs, regular_words};
use normwerk::{Config, Corpus, Progress, Trainer};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex};

fn learns_regular_changes(cell: &str, optimizer: &str, rate: f32) {
    let (folder, words) = (Folder::new(), regular_words());
    let (new, known): (Vec<_>, Vec<_>) = words.iter().enumerate().partition(|word| word.0 % 7 == 0);
    folder.write("train.tsv", pairs(known.iter().map(|word| word.1)));
    folder.write("test.tsv", pairs(new.iter().map(|word| word.1)));
    let config = TINY_NET
        .replace("embedding", &format!("cell = '{cell}'\nembedding"))
        .replace("0.02", &format!("{rate:?}"));
    folder.write(
        "c.toml",
        format!(
            "{config}optimizer = '{optimizer}'\nweight_decay = 0.0\nepochs = 50\npatience = 50"
        ),
    );
    folder.train("--config c.toml");
    let report = folder.json("evaluate test.tsv -m m.model --system nmt --json", "");
    assert!(report["systems"][0]["right"].as_u64().unwrap() >= 9, "{report}");
    let mixed = folder.normalize("--system nmt", "Huus Привет muusø @huus");
    assert_eq!(mixed, "Haus Привет mausø @huus");
}

#[test]
fn a_gru_learns_with_adam() {
    learns_regular_changes("gru", "adam", 0.02);
}

#[test]
fn a_gru_learns_with_adadelta() {
    learns_regular_changes("gru", "adadelta", 3.0);
}

#[test]
fn a_gru_learns_with_momentum() {
    learns_regular_changes("gru", "momentum", 0.3);
}

#[test]
fn an_lstm_learns_with_adam() {
    learns_regular_changes("lstm", "adam", 0.02);
}

#[test]
fn an_lstm_learns_with_adadelta() {
    learns_regular_changes("lstm", "adadelta", 3.0);
}

#[test]
fn an_lstm_learns_with_momentum() {
    learns_regular_changes("lstm", "momentum", 0.3);
}

#[test]
fn an_interrupted_training_goes_on_to_the_same_model() {
    let folder = Folder::new();
    let corpus = [Corpus::from_pairs(regular_words().into_iter().map(|pair| [pair])).unwrap()];
    let config = format!("{TINY_NET}epochs = 6").replace("dropout = 0.0", "dropout = 0.2");
    let trainer = Trainer::new(Config::from_toml(&config).unwrap());
    let unbroken = trainer.train(&corpus).unwrap().to_bytes();

    let trainer = trainer.checkpoints(folder.path("kept"));
    let broken = trainer.clone().on_progress(|progress| {
        if matches!(progress, Progress::Network { done, .. } if done > 0.6) {
            resume_unwind(Box::new("interrupted"));
        }
    });
    assert!(catch_unwind(AssertUnwindSafe(|| broken.train(&corpus))).is_err());

    // Trains, and tells at what share of the schedule it began.
    let resume = || {
        let first = Arc::new(Mutex::new(None));
        let seen = first.clone();
        let trainer = trainer.clone().on_progress(move |progress| {
            if let Progress::Network { done, .. } = progress {
                seen.lock().unwrap().get_or_insert(done);
            }
        });
        assert!(trainer.train(&corpus).unwrap().to_bytes() == unbroken);
        *first.lock().unwrap()
    };
    assert_eq!(resume(), Some(0.5));
    for file in folder.path("kept").read_dir().unwrap() {
        std::fs::write(file.unwrap().path(), "damaged").unwrap();
    }
    assert_eq!(resume(), Some(0.0));
}
