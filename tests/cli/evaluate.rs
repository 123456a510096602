//! `evaluate`, against figures that were worked out by hand.

use crate::support::{Folder, assert_has};
use serde_json::{Value, json};

const TRAIN: &str = "mer\twir\nmer\twir\nmer\tmir\nhani\thabe ich\nziit\tZeit\nso\tso\n";

/// Source, gold form and a tool's form. Copying is right twice, the baseline for 5, the tool for 6.
const UNITS: [[&str; 3]; 10] = [
    ["mer", "wir", "wir"],
    ["mer", "mir", "mir"],
    ["mer", "mir", "wir"],
    ["hani", "habe ich", "habe ich"],
    ["ziit", "Zeit", "zeit"],
    ["so", "so", "so"],
    ["ok", "ok", "oh"],
    ["huus", "Haus", "Haus"],
    ["morge sport", "Morgensport", "morge sport"],
    ["ähm", "", ""],
];

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("train.tsv", TRAIN);
    folder
        .write("gold.tsv", UNITS.map(|[source, gold, _]| format!("{source}\t{gold}\n\n")).concat());
    folder.write("tool.tsv", UNITS.map(|unit| unit.join("\t") + "\n\n").concat());
    folder
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 1e-4, "{value} is not {expected}");
}

/// Each group's right units and all its units.
fn counts(groups: &Value) -> Value {
    let groups = groups.as_object().unwrap().iter();
    groups.map(|(name, share)| (name.clone(), json!([share["right"], share["units"]]))).collect()
}

#[test]
fn a_tool_is_scored_beside_baseline_and_ceiling() {
    let command = "evaluate gold.tsv --predicted tool.tsv --train train.tsv --ceiling train.tsv";
    let report = folder().json(&format!("{command} --json"), "");
    let [baseline, tool, ceiling] = [0, 1, 2].map(|at| &report["systems"][at]);
    assert_eq!(
        [&baseline["name"], &tool["name"], &ceiling["name"]],
        ["baseline", "predicted", "ceiling"]
    );
    assert_eq!([&baseline["right"], &tool["right"], &ceiling["right"]], [5, 6, 8]);
    assert_eq!(
        counts(&tool["categories"]),
        json!({"unique": [2, 3], "ambiguous": [2, 3], "new": [2, 4]})
    );
    assert_eq!(
        counts(&tool["alignments"]),
        json!({"1:1": [4, 7], "1:n": [1, 1], "n:1": [0, 1], "dropped": [1, 1]})
    );
    assert_near(&report["copy_accuracy"], 0.2);
    assert_near(&tool["error_reduction"], (8.0 - 4.0) / 8.0);
    assert_near(&tool["character_error_rate"], (1.0 + 1.0 + 1.0 + 2.0) / 40.0);
    // The tool changes 8 units, of which 5 rightly, and 8 need a change. The baseline changes 5.
    assert_near(&tool["precision"], 5.0 / 8.0);
    assert_near(&baseline["precision"], 3.0 / 5.0);
    assert_near(&baseline["recall"], 3.0 / 8.0);
    assert_near(&baseline["f1"], 6.0 / 13.0);
    // Wilson's interval for 6 of 10.
    assert_near(&tool["interval"][0], 0.3127);
    assert_near(&tool["interval"][1], 0.8318);
    let overlap = json!({"first": "baseline", "second": "predicted", "only_first_wrong": 3,
        "only_second_wrong": 2, "same_error": 2, "different_errors": 0, "p_value": 1.0});
    assert_eq!(report["comparisons"][0], overlap);

    let table = folder()
        .run(command, "")
        .split(' ')
        .filter(|cell| !cell.is_empty())
        .collect::<Vec<_>>()
        .join(" ");
    assert_has(&table, "All 10 100.00 50.00 [23.7, 76.3] 60.00 [31.3, 83.2] 80.00 [49.0, 94.3]\n");
    assert_has(&table, "error reduction 37.50 50.00 75.00\n");
}

#[test]
fn case_counts_unless_it_is_ignored_and_composition_never() {
    let folder = folder();
    let right = |flags| {
        folder.json(&format!("evaluate gold.tsv --predicted tool.tsv --json {flags}"), "")["systems"][0]["right"].clone()
    };
    assert_eq!([right(""), right("--ignore-case")], [6, 7]);
    folder.write("gold.tsv", "schö\tschön\n");
    folder.write("tool.tsv", "scho\u{308}\tscho\u{308}n\n");
    assert_eq!(right(""), 1);
}

#[test]
fn a_tools_output_needs_the_gold_units() {
    let folder = folder();
    for (output, message) in [
        (
            "mer\twir\n\nmir\tmir\n",
            "tool.tsv, line 3: this segment has `mir` where gold.tsv has `mer`",
        ),
        ("mer\twir\n", "tool.tsv: it has 1 units, and gold.tsv has 10"),
    ] {
        folder.write("tool.tsv", output);
        assert_has(&folder.fail("evaluate gold.tsv --predicted tool.tsv", ""), message);
    }
}

#[test]
fn a_models_output_scores_the_same_as_the_model() {
    let folder = folder();
    folder.train("--config fast");
    folder.run("normalize gold.tsv -m m.model -o own.tsv", "");
    let report = folder
        .json("evaluate gold.tsv -m m.model --system baseline,full --predicted own.tsv --json", "");
    let [baseline, full, own] = [0, 1, 2].map(|at| &report["systems"][at]);
    assert_eq!(full["categories"], own["categories"]);
    assert_eq!(full["character_error_rate"], own["character_error_rate"]);
    // The baseline gives 1 to three right units, 2/3 to one right of three, and 0 to one right of four.
    assert_eq!(baseline["right"], 5);
    assert_near(&baseline["calibration_error"], (0.0 + 1.0 + 1.0) / 10.0);
    assert_eq!(
        baseline["coverage"][1],
        json!({"coverage": 0.7, "accuracy": 5.0 / 7.0, "min_confidence": 0.0})
    );
}

#[test]
fn retokenizing_scores_the_raw_text() {
    let folder = Folder::with_model();
    let right = |gold: &str, flags: &str| {
        let command = format!("evaluate {gold} -m m.model --system baseline --json {flags}");
        folder.json(&command, "")["systems"][0]["right"].clone()
    };
    folder.write(
        "gold.tsv",
        "hüt hani\theute habe ich\nziit!\tZeit!\nkei wii\tkein Wein\nhuus\tHaus\n",
    );
    assert_eq!([right("gold.tsv", ""), right("gold.tsv", "--retokenize")], [1, 3]);

    // What stands between the gold units is not scored.
    let units =
        json!([{"source": "hüt", "normalized": "heute"}, {"source": "ziit", "normalized": "Zeit"}]);
    folder.write("gold.jsonl", json!({"text": "(hüt, kei ziit)", "units": units}).to_string());
    assert_eq!(right("gold.jsonl", "--retokenize"), 2);
}
