//! Plain text, pairs and JSON lines.

use super::{NORMALIZE, PAIRS, folder, holds_gold, normalize, refuses, warnings};

#[test]
fn an_emoji_is_one_unit_also_when_glued_to_a_word() {
    let output = normalize("--to pairs", "hüt👍🏽🇨🇭👨‍👩‍👧hüt\n");
    assert_eq!(output, "hüt\theute\n👍🏽\t👍🏽\n🇨🇭\t🇨🇭\n👨‍👩‍👧\t👨‍👩‍👧\nhüt\theute\n\n");
}

#[test]
fn decomposed_umlauts_give_the_same_result() {
    let output = folder().run("normalize -m m.model", "hu\u{308}t\nmer ha\u{308}nd kei ziit\n");
    assert_eq!(output, "heute\nwir haben keine Zeit\n");
}

#[test]
fn no_character_or_word_is_reserved() {
    let words = ["|", "|||", "<", ">", "[", "&", "_", "a|b", "<s>", "</s>", "<unk>", "a\u{200b}b"];
    let folder = folder();
    let pairs = words.map(|word| format!("{word}\t{word}\nhüt\theute\n\n")).concat();
    folder.write("odd.tsv", pairs.repeat(2) + &crate::support::corpus());
    folder.run("train odd.tsv --config fast -o odd.model", "");
    let text = words.map(|word| format!("{word}  hüt\n")).concat();
    assert_eq!(folder.run("normalize -m odd.model", &text), text.replace("hüt", "heute"));
    assert_eq!(folder.run("normalize -m odd.model --system csmt", &text).lines().count(), 12);
}

#[test]
fn capitals_stay_and_the_users_forms_win() {
    let folder = folder();
    assert_eq!(folder.run("normalize -m m.model", "Hüt hani ZIIT\n"), "Heute habe ich ZEIT\n");
    folder.write("own.tsv", "hüt\theut\n");
    folder.write("own.csv", "Dialekt;Standard\nhüt;heut\n");
    for file in ["own.tsv", "own.csv"] {
        assert_eq!(folder.run(&format!("{NORMALIZE} --overrides {file}"), "Hüt\n"), "Heut\n");
    }
}

#[test]
fn language_models_of_a_high_order_need_no_large_corpus() {
    let folder = folder();
    folder.write("tiny.tsv", PAIRS.replace('\n', "\n\n"));
    let preset = include_str!("../../../configs/fast.toml");
    let model = |(level, order)| {
        format!(
            "[[lm]]\nlevel = '{level}'\norder = {order}\nsource = 'targets'\nsystems = ['csmt', 'full']\n"
        )
    };
    let models = [("character", 12), ("word", 8)].map(model).concat();
    folder.write("high.toml", format!("{preset}\n{models}"));
    folder.run("train tiny.tsv --config high.toml -o tiny.model", "");
    assert_eq!(folder.run("normalize -m tiny.model", "hüt\n"), "heute\n");
}

#[test]
fn files_are_read_as_they_were_saved() {
    let folder = folder();
    let utf16: Vec<u8> = "\u{feff}hüt\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&utf16[..], "\u{feff}hüt\r\n".as_bytes()] {
        folder.write("a.txt", bytes);
        assert_eq!(folder.run(&format!("{NORMALIZE} a.txt"), ""), "heute\r\n");
    }
    folder.write("a.txt", b"so\nh\xfct\n");
    let error = folder.fail(&format!("{NORMALIZE} a.txt"), "");
    assert!(error.contains("line 2") && error.contains("--encoding"), "{error}");
    assert_eq!(folder.run(&format!("{NORMALIZE} a.txt --encoding latin1"), ""), "so\nheute\n");
    refuses("", &"a".repeat(5 << 20), "limit of 4 MiB");
}

#[test]
fn a_header_names_the_columns_of_pairs() {
    let folder = folder();
    let rows = "1\theute\thüt\n2\thabe ich\thani\n3\tZeit\tziit\n4\tgib\tgib\n";
    folder.write("a.tsv", format!("\u{feff}My corpus\nid\tTarget\tSource\n{rows}"));
    holds_gold(&folder, "a.tsv", PAIRS);
    let output = normalize("--from pairs", "source\ttarget\nhüt\tx\n");
    assert_eq!(output, "source\ttarget\tnormalized\nhüt\tx\theute\n");
}

#[test]
fn a_table_that_is_given_as_pairs_is_read_as_one_or_refused() {
    refuses("--from pairs", "hüt;heute\n", "--from csv");
    assert!(normalize("--from pairs", "id\ttext\n1\thüt\n").ends_with("1\thüt\theute\n"));
    let run = |input| warnings(&folder(), &format!("{NORMALIZE} --from pairs"), input);
    for input in ["text\tText\n", "\"\t\"\n", ",\n"] {
        assert_eq!(run(input), "");
    }
}

#[test]
fn json_lines_keep_their_keys_and_their_gold() {
    let output = normalize("--from jsonl", "{\"id\":1.50,\"text\":\"hüt\"}\n");
    assert!(output.starts_with(r#"{"id":1.50,"text":"hüt","normalized":"heute","#), "{output}");
    refuses("--from jsonl", &output, "--overwrite");
    assert_eq!(normalize("--from jsonl --overwrite", &output), output);
}
