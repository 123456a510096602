//! TEI.

use super::{NORMALIZE, PAIRS, folder, holds_gold, normalize, refuses};
use std::path::Path;

fn document(body: &str) -> String {
    format!(
        "\u{feff}<?xml version='1.0'?>\r\n<!-- hüt -->\n<TEI xmlns=\"http://www.tei-c.org/ns/1.0\">\
         <teiHeader><p>hüt</p></teiHeader><text><body>{body}</body></text></TEI>\n"
    )
}

/// `plain` becomes `done`, which holds [`PAIRS`] and is replaced only on request.
#[track_caller]
fn check(plain: &str, done: &str) {
    let (folder, done) = (folder(), document(done));
    assert_eq!(normalize("--from tei", &document(plain)), done);
    refuses("--from tei", &done, "line 3: it already has a form for `hüt`");
    assert_eq!(normalize("--from tei --overwrite", &done.replace("Zeit", "x")), done);
    folder.write("a.xml", done);
    holds_gold(&folder, "a.xml", PAIRS);
}

#[test]
fn words_get_an_attribute() {
    let body = |[a, b, c, d]: [&str; 4]| {
        format!(
            "<u><w n = '>'{a}>h&#252;t</w><pause/><vocal><desc>hüt</desc></vocal><gap>...</gap>\
             <del><w>hüt</w></del><unclear><w{b}>ha<lb break='no'/>ni</w></unclear>\
             <w{c}><![CDATA[ziit]]></w><w/></u><u><w{d}> gib </w></u>"
        )
    };
    let forms = ["heute", "habe ich", "Zeit", "gib"].map(|form| format!(" norm=\"{form}\""));
    check(&body([""; 4]), &body(forms.each_ref().map(String::as_str)));
    assert_eq!(
        normalize("--from tei --to text", &body([""; 4]).replace("</u><u>", "")),
        "heute habe ich Zeit gib\n"
    );
}

#[test]
fn the_documents_own_attribute_is_used() {
    let input = "<s><w>hüt</w><w normalised=''>wii</w></s>";
    let output = "<s><w normalised=\"heute\">hüt</w><w normalised='Wein'>wii</w></s>";
    assert_eq!(normalize("--from tei", input), output);
    let both = normalize("--from tei --key auto", output);
    assert!(both.contains("<w normalised='Wein' auto=\"Wein\">"), "{both}");
}

fn choice(orig: &str, reg: &str) -> String {
    format!("<choice><orig>{orig}</orig><reg>{reg}</reg></choice>")
}

#[test]
fn running_text_gets_choices() {
    let body = |[a, b, c]: [&str; 3]| {
        format!("<post>{a} <hi>{b}</hi><note>hüt</note><lb/>{c}</post><l>gib</l>")
    };
    let done = [choice("h&#xFC;t", "heute"), choice("hani", "habe ich"), choice("ziit", "Zeit")];
    check(&body(["h&#xFC;t", "hani", "ziit"]), &body(done.each_ref().map(String::as_str)));
    let output = normalize("--from tei", "<t:p xmlns:t='t'>wii <t:hi>h</t:hi>üt</t:p>");
    let done = choice("wii", "Wein").replace('<', "<t:").replace("t:/", "/t:");
    assert_eq!(output, format!("<t:p xmlns:t='t'>{done} <t:hi>h</t:hi>üt</t:p>"));
}

#[test]
fn a_choice_may_hold_part_of_a_word_or_several() {
    let (folder, part, several) = (folder(), choice("v", "u"), choice("zu samen", "zusammen"));
    folder.write("a.xml", format!("<p>{part}nd {several}, so</p>"));
    holds_gold(&folder, "a.xml", "vnd\tund\nzu samen\tzusammen\n,\t,\nso\tso\n");
}

#[test]
fn a_declared_encoding_is_read() {
    let folder = folder();
    folder.write("a.xml", b"<?xml version='1.0' encoding='ISO-8859-1'?><s><w>h\xfct</w></s>");
    let output = folder.run(&format!("{NORMALIZE} a.xml"), "");
    assert_eq!(output, "<?xml version='1.0' encoding='UTF-8'?><s><w norm=\"heute\">hüt</w></s>");
}

#[test]
fn only_short_internal_entities_are_read() {
    let file = |entity: &str| format!("<!DOCTYPE s [<!ENTITY u {entity}>]><s><w>h&u;t</w></s>");
    assert!(normalize("--from tei", &file("'&#252;'")).contains("<w norm=\"heute\">h&u;t</w>"));
    refuses("--from tei", &file("SYSTEM 'm.model'"), "external and long entities are not read");
    refuses("--from tei", &file("'&u;&u;'"), "external and long entities are not read");
}

#[test]
fn bad_xml_is_refused() {
    refuses("--from tei", "<s>\n<w>hüt</s>", "line 2: not well-formed");
    refuses("--from tei", "<s>\n<w>hüt", "line 2: not well-formed XML: <w> is not closed");
    refuses("--from tei", &"<s>".repeat(10_000), "limit of 256 elements");
    refuses("--from tei", "<a><b>hüt</b></a>", "no words were found");
    let deepest = "<s>".repeat(255) + "<w>hüt</w>" + &"</s>".repeat(255);
    assert_eq!(normalize("--from tei --to text", &deepest), "heute\n");
}

#[test]
#[ignore = "needs ../shared"]
fn archimob_changes_only_in_its_attribute() {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/formats/archimob-1007.xml");
    let original = std::fs::read_to_string(path).unwrap();
    let output = normalize("--from tei --overwrite", &original);
    let value = regex::Regex::new(r#" normalised="[^"]*""#).unwrap();
    assert_ne!(output, original);
    assert!(value.split(&output).eq(value.split(&original)));
    let units = normalize("--from tei --to pairs", &original);
    assert_eq!(units.matches('\t').count(), original.matches("<w ").count());
}
