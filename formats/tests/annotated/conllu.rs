use super::{gold, normalize, recognized, refusal};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

const GOESWITH: &str = include_str!("../files/goeswith.conllu");
const PLUS: &str = include_str!("../files/plus.conllu");

/// Words as `FORM HEAD DEPREL MISC`.
fn sentence(words: &[&str]) -> String {
    let line = |(index, word): (usize, &&str)| {
        let [form, head, relation, misc] = word.split(' ').collect::<Vec<_>>()[..] else {
            panic!()
        };
        format!("{}\t{form}\t_\tX\t_\t_\t{head}\t{relation}\t_\t{misc}\n", index + 1)
    };
    words.iter().enumerate().map(line).collect()
}

#[test]
fn the_parts_of_a_word_are_one_unit() {
    assert_eq!(gold("conllu", GOESWITH), ["zu sammen>zusammen", "isch>ist"]);
    let first = "a 0 root CorrectForm=b";
    for (words, expected) in [
        (&["x 0 root CorrectForm=xyz", "y 1 goeswith _", "z 1 goeswith _"][..], &["x y z>xyz"][..]),
        (&[first, "x 1 obj _", "y 2 goeswith _"], &["a>b", "x y>xy"]),
        (&["x 0 root CorrectForm=xy", "y 1 goeswith:typo CorrectForm=_"], &["x y>xy"]),
        (&["x 0 root _", "y 1 goeswith CorrectForm=z"], &["x y>x z"]),
        (&[first, "x 3 goeswith _", "y 1 obj _"], &["a>b", "x>x", "y>y"]),
    ] {
        assert_eq!(gold("conllu", &sentence(words)), expected);
    }
    let words = |misc: &str| sentence(&[&format!("zu 0 root {misc}"), "sammen 1 goeswith A=b"]);
    assert_eq!(normalize("conllu", &words("_")), words("CorrectForm=zusammen"));
}

#[test]
fn declared_columns_are_followed() {
    let done = normalize("conllu", PLUS);
    assert!(done.contains("\n1\thüt\t_\t_\t_\t_\t_\t_\t_\tCorrectForm=heute\t*\n"), "{done}");
    assert_eq!(gold("conllu", &done), ["hüt>heute", "hani>habe ich"]);
    for (plain, done) in [
        ("MISC FORM\nA=b\thüt\n", "MISC FORM\nA=b|CorrectForm=heute\thüt\n"),
        ("FORM MISC\r\n#so\t_\r\nziit\t_", "FORM MISC\r\n#so\t_\r\nziit\tCorrectForm=Zeit"),
        ("ID FORM \n1-2\tx\n1\thüt\n", "ID FORM MISC \n1-2\tx\t_\n1\thüt\tCorrectForm=heute\n"),
        ("FORM\n# c\nso\n", "FORM MISC\n# c\nso\t_\n"),
        (
            "FORM DEPREL MISC\nzu\tx\t_\nsammen\tgoeswith\t_\n",
            "FORM DEPREL MISC\nzu\tx\tCorrectForm=zusammen\nsammen\tgoeswith\t_\n",
        ),
    ] {
        let file = |rest| format!("# global.columns = {rest}");
        assert_eq!(normalize("conllu", &file(plain)), file(done));
    }
    assert!(
        refusal("conllu", "# global.columns = ID LEMMA\n").contains("line 1: the columns lack")
    );
    assert!(refusal("conllu", "#global.columns=ID FORM\n1\n").contains("line 2: expected 2 col"));
}

#[test]
fn its_content_shows_the_format() {
    for file in [GOESWITH, PLUS, &GOESWITH.replace('\n', "\r\n"), &sentence(&["a 0 root _"])] {
        assert_eq!(recognized("a.txt", file), Some("conllu"), "{file}");
        assert_eq!(recognized("a.tsv", &format!("\u{feff}{file}")), Some("conllu"), "{file}");
    }
    for file in ["# hoi\n", "1\thüt\n", "1\ta\tb\tc\td\te\tf\tg\th\ti\n", ""] {
        assert_ne!(recognized("a.txt", file), Some("conllu"), "{file}");
    }
}

#[test]
fn all_but_the_forms_survives() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for _ in 0..300 {
        let (mut plain, mut done) = (String::new(), String::new());
        for id in 1..random.random_range(2..20) {
            let mut pick = |choices: &[&'static str]| *choices.choose(&mut random).unwrap();
            let end = pick(&["\n", "\r\n", " \n", "\t\r\n"]);
            let before =
                pick(&["", "", "\n", " \r\n", "# hüt\t= \n", "1.1\thüt\t\t\t\t\t\t\t\t_\n"]);
            let (word, misc) =
                (pick(&["hüt", "so", "_", "# x"]), pick(&["_", "A=b", "hüt||B=\\p"]));
            let start =
                format!("{before}{id}\t{word}\t{}\tX\t_\t_\t0\tdep\t_\t", pick(&["hüt", " "]));
            let new = match (word, misc) {
                ("hüt", "_") => "CorrectForm=heute".into(),
                ("hüt", _) => format!("{misc}|CorrectForm=heute"),
                _ => misc.into(),
            };
            plain.extend([&start, misc, end]);
            done.extend([&start, &new, end]);
        }
        assert_eq!(normalize("conllu", &plain), done);
    }
}
