//! Whatever stands outside the normalized text survives byte for byte.

use super::xlsx::{SHEET, unzip, zip};
use super::*;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const WORDS: [&str; 6] = ["hüt", "hani", "u\u{308}s", "😀", "d'stadt", "ſo"];

fn pick(random: &mut ChaCha8Rng, choices: &[&'static str]) -> &'static str {
    choices.choose(random).unwrap()
}

fn seeds() -> impl Iterator<Item = ChaCha8Rng> {
    (0..200).map(ChaCha8Rng::seed_from_u64)
}

#[test]
fn in_csv_and_pairs() {
    for (seed, mut random) in seeds().enumerate() {
        let random = &mut random;
        let is_csv = seed % 2 == 0;
        let gap = if is_csv { pick(random, &[",", ";", "\t", "|"]) } else { "\t" };
        let mark = if is_csv { pick(random, &["", "\u{feff}"]) } else { "" };
        let title = pick(random, &["", "Chats 2018\n", "Chats\r\n\r\n"]);
        let mut input = format!("{mark}{title}id{gap} Text{gap}note");
        let mut expected = format!("{input}{gap}normalized");
        for number in 0..random.random_range(1..20) {
            let ending = pick(random, &["\n", "\r\n", "\r", "\n\n"]);
            let notes =
                ["", " a ", "007", "=1+1", "\"a\"\"b\"", "\"a;b,c\"", "\"a\r\nb\"", "5\" x"];
            let (word, note) = (pick(random, &WORDS), pick(random, &notes));
            let row = format!("{ending}{number}{gap}{word}{gap}{note}");
            input += &row;
            expected += &format!("{row}{gap}{}", word.to_uppercase());
        }
        let end = pick(random, &["", "\n", "\r\n\r\n"]);
        assert_eq!(text(if is_csv { "csv" } else { "pairs" }, input + end), expected + end);
    }
}

#[test]
fn in_workbooks() {
    let mut entries = unzip(&file("merged.xlsx"));
    let at = entries.iter().position(|entry| entry.0 == SHEET).unwrap();
    for mut random in seeds().take(60) {
        let random = &mut random;
        let p = pick(random, &["", "x:"]);
        let start = pick(random, &["", "<?xml version='1.0'?>\r\n", "\u{feff}"]);
        let mut input = format!("{start}<{p}worksheet xmlns:x='x'><{p}sheetData>");
        let mut expected = input.clone();
        for number in 1..random.random_range(3..20) {
            let word = if number == 1 { "text" } else { pick(random, &WORDS) };
            let form = if number == 1 { "normalized".into() } else { word.to_uppercase() };
            let gap = pick(random, &["", "\r\n  ", "<!-- <c/> -->"]);
            let others =
                ["<c><v>1.50</v></c>", "<c t='b' ><f>1&lt;2</f><v>1</v></c >", "<c s='1'/>"];
            let other = if number == 1 { "<c t='str'><v>n</v></c>" } else { pick(random, &others) };
            let source =
                format!("<c t='inlineStr'><is><r><t>{word}</t></r><rPh><t>x</t></rPh></is></c>");
            let row = format!("{gap}<{p}row ht = '9>'>{source}{gap}{other}");
            let rest = format!("{gap}{}</{p}row>", pick(random, &["", "<c r='F1' s='2'/>"]));
            let cell = format!(
                "<{p}c r=\"C{number}\" t=\"inlineStr\"><{p}is><{p}t xml:space=\"preserve\">{form}</{p}t></{p}is></{p}c>"
            );
            input += &format!("{row}{rest}");
            expected += &format!("{row}{cell}{rest}");
        }
        let end = format!(
            "<{p}row/></{p}sheetData><extLst><a><![CDATA[<]]></a></extLst></{p}worksheet>\n"
        );
        entries[at].1 = input + &end;
        let output = unzip(&normalize("xlsx", zip(&entries)).unwrap());
        entries[at].1 = expected + &end;
        assert_eq!(output, entries);
    }
}
