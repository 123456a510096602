//! What users have stored with a release still works, with the same results.
//! `tests/released/1/README.md` describes the files.

use crate::support::Folder;
use normwerk::Normalizer;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Other processors round differently.
const TOLERANCE: f64 = 1e-3;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    arguments: String,
    expected: String,
}

impl Case {
    /// The model file that it uses, unless the model is built in.
    fn model(&self) -> Option<&str> {
        self.arguments.split_whitespace().find(|argument| argument.ends_with(".model"))
    }
}

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/1").join(name)
}

fn cases() -> Vec<Case> {
    #[derive(Deserialize)]
    struct File {
        case: Vec<Case>,
    }
    toml::from_str::<File>(&fs::read_to_string(released("cases.toml")).unwrap()).unwrap().case
}

/// The names in a folder of the release that have this ending.
fn names(folder: &str, ending: &str) -> BTreeSet<String> {
    let entries = fs::read_dir(released(folder)).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(ending)).collect()
}

/// The standard output of a run in the release's folder. Models are those in `models`, if given.
fn run(arguments: &str, models: Option<&Folder>) -> String {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_normwerk"));
    for argument in arguments.split_whitespace() {
        match models {
            Some(models) if argument.ends_with(".model") => command.arg(models.path(argument)),
            _ => command.arg(argument),
        };
    }
    let output = command.current_dir(released("")).output().unwrap();
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn same_json(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Number(expected), Value::Number(actual)) => {
            (expected.as_f64().unwrap() - actual.as_f64().unwrap()).abs() <= TOLERANCE
        }
        (Value::Array(expected), Value::Array(actual)) => {
            expected.len() == actual.len()
                && expected.iter().zip(actual).all(|(expected, actual)| same_json(expected, actual))
        }
        (Value::Object(expected), Value::Object(actual)) => {
            let kept =
                |(key, value)| actual.get::<String>(key).is_some_and(|it| same_json(value, it));
            expected.len() == actual.len() && expected.iter().all(kept)
        }
        _ => expected == actual,
    }
}

/// The first key of `expected` that has another value in `actual`, which may have more keys.
fn changed_key(key: &str, expected: &toml::Value, actual: Option<&toml::Value>) -> Option<String> {
    use toml::Value::{Array, Table};
    match (expected, actual) {
        (Table(expected), Some(Table(actual))) => expected.iter().find_map(|(name, value)| {
            changed_key(&format!("{key}.{name}"), value, actual.get(name))
        }),
        (Array(expected), Some(Array(actual))) if expected.len() == actual.len() => {
            let mut values = expected.iter().enumerate();
            values
                .find_map(|(at, value)| changed_key(&format!("{key}[{at}]"), value, actual.get(at)))
        }
        (_, Some(actual)) => {
            (expected != actual).then(|| format!("{key} was {expected}, is {actual}"))
        }
        (_, None) => Some(format!("{key} is missing")),
    }
}

/// The first difference between two outputs. The ending of `name` says how they are compared.
fn difference(name: &str, expected: &str, actual: &str) -> Option<String> {
    if name.ends_with(".toml") {
        let parse = |text| toml::Value::Table(toml::from_str(text).unwrap());
        return changed_key("", &parse(expected), Some(&parse(actual)));
    }
    let json = |line| serde_json::from_str::<Value>(line).unwrap();
    let same = |expected, actual| {
        expected == actual || name.ends_with(".jsonl") && same_json(&json(expected), &json(actual))
    };
    let [expected, actual] =
        [expected, actual].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    match expected.iter().zip(&actual).position(|(expected, actual)| !same(*expected, *actual)) {
        Some(at) => {
            Some(format!("line {} was {:?}\nand is {:?}", at + 1, expected[at], actual[at]))
        }
        None => (expected.len() != actual.len())
            .then(|| format!("{} lines became {}", expected.len(), actual.len())),
    }
}

/// Runs the cases, and reports all that fail.
fn check(cases: &[Case], models: Option<&Folder>) {
    assert!(!cases.is_empty());
    let failure = |Case { arguments, expected: name }: &Case| {
        let expected = fs::read_to_string(released(name)).unwrap();
        assert!(!expected.trim().is_empty(), "{name} is empty");
        let difference = difference(name, &expected, &run(arguments, models))?;
        Some(format!("normwerk {arguments}\n{name}: {difference}"))
    };
    let failures: Vec<_> = cases.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn stored_files_give_the_outputs_of_their_release() {
    check(&cases(), None);
}

#[test]
fn stored_models_give_the_same_outputs_once_saved_again() {
    let folder = Folder::new();
    for name in names("", ".model") {
        Normalizer::open(released(&name)).unwrap().save(folder.path(&name)).unwrap();
    }
    let cases: Vec<_> = cases().into_iter().filter(|case| case.model().is_some()).collect();
    check(&cases, Some(&folder));
}

#[test]
fn stored_configurations_train_models_with_the_same_settings() {
    let folder = Folder::new();
    let words = "training/few.tsv --config words.toml --wordlist training/words.txt \
        --target-text training/standard.txt --lm training/small.arpa";
    let pointer = "training/few.jsonl --config training/pointer.toml";
    let cases = [("words", words), ("pointer", pointer)].map(|(name, arguments)| {
        run(&format!("train {arguments} -o {name}.model"), Some(&folder));
        Case {
            arguments: format!("inspect {name}.model --config"),
            expected: format!("expected/{name}.config.toml"),
        }
    });
    check(&cases, Some(&folder));
}

#[test]
fn each_stored_model_and_expected_output_has_a_case() {
    let cases = cases();
    let models: BTreeSet<_> = cases.iter().filter_map(Case::model).map(String::from).collect();
    assert_eq!(models, names("", ".model"));
    let outputs = cases.iter().map(|case| case.expected.replace("expected/", ""));
    assert_eq!(outputs.collect::<BTreeSet<_>>(), names("expected", ""));
}

#[test]
fn the_comparison_allows_only_rounding_and_new_settings() {
    let differs = |name, expected, actual| difference(name, expected, actual).is_some();
    for actual in ["a", "a \n", "A\n", "a\n\n", ""] {
        assert!(differs("a.txt", "a\n", actual), "{actual:?}");
    }
    let json = r#"{"p":[0.5]}"#;
    assert!(!differs("a.jsonl", json, r#"{"p":[0.5005]}"#));
    for actual in [r#"{"p":[0.502]}"#, r#"{"p":[0.5,1]}"#, r#"{"q":[0.5]}"#, "{}", ""] {
        assert!(differs("a.jsonl", json, actual), "{actual}");
    }
    let toml = "[[lm]]\norder = 3";
    assert!(!differs("a.toml", toml, "new = 1\n[[lm]]\norder = 3\nnew = 1"));
    for actual in ["[[lm]]\norder = 4", "[[lm]]", "[[lm]]\norder = 3\n[[lm]]", ""] {
        assert!(differs("a.toml", toml, actual), "{actual}");
    }
}
