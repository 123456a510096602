use super::{normalize, recognized};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

#[test]
fn its_content_shows_the_format() {
    for file in [
        "<!-- #vrt positional-attributes: word -->\nhüt\n",
        "<text id=\"a\">\n<s>\nhüt\tADV\n</s>\n</text>\n",
        "<?xml version=\"1.0\"?>\r\n<corpus>\r\n<doc>\r\nhüt\tADV\r\n<g/>\r\n<3\tX\r\n</doc>\r\n</corpus>",
        "\u{feff}<s>\nhüt\nhani\n</s>\n",
        &format!("<text>\n<p>\n{}", "New York\tNE\n".repeat(9000)),
    ] {
        for name in ["a.xml", "a.txt"] {
            assert_eq!(recognized(name, file), Some("vrt"), "{file}");
        }
    }
    for file in [
        "<TEI>\n<p>\nhüt\nhani\n</p>\n</TEI>\n",
        "<s>\n\t<w>hüt</w>\n\t<w>hani</w>\n</s>\n",
        "<p>\nhüt hani\nkei ziit\n</p>\n",
        "<p>\nhüt\n</p>\n",
        "<data>\n1\t2\n3\t4\n</data>\n",
        "hüt\theute\n<s>\n",
    ] {
        assert_ne!(recognized("a.xml", file), Some("vrt"), "{file}");
    }
}

#[test]
fn all_but_the_new_column_survives() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let structure = ["", "", "<s n='hüt'>\n", " </s> \r\n", "<g/>\n", "<!-- hüt -->\n", " \n"];
    let words = [("hüt", "heute"), (" ziit ", "Zeit"), ("&#60;3", "&lt;3"), ("<s>", "&lt;s&gt;")];
    for _ in 0..300 {
        let (mut plain, mut done) = (String::new(), String::new());
        for _ in 0..random.random_range(1..20) {
            let (word, form) = words.choose(&mut random).unwrap();
            let mut pick = |choices: &[&'static str]| *choices.choose(&mut random).unwrap();
            let line = format!("{}{word}\t{}", pick(&structure), pick(&["hüt", "a & b ", "_"]));
            let end = pick(&["\n", "\r\n"]);
            plain.extend([&line, end]);
            done.extend([&line, "\t", form, end]);
        }
        assert_eq!(normalize("vrt", &plain), done);
    }
}
