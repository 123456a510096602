use crate::{gold, normalize, options, read, recognized, refusal, rewrite};
use normwerk_formats::{Input, Purpose, segments};

const FILE: &str = include_str!("../../../.fuzz/seeds/formats/webanno.tsv");

fn file(layers: &str, rows: &[&str]) -> String {
    let rows = rows.iter().zip(1..).map(|(row, id)| format!("1-{id}\t0-1\t{row}\n"));
    format!("#FORMAT=WebAnno TSV 3.3\n{layers}\n\n#Text=so\n{}", rows.collect::<String>())
}

fn gold_error(file: &str) -> String {
    let options = options("webanno").for_purpose(Purpose::Gold);
    let pieces = options.format.unwrap().read(Input::new("file", file.as_bytes()), &options);
    pieces
        .and_then(|pieces| segments(pieces).collect::<Result<Vec<_>, _>>())
        .unwrap_err()
        .to_string()
}

#[test]
fn the_new_layer_follows_the_other_span_layers() {
    let expected = (FILE.replace("#T_RL", "#T_SP=webanno.custom.Normalization|value\n#T_RL"))
        .replace("ADV", "ADV\theute")
        .replace("hani\t_", "hani\t_\thabe ich")
        .replace("VERB", "VERB\t_")
        .replace("b\t_", "b\t_\t_")
        .replace("NOUN", "NOUN\tZeit");
    assert_eq!(recognized("a.tsv", FILE), Some("webanno"));
    assert_eq!(recognized("a.tsv", "hüt\theute\n"), Some("pairs"));
    assert_eq!(normalize("webanno", FILE), expected);
    assert_eq!(normalize("webanno", &FILE.replace('\n', "\r\n")), expected.replace('\n', "\r\n"));
    assert_eq!(gold("webanno", &expected), ["hüt>heute", "hani>habe ich", "a_b>a_b", "ziit>Zeit"]);
    let spaced = read("webanno", &FILE.replace('\n', "\n\n"), Purpose::Normalize);
    assert_eq!(spaced.iter().map(|it| &it.text).collect::<Vec<_>>(), ["hüt hani a_b", "ziit"]);
    assert!(refusal("webanno", &expected).contains("already has the layer `Normalization|value`"));
    let mut options = options("webanno");
    options.overwrite = true;
    assert_eq!(rewrite("a", &expected.replace("heute", "so"), &options).unwrap(), expected);
}

#[test]
fn a_file_may_have_no_layers_or_layers_without_features() {
    let new = "#T_SP=webanno.custom.Normalization|value\n";
    assert_eq!(normalize("webanno", &file("", &["hüt\t"])), file(new, &["hüt\theute\t"]));
    let layers = "#T_SP=a.Bare|\n#T_SP=a.Frame|ROLE_a.Frame:roles_a.Link|a.Bare\n";
    assert_eq!(
        normalize("webanno", &file(layers, &["hüt\t*\t_\t_"])),
        file(&format!("{layers}{new}"), &["hüt\t*\t_\t_\theute"])
    );
}

#[test]
fn gold_forms_may_be_escaped_empty_or_cover_several_tokens() {
    let rows = [
        "zu\tx[4]\tzusammen[4]",
        "sammen\tx[4]\tzusammen[4]",
        "ehm\t*\t*",
        "\\;\tx\t\\[1\\]\\|\\->\\\\",
    ];
    let forms = gold("webanno", &file("#T_SP=a.Token|kind|norm\n", &rows));
    assert_eq!(forms, ["zu>zusammen", "sammen>", "ehm>", ";>[1]|->\\"]);
}

#[test]
fn bad_files_are_refused() {
    let layer = "#T_SP=a.Norm|value\n";
    assert!(gold_error(FILE).contains("no layer has a name for forms (layers: `Tag|value`)"));
    assert!(gold_error(&file(layer, &["hüt\ta[1]|b[2]"])).contains("line 6: expected one form"));
    assert!(
        gold_error(&file(layer, &["hüt\ta"]).replace("1-1", "1-1.1")).contains("part of a token")
    );
    assert!(
        refusal("webanno", &FILE.replace("\tADV\tmod", ""))
            .contains("line 7: the header declares 6")
    );
    assert!(refusal("webanno", &FILE.replace("2-1\t", "")).contains("line 13: expected a token"));
    assert!(refusal("webanno", "hüt\n").contains("expected `#FORMAT="));
}
