use super::{gold, model, normalize, options, read, recognized, refusal, rewrite};
use normwerk_formats::{Input, Purpose, ReadOptions};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use regex::Regex;
use std::sync::LazyLock;

/// `{source>form}` in a template is a word that gets a `<choice>`, and `{>form}` a new attribute.
fn expand(template: &str) -> [String; 2] {
    static NEW: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([^}]*)>([^}>]*)\}").unwrap());
    let done = NEW.replace_all(template, |found: &regex::Captures| match found.extract().1 {
        ["", form] => format!(" norm=\"{form}\""),
        [orig, reg] => format!("<choice><orig>{orig}</orig><reg>{reg}</reg></choice>"),
    });
    [NEW.replace_all(template, "$1").into(), done.into()]
}

#[track_caller]
fn check(template: &str) {
    let [plain, done] = expand(template);
    assert_eq!(normalize("tei", &plain), done);
}

fn lines(file: &str) -> Vec<String> {
    read("tei", file, Purpose::Normalize).iter().map(|it| model(it).normalized).collect()
}

#[test]
fn a_divided_word_is_one_word() {
    let file = include_str!("../files/tei-hyphen.xml");
    assert_eq!(lines(file), ["mir händ geschafft und sind gegangen", "mir händ geschafft"]);
    let forms = ["gschaffet>geschafft", "gange>gegangen", "gschaffet>geschafft"];
    assert_eq!(gold("tei", &normalize("tei", file)), forms);
    assert_eq!(lines(include_str!("../files/tei-break-no.xml")), ["heute habe ich kei Zeit"]);
    for division in [
        "⸗<lb/>",
        "=<lb/>\r\n",
        "- <pb n='2'/><lb/>",
        "-\n  ",
        "¬ ",
        "&#173;<lb/>",
        "&#xAC;<cb/>",
        "\n<lb break='no'/>\n",
        "-<lb break='no'/>",
        "<pb break='no'/><lb/>",
    ] {
        check(&format!("<p>({{gschaf{division}fet>geschafft}}) {{hüt>heute}}</p>"));
        check(&format!("<s><w{{>geschafft}}>gschaf{division}fet</w></s>"));
    }
}

#[test]
fn a_divided_word_that_cannot_be_replaced_stays() {
    for body in [
        "<p>gschaf-<lb/><fw>hüt</fw><pb/>fet</p>",
        "<p><hi>gschaf-</hi><lb/><hi>fet</hi></p>",
        "<p>gschaf<pc>-</pc><lb/>fet</p>",
        "<p>gschaf⸗fet gschaf¬fet hüt-<lb/>Fet ha-<lb/>und ni-<lb break='yes'/>ha</p>",
        "<l>gschaf-</l>\n<l>fet</l>",
        "<s><w>gschaf-</w><lb/><w>fet</w></s>",
        "<s><w>gschaf</w><pc>-</pc><lb/><w>fet</w></s>",
        "<s><w>ha</w> <lb break='no'/> <w>ni</w></s>",
        "<s><w part='I'>ha</w></s><s><w part='F'>ni</w></s>",
    ] {
        check(&format!("<div>{body}</div>"));
    }
    assert_eq!(
        lines("<p>Ein-<lb/>und Aus-<lb/>gang, E-<lb/>Mail</p>"),
        ["Ein- und Ausgang, E-Mail"]
    );
}

#[test]
fn other_hyphens_divide_nothing() {
    check("<p>{hüt>heute} -<lb/>{hani>habe ich} 3-<lb/>{ziit>Zeit}</p>");
    check("<div><u>ge-\n{gange>gegangen} so-</u><u>{hüt>heute}</u></div>");
    check("<s><w{>ge-}>ge-</w>\n<w{>gegangen}>gange</w></s>");
}

#[test]
fn all_running_text_is_read() {
    let opener = [
        "hoi zäme",
        "heute habe ich kei Zeit",
        "bis morn",
        "dini mueter",
        "chunsch morn",
        "er gaht hei",
    ];
    assert_eq!(lines(include_str!("../files/tei-opener.xml")), opener);
    let app = include_str!("../files/tei-app.xml");
    assert_eq!(lines(app), ["heute habe ich kei Zeit I am here ä hüt zwöi ziit"]);
    assert!(normalize("tei", app).contains("</choice></lem><rdg>han</rdg>"));
    for name in ["dateline", "trailer", "titlePart", "label", "q", "seg", "own"] {
        check(&format!("<TEI><{name}>{{hüt>heute}}</{name}><{name}>{{ziit>Zeit}}</{name}></TEI>"));
    }
    check("<body>{hüt>heute}<p>{hani>habe ich}</p>{ziit>Zeit}</body>");
    check("<p><app><rdg>{hüt>heute}</rdg> <rdg>hüt</rdg></app><note><p>hüt</p></note></p>");
    check("<p>{hüt>heute} <w{>habe ich}>hani</w> kei {ziit>Zeit}</p>");
    check("<div><head>{hüt>heute}</head><s><w{>habe ich}>hani</w></s></div>");
    assert_eq!(gold("tei", "<div><head>hüt</head><w norm='a'>hani</w></div>"), ["hani>a"]);
}

#[test]
fn cdata_is_text() {
    let done = normalize("tei", include_str!("../files/tei-cdata.xml"));
    assert_eq!(gold("tei", &done), ["hüt>heute", "hani>habe ich", "ziit>Zeit"]);
    for (plain, done) in [
        ("<![CDATA[hüt]]>", "{hüt>heute}"),
        ("<![CDATA[<3 hüt & ]]>", "<![CDATA[<3 ]]>{hüt>heute}<![CDATA[ & ]]>"),
        ("<![CDATA[]]]]><![CDATA[hüt]]]>", "<![CDATA[]]]]>{hüt>heute}<![CDATA[]]]>"),
        ("h<![CDATA[üt]]> <![CDATA[]]>hüt", "h<![CDATA[üt]]> <![CDATA[]]>{hüt>heute}"),
        ("<![CDATA[gan-\nge]]>", "{gan-\nge>gegangen}"),
    ] {
        assert_eq!(
            normalize("tei", &format!("<p>{plain}</p>")),
            expand(&format!("<p>{done}</p>"))[1]
        );
    }
}

#[test]
fn what_is_marked_as_foreign_stays() {
    let (own, long) = ("{hüt>heute}", "hüt ".repeat(30));
    for template in [
        format!("<p>{own} <foreign>{long}</foreign></p>"),
        format!("<p>{own} <seg xml:lang='fr'>{long}</seg></p>"),
        format!("<body><p>{own}</p><p xml:lang='fr'>hüt hüt hüt</p></body>"),
        format!("<text xml:lang='gsw'><p>{own}</p><p xml:lang='de'>{long}</p></text>"),
        format!(
            "<p xml:lang='de'>{own} <q xml:lang='DE-ch'>{own}</q> <q xml:lang='deu'>{own}</q></p>"
        ),
        format!("<p xml:lang='gsw'>{own} <q xml:lang='en'>hüt <q xml:lang='gsw'>{own}</q></q></p>"),
        format!("<TEI xml:lang='en'><head>hüt</head><div xml:lang='gsw'><p>{own}</p></div></TEI>"),
        format!(
            "<body><head>{own}</head><u xml:lang='fr'>am</u><u xml:lang='gsw'>{own}</u></body>"
        ),
        format!(
            "<TEI><teiHeader><language ident='gsw'/></teiHeader><p>{own} <q xml:lang='gsw'>{own}</q></p></TEI>"
        ),
        format!("<p>{own} <foreign>hü</foreign>t</p>"),
        "<s><w{>heute}>hüt</w><w xml:lang='en'>am</w><foreign><w>hüt</w></foreign></s>".into(),
    ] {
        check(&template);
    }
}

#[test]
fn the_text_has_the_spacing_of_the_source() {
    assert_eq!(lines("<p>\n ziit,\n\tso (hüt)? </p>"), ["Zeit, so (heute)?"]);
    for words in [
        "<w>ziit</w><pc>,</pc> <w>so</w> <pc>(</pc><w>hüt</w><pc>)</pc>",
        "<w>ziit</w>, <w>so</w> (<w>hüt</w>)",
        "<w>ziit</w><w>,</w><c> </c><w>so</w><lb/><w>(</w><w>hüt</w><w>)</w>",
        "<w>ziit</w>\n<pc join='left'>,</pc>\n<w>so</w>\n<pc join='right'>(</pc>\n<w join='both'>hüt</w>\n<pc>)</pc>",
    ] {
        assert_eq!(lines(&format!("<s>{words}</s>")), ["Zeit, so (heute)"]);
    }
    assert_eq!(lines("<s><w>hüt</w><w>hani</w></s>"), ["heute habe ich"]);
}

#[test]
fn forms_are_read_and_replaced_only_with_leave() {
    let [_, file] =
        expand("<p>\n{v>u}nd {zu samen>zusammen}, so<note>{a>b}</note> {a>b}-{c>d}</p>");
    assert_eq!(gold("tei", &file), ["vnd>und", "zu samen>zusammen", "a>b", "c>d"]);
    assert!(refusal("tei", &file).contains("line 2: it already has a form for `zu samen`"));
    let file = "<s><w>so</w><w normalised=''>hüt</w><choice><reg/><orig>ziit</orig></choice></s>";
    let done = "<s><w normalised=\"so\">so</w><w normalised='heute'>hüt</w>\
        <choice><reg>Zeit</reg><orig>ziit</orig></choice></s>";
    assert_eq!(normalize("tei", file), done);
    assert_eq!(gold("tei", done), ["so>so", "hüt>heute", "ziit>Zeit"]);
}

#[test]
fn text_without_boundaries_comes_in_short_segments() {
    for word in ["{hüt>heute} ", "{gan-<lb/>ge>gegangen}.\n", "<w{>heute}>hüt</w>"] {
        let [plain, done] = expand(&format!("<body>{}</body>", word.repeat(15_000)));
        let segments = read("tei", &plain, Purpose::Normalize);
        assert!(segments.len() > 1 && segments.iter().all(|it| it.text.len() < 33_000));
        assert!(normalize("tei", &plain) == done);
    }
    assert!(refusal("tei", &format!("<p>{}</p>", "a".repeat(2 << 20))).contains("limit of 1 MiB"));
}

#[test]
fn only_tei_is_taken_for_tei() {
    let rewrite = |name, file| rewrite(name, file, &ReadOptions::default());
    for file in [
        include_str!("../files/tei-app.xml"),
        "\u{feff}<?xml version='1.0'?>\n<!-- a -->\n<!DOCTYPE TEI.2 [<!ENTITY a 'b'>]><TEI.2/>",
        "<teiCorpus><TEI>",
        "<t:div xmlns:t='http://www.tei-c.org/ns/1.0'>",
    ] {
        assert_eq!(recognized("a.txt", file), Some("tei"), "{file}");
    }
    for file in [
        "<?xml version='1.0'?><s><w>hüt</w></s>",
        "<p>hüt</p>",
        "<text><body><u>hüt</u></body></text>",
    ] {
        assert!(rewrite("a.xml", file).unwrap().contains("heute"));
    }
    for file in [
        "<basic-transcription><head><comment>hüt</comment></head></basic-transcription>",
        "<html><body><p>hüt</p></body></html>",
        "<svg><text>hüt</text></svg>",
        "<rss><item>hüt</item></rss>",
        "<div xmlns='http://www.w3.org/1999/xhtml'><p>hüt</p></div>",
    ] {
        assert!(rewrite("a.xml", file).is_err(), "{file}");
    }
    assert_eq!(recognized("a.xml", include_str!("../files/tiny.eaf")), Some("elan"));
    assert!(rewrite("a.html", "<div><p>hüt</p></div>").is_err());
    for file in ["<s> hüt\n", "<s> hüt </s>\n<s> so </s>\n", "<u>hüt</u> so\n"] {
        assert_ne!(recognized("a.txt", file), Some("tei"), "{file}");
    }
    check("<corpus><s>{hüt>heute}</s></corpus>");
    assert!(refusal("tei", include_str!("../files/tiny.eaf")).contains("no words were found"));
}

#[test]
fn bad_xml_is_refused() {
    for (file, message) in [
        ("<s>\n<w>hüt</s>", "line 2: not well-formed XML: expected </w>"),
        ("<s>\n<w>hüt", "line 2: not well-formed XML: <w> is not closed"),
        ("<s>a</s>\n</s>", "line 2: not well-formed XML: this stands outside"),
        ("<s a='' a=''>a</s>", "line 1: not well-formed XML"),
        ("<!DOCTYPE s [<!ENTITY u SYSTEM 'a'>]><s>&u;</s>", "entities are not read"),
        (&"<s>".repeat(300), "limit of 256 elements"),
    ] {
        assert!(refusal("tei", file).contains(message), "{file}");
    }
}

#[test]
fn all_but_the_forms_survives() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let running = [
        "{hüt>heute}",
        "{h&u;t>heute}",
        "{gan-<lb />\r\nge>gegangen}",
        "s&#111;",
        "<hi>h</hi>üt",
        "&amp;",
    ];
    let marked =
        ["<w{>heute}>hüt</w >", "<w n = '>' {>Zeit}> zi<![CDATA[it]]></w>", "<pc>,</pc>", "<w/>"];
    let between = [
        " ",
        "\r\n\t",
        "<lb n=\"hüt\"/>",
        " <!-- hüt --> ",
        " <?pi hüt?> ",
        " \u{feff} ",
        "<gap>hüt</gap>",
        " <del><w>hüt</w></del> ",
        " <note>hüt</note> ",
        "</p\n><p>",
        " <foreign>hüt</foreign> ",
    ];
    for round in 0..400 {
        let words = if round % 2 == 0 { &running[..] } else { &marked };
        let mut body = words[0].to_string();
        for _ in 0..random.random_range(0..30) {
            body.extend([&between[..], words].map(|choices| *choices.choose(&mut random).unwrap()));
        }
        let start = ["", "\u{feff}<?xml version='1.0'?>\r\n"].choose(&mut random).unwrap();
        check(&format!(
            "{start}<!DOCTYPE TEI [<!ENTITY u 'ü'>]><TEI><teiHeader>hüt</teiHeader><p>{body}</p></TEI>\n<!---->"
        ));
    }
}

/// It passes through a temporary file, in parts that cut characters in two.
#[test]
fn a_large_document_is_read_like_a_small_one() {
    let filler = format!("<!--{}-->\n", "€".repeat(400_000));
    let body = format!("<p>{{hüt>heute}}</p>{filler}").repeat(8);
    let [plain, done] = expand(&format!("<body>{body}<p>{{hüt>heute}}</p></body>"));
    assert!(normalize("tei", &plain) == done);
}

#[test]
fn a_wrong_byte_far_into_a_document_is_named_by_its_line() {
    let lines = "<p>hüt</p>\n".repeat(200_000);
    for end in [&b"h\xfct</body>"[..], b"h\xc3"] {
        let file = [b"<body>", lines.as_bytes(), end].concat();
        let options = options("tei");
        let error = options.format.unwrap().read(Input::new("file", &file[..]), &options).err();
        assert!(error.unwrap().to_string().starts_with("file, line 200001: not valid UTF-8"));
    }
}
