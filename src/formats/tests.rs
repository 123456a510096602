//! Damaged files never make a reader or its writer panic, and what is written can be read again.

use super::archive::{Archive, add, pack};
use super::{Format, Input, Piece, Purpose, ReadOptions};
use crate::Result;
use crate::text::tokenize::tokenize;
use crate::text::{Alternative, Category, Normalized, Outcome, Segment};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const SAMPLES: [(Format, &str); 9] = [
    (Format::Pairs, "source\ttarget\nhüt\theute\nmorge\tMorgensport\nsport\n\nso\t\n"),
    (Format::Jsonl, r#"{"text":"hüt so","units":[{"start":0,"end":3,"normalized":"heute"}]}"#),
    (Format::Csv, "Titel\r\nid;text;normalized\r\n1;\"hüt \"\"so\"\"\n;\";heute\r\n;;\r\n2;'=);x"),
    (
        Format::Conllu,
        "# a\n1-2\thani\t_\t_\t_\t_\t_\t_\t_\t_\n1\thä\t_\t_\t_\t_\t_\t_\t_\tA=b|CorrectForm=c\n\n",
    ),
    (
        Format::Vrt,
        "<!-- #vrt positional-attributes: word norm -->\n<s>\nhüt\t&lt;\n<g/>\n!\t_\n</s>",
    ),
    (
        Format::Tei,
        "<TEI><u><w norm='a'>hü<lb break='no'/>t</w><pc>,</pc><w> <choice><orig>so</orig><reg/>\
         </choice></w><del><w>x</w></del><w>&amp;<![CDATA[ä]]></w></u></TEI>",
    ),
    (
        Format::Tei,
        "<!DOCTYPE t [<!ENTITY e 'é a'>]><t><p>hüt <hi>h</hi>a&#228; &e; <choice><orig>v n</orig>\
         <reg>u</reg></choice>d <lb break='no'/>so<note><p>x</p></note><s>jo</s> ok</p></t>",
    ),
    (Format::Whatsapp, "29.01.18, 23:33 - Jürg: hüt\nso: ja\n29.01.18, 23:34 - A: <Media omitted>"),
    (Format::Whatsapp, "[1/2/18, 1:33:03 PM] Jürg: hüt\n[1/2/18, 1:33] B: so\r\n\u{200e}x\r\n"),
];
const SPLINTERS: [&str; 22] = [
    "\n",
    "\r",
    "\r\n",
    "\t",
    " ",
    "\"",
    "'",
    ";",
    ",",
    "<",
    ">",
    "/",
    "&",
    ":",
    "|",
    "=",
    "0",
    "99999999999",
    "ü",
    "\u{feff}",
    "\u{a0}",
    "\0",
];
/// A form with all that has a meaning in some format.
const AWKWARD: &str = "=a|b \\p <c> & \"d\", 'e'; _x000A_";

fn mutate(text: &str, random: &mut ChaCha8Rng) -> String {
    let mut text = text.to_string();
    for _ in 0..random.random_range(1..4) {
        let mut span = || {
            let start = text.floor_char_boundary(random.random_range(0..=text.len()));
            start..text.floor_char_boundary(start + (1 << random.random_range(0..6)) - 1)
        };
        let (from, to) = (span(), span());
        let copy = text[from].to_string();
        let splinter = *SPLINTERS.choose(random).unwrap();
        text.replace_range(to, [splinter, &copy, ""].choose(random).unwrap());
    }
    text
}

fn result(segment: &Segment, form: &str) -> Normalized {
    let spans = match &segment.units {
        Some(units) => units.iter().map(|unit| unit.span.clone()).collect(),
        None => tokenize(&segment.text, |_| false),
    };
    let best = Alternative { normalized: form.into(), confidence: 1.0 };
    let outcome =
        |span| Outcome { span, category: Category::New, best: best.clone(), others: Vec::new() };
    Normalized::assemble(&segment.text, spans.into_iter().map(outcome).collect(), Vec::new())
}

/// The file with [`AWKWARD`] for each unit, and its segments.
fn rewrite(format: Format, file: &[u8], purpose: Purpose) -> Result<(Vec<u8>, Vec<Segment>)> {
    let options = ReadOptions { purpose, overwrite: true, ..ReadOptions::default() };
    let (mut output, mut segments) = (Vec::new(), Vec::new());
    for piece in format.read(Input::new("file", file), &options)? {
        match piece? {
            Piece::Verbatim(text) => output.extend(text.bytes()),
            Piece::Segment(segment, echo) => {
                echo(&result(&segment, AWKWARD), &mut output).unwrap();
                segments.push(segment);
            }
        }
    }
    Ok((output, segments))
}

/// Whether the file could be read.
fn survives(format: Format, file: &[u8]) -> bool {
    let _ = rewrite(format, file, Purpose::Gold);
    let Ok((output, _)) = rewrite(format, file, Purpose::Normalize) else { return false };
    if let Err(error) = rewrite(format, &output, Purpose::Normalize) {
        panic!("{error}, after {:?}", String::from_utf8_lossy(file));
    }
    true
}

/// `MUTATIONS` in the environment asks for a longer search.
fn rounds() -> usize {
    std::env::var("MUTATIONS").map_or(200, |rounds| rounds.parse().unwrap())
}

fn workbook() -> Vec<u8> {
    let mut file = Vec::new();
    let row = |rows: &mut dyn std::io::Write| {
        Format::Xlsx.write(&result(&Segment::raw("hüt", 1), "heute"), rows).unwrap();
        Ok(())
    };
    Format::Xlsx.enclose("file", &mut file, row).unwrap();
    file
}

#[test]
fn damaged_text_files_are_read_or_refused() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for (format, sample) in SAMPLES {
        assert!(survives(format, sample.as_bytes()), "{format}");
        let files = (0..rounds()).map(|_| mutate(sample, &mut random));
        assert!(files.filter(|file| survives(format, file.as_bytes())).count() > 0, "{format}");
    }
}

#[test]
fn damaged_workbooks_are_read_or_refused() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    // Its new cells have references, which the first workbook lacks.
    let (whole, _) = rewrite(Format::Xlsx, &workbook(), Purpose::Normalize).unwrap();
    let mut archive = Archive::open(Input::new("file", &whole[..])).unwrap();
    let entries = archive.entries();
    let texts: Vec<String> =
        entries.iter().map(|entry| archive.entry(entry).unwrap().text(None).unwrap()).collect();
    let mut read = 0;
    for _ in 0..rounds() / 2 {
        let (mut texts, mut file) = (texts.clone(), Vec::new());
        let at = random.random_range(0..2 * texts.len()).min(texts.len() - 1);
        texts[at] = mutate(&texts[at], &mut random);
        let mut parts = entries.iter().zip(&texts);
        pack(&mut file, |zip| parts.try_for_each(|(entry, text)| add(zip, entry, text.as_bytes())))
            .unwrap();
        read += usize::from(survives(Format::Xlsx, &file));
        let mut file = whole.clone();
        file[random.random_range(0..whole.len())] = random.random();
        survives(Format::Xlsx, &file);
    }
    assert!(read > 0);
}

#[test]
fn any_form_is_read_back_as_it_was_written() {
    let files = [
        (Format::Csv, "text\nhüt\n".into()),
        (Format::Xlsx, workbook()),
        (Format::Conllu, "1\thüt\t_\t_\t_\t_\t_\t_\t_\t_\n".into()),
        (Format::Vrt, "<!-- #vrt positional-attributes: word -->\nhüt\n".into()),
        (Format::Tei, "<u><w norm=''>hüt</w></u>".into()),
        (Format::Tei, "<p>hüt</p>".into()),
    ];
    for (format, file) in files {
        let (output, _) = rewrite(format, &file, Purpose::Normalize).unwrap();
        let (_, segments) = rewrite(format, &output, Purpose::Gold).unwrap();
        assert_eq!(segments[0].pairs().collect::<Vec<_>>(), [("hüt", AWKWARD)], "{format}");
    }
}

#[test]
fn damaged_arpa_files_are_read_or_refused() {
    let mut estimator = normwerk_lm::Estimator::default();
    estimator.add(["habe", "ich", "Zeit"], 1);
    let mut file = Vec::new();
    estimator.estimate(3).write_arpa(&mut file).unwrap();
    let (file, mut random) = (String::from_utf8(file).unwrap(), ChaCha8Rng::seed_from_u64(1));
    let files = (0..rounds()).map(|_| mutate(&file, &mut random));
    let models = files.filter_map(|file| normwerk_lm::Model::read_arpa(file.as_bytes()).ok());
    let scores: Vec<f32> = models.map(|model| model.sentence(["ich", "habe", "x"])).collect();
    assert!(!scores.is_empty() && !scores.iter().any(|score| score.is_nan()));
}
