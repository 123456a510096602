//! Looking into models and corpora: `inspect`, `export` and `explain`.

use crate::support::{Folder, assert_has};
use normwerk_lm::Model;
use normwerk_phrase_tables::Table;
use serde_json::json;

#[test]
fn a_corpus_is_counted() {
    let folder = Folder::new();
    let corpus =
        "so\tso\nSo\tja\nhani\thabe ich\n\nmorge\tMorgensport\nsport\t\nähm\t\nz mol\tauf einmal\n";
    folder.write("c.tsv", corpus);
    let expected = json!({
        "segments": 2, "units": 7, "changed_units": 6,
        "alignments": {"1:1": 2, "1:n": 1, "n:1": 2, "n:m": 1, "dropped": 1},
        "distinct": {"sources": 5, "ambiguous_sources": 1, "pairs": 6},
    });
    assert_eq!(folder.json("inspect c.tsv --json", ""), expected);
    assert_has(&folder.run("inspect c.tsv", ""), "1:1 2, 1:n 1, n:1 2, n:m 1, dropped 1");
}

#[test]
fn a_models_configuration_trains_the_same_model() {
    let folder = Folder::with_model();
    let (model, facts) = (folder.bytes("m.model"), folder.json("inspect m.model --json", ""));
    assert_eq!(facts["systems"], json!(["baseline", "csmt", "full"]));
    assert_eq!(facts["lexicon"], json!({"sources": 12, "ambiguous_sources": 1, "pairs": 13}));
    folder.write("own.toml", folder.run("inspect m.model --config", ""));
    folder.train("--config own.toml");
    assert!(folder.bytes("m.model") == model);
}

#[test]
fn exported_parts_can_be_read_again() {
    let folder = Folder::with_model();
    let facts = folder.json("inspect m.model --json", "");
    folder.run("export m.model -o parts", "");
    assert_has(&folder.read("parts/lexicon.tsv"), "\nhani\thabe ich\t24\n");
    let table = Table::read_moses(&folder.bytes("parts/phrase-table.txt")[..]).unwrap();
    assert_eq!(facts["phrases"], table.phrases());
    for (model, number) in facts["language_models"].as_array().unwrap().iter().zip(1..) {
        let (level, order) = (model["level"].as_str().unwrap(), &model["order"]);
        let path = folder.path(&format!("parts/lm-{number}-targets-{level}-{order}.arpa"));
        assert_eq!(model["ngrams"], Model::open_arpa(&path).unwrap().ngrams());
    }
}

#[test]
fn an_explanation_has_the_choice_of_normalize_and_its_rivals() {
    let (folder, text) = (Folder::with_model(), "gib mer luus 😀");
    let explained = folder.json(&format!("explain -m m.model --json {text}"), "");
    assert_eq!(folder.json("explain -m m.model --json", text), explained);
    let (units, chosen) =
        (&explained["units"], folder.json("normalize -m m.model --to jsonl", text));
    for at in 0..3 {
        assert_eq!(units[at]["candidates"][0]["form"], chosen["units"][at]["normalized"]);
    }
    let rival = &units[1]["candidates"][1];
    assert_eq!(
        json!([rival["form"], rival["lexicon"], rival["neural"]]),
        json!(["wir", 24.0, null])
    );
    assert!(units[2]["candidates"][0]["csmt"].is_number() && units[3]["protected"] == true);

    let table = folder.run("explain -m m.model", text);
    let starts = |cells: &[&str]| {
        table.lines().any(|line| line.split_whitespace().collect::<Vec<_>>().starts_with(cells))
    };
    assert!(
        starts(&["mer", "Ambiguous", "mir"]) && starts(&["wir"]) && starts(&["😀", "protected"]),
        "{table}"
    );
}
