//! CoNLL-U and VRT.

use super::{PAIRS, folder, holds_gold, normalize, refuses};

fn word(id: &str, form: &str, misc: &str) -> String {
    format!("{id}\t{form}\t_\tX\t_\t_\t_\t_\t_\t{misc}\r\n")
}

fn sentence([first, second, third]: [&str; 3]) -> String {
    let words = [
        word("1", "hüt", first),
        word("2-3", "hüt", "_"),
        word("2", "hani", second),
        word("3", "ziit", third),
        word("3.1", "hüt", "_"),
        word("4", "gib", "_"),
    ];
    format!("# text = hüt\r\n{}\r\n", words.concat())
}

#[test]
fn conllu_gets_forms_in_misc_and_keeps_all_else() {
    let plain = sentence(["_", "SpaceAfter=No", "_"]);
    let done =
        sentence(["CorrectForm=heute", "SpaceAfter=No|CorrectForm=habe ich", "CorrectForm=Zeit"]);
    assert_eq!(normalize("--from conllu", &plain), done);
    assert_eq!(normalize("--from conllu --key Norm", &plain), done.replace("CorrectForm", "Norm"));
    refuses("--from conllu", &done, "line 2: it already has `CorrectForm=`");
    assert_eq!(normalize("--from conllu --overwrite", &done.replace("Zeit", "x")), done);
    refuses("--from conllu", "1 hüt\n", "line 1: expected 10 columns");

    let folder = folder();
    folder.write("a.conllu", done);
    holds_gold(&folder, "a.conllu", PAIRS);
    assert!(folder.fail("inspect a.conllu --key Norm", "").contains("no word has `Norm=`"));
}

#[test]
fn a_range_with_a_form_stands_for_its_words() {
    let words =
        |form| [word("1-2", "hani", form), word("1", "hüt", "_"), word("2", "i", "_")].concat();
    let output = normalize("--from conllu --overwrite", &words("CorrectForm=x"));
    assert_eq!(output, words("CorrectForm=habe ich"));
}

#[test]
fn vrt_gets_a_column() {
    let plain = "<!-- #vrt positional-attributes: word pos -->\n<text id=\"hüt\">\n<s>\nhüt\tA\n\
        <ne>\nhani\tB\n</ne>\n&lt;3\tC\n<s>\tD\nziit\n</s>\n<s>\ngib\tE\n</s>\n</text>\n";
    let done = "<!-- #vrt positional-attributes: word pos norm -->\n<text id=\"hüt\">\n<s>\n\
        hüt\tA\theute\n<ne>\nhani\tB\thabe ich\n</ne>\n&lt;3\tC\t&lt;3\n<s>\tD\t&lt;s&gt;\n\
        ziit\t_\tZeit\n</s>\n<s>\ngib\tE\tgib\n</s>\n</text>\n";
    assert_eq!(normalize("--from vrt", plain), done);
    assert_eq!(normalize("--from vrt --to text", plain), "heute habe ich <3 <s> Zeit\ngib\n");
    refuses("--from vrt", done, "--overwrite");
    assert_eq!(normalize("--from vrt --overwrite", &done.replace("Zeit", "x")), done);

    let (folder, pairs) = (folder(), format!("{PAIRS}<3\t<3\n<s>\t<s>\n"));
    folder.write("a.vrt", done);
    holds_gold(&folder, "a.vrt", &pairs);
    folder.write("a.vrt", done.split_once('\n').unwrap().1);
    assert!(folder.fail("inspect a.vrt", "").contains("--target-column"));
    holds_gold(&folder, "a.vrt --target-column 3", &pairs);
}
