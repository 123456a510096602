//! From a folder of chats to a corpus.

use super::{NORMALIZE, PAIRS, folder, holds_gold, normalize, refuses};
use crate::support::{Folder, assert_has};

/// Two exports of one name, with a picture and a hidden file.
fn chats() -> Folder {
    let folder = folder();
    for (name, text) in [
        ("a/_chat.txt", "29.01.25, 18:03 - Anna Meier: hüt hani ziit\n"),
        ("b/_chat.txt", "[30.01.25, 09:00:01] Reto: gib\n"),
        ("b/IMG-1.jpg", "\0"),
        (".DS_Store", "\0"),
    ] {
        std::fs::create_dir_all(folder.path(&format!("chats/{name}")).parent().unwrap()).unwrap();
        folder.write(&format!("chats/{name}"), text);
    }
    folder
}

#[test]
fn a_folder_becomes_one_corpus_that_reads_back() {
    let folder = chats();
    for name in
        ["all.vrt", "all.xml", "all.conllu", "all.csv --token-sheet", "all.xlsx --token-sheet"]
    {
        folder.run(&format!("{NORMALIZE} chats -o {name}"), "");
        let (file, _) = name.split_once(' ').unwrap_or((name, ""));
        let report =
            folder.json(&format!("evaluate {file} -m m.model --system baseline --json"), "");
        assert_eq!([&report["units"], &report["segments"]], [4, 2], "{name}");
        assert_eq!(report["systems"][0]["accuracy"], 1.0, "{name}");
    }
    assert_has(
        &folder.read("all.vrt"),
        "<text id=\"t2\" file=\"b/_chat.txt\">\n<s sender=\"Reto\" time=\"30.01.25, 09:00:01\">\ngib\tgib\n</s>\n</text>\n",
    );
    folder.write("chats/c.txt", "gib\n");
    folder.run(&format!("{NORMALIZE} chats -o more.vrt"), "");
    holds_gold(&folder, "more.vrt", &format!("{PAIRS}gib\tgib"));
    for file in ["all.vrt", "all.conllu"] {
        assert_eq!(
            folder.run(&format!("{NORMALIZE} {file} --only sender=reto --to text"), ""),
            "gib\n"
        );
    }
}

#[test]
fn a_corrected_sheet_becomes_a_corpus_with_its_corrections() {
    let folder = chats();
    folder.run(&format!("{NORMALIZE} chats -o t.csv --token-sheet --metadata"), "");
    folder.write("t.csv", folder.read("t.csv").replace("ziit,Zeit", "ziit,Annas Zeit"));
    let run = |flags: &str| folder.run(&format!("{NORMALIZE} t.csv {flags}"), "");
    assert_has(&run("--to vrt"), "<s sender=\"Anna Meier\" time=\"29.01.25, 18:03\">");
    assert_has(&run("--to vrt --pseudonymize"), "ziit\tPERSON_1s Zeit\n");
    assert_has(&run("--to vrt --overwrite"), "ziit\tZeit\n");
    assert!(!run("--to csv --token-sheet --metadata").contains("input before"));
    assert_eq!(folder.run(&format!("{NORMALIZE} chats --only sender=Reto --to text"), ""), "gib\n");
}

#[test]
fn metadata_is_written_to_tables_only_on_request() {
    let folder = chats();
    let run = |flags: &str| folder.run(&format!("{NORMALIZE} chats/a {flags}"), "");
    assert_eq!(run("--to csv"), "\u{feff}text,normalized\nhüt hani ziit,heute habe ich Zeit\n");
    assert!(!run("--to jsonl").contains("Anna"));
    assert_eq!(
        folder.json(&format!("{NORMALIZE} chats/a --to jsonl --metadata"), "")["sender"],
        "Anna Meier"
    );
    folder.write("t.csv", "id,source,norm\n=1,hüt,x\n");
    assert_eq!(
        run("t.csv --to csv --metadata"),
        "\u{feff}text,normalized,file,sender,time,id,input norm\n\
         hüt hani ziit,heute habe ich Zeit,_chat.txt,Anna Meier,\"29.01.25, 18:03\",,\n\
         hüt,heute,t.csv,,,'=1,x\n"
    );
}

#[test]
fn the_tree_is_kept_and_a_bad_file_stops_no_other() {
    let folder = chats();
    folder.write("chats/a/bad.xml", "<TEI><p>hüt");
    folder.write("chats/a/worse.json", "{\n}");
    for output in ["chats/out/", "all.vrt"] {
        let error = folder.fail(&format!("{NORMALIZE} chats -o {output}"), "");
        ["2 files failed", "bad.xml", "worse.json"].iter().for_each(|it| assert_has(&error, it));
    }
    assert_has(&folder.read("all.vrt"), "Reto");
    assert_has(&folder.read("chats/out/a/_chat.txt"), "Meier: heute habe ich Zeit");

    ["chats/a/bad.xml", "chats/a/worse.json", "chats/out/b/_chat.txt"]
        .iter()
        .for_each(|name| std::fs::remove_file(folder.path(name)).unwrap());
    folder.write("chats/out/a/_chat.txt", "corrected");
    folder.run(&format!("{NORMALIZE} chats -o chats/out/ --skip-existing"), "");
    assert_eq!(folder.read("chats/out/a/_chat.txt"), "corrected");
    assert_has(&folder.read("chats/out/b/_chat.txt"), "Reto: gib");
    assert!(!folder.path("chats/out/out").exists());

    folder.run(&format!("{NORMALIZE} chats/a/_chat.txt chats/b/_chat.txt -o two/"), "");
    assert_has(&folder.read("two/b/_chat.txt"), "Reto: gib");
}

#[test]
fn an_input_that_failed_is_not_replaced() {
    let folder = folder();
    folder.write("a.txt", "hüt\n");
    folder.write("a.vrt", "%PDF-1.7\n\0");
    let error = folder.fail(&format!("{NORMALIZE} a.txt a.vrt --to vrt -o . --force"), "");
    assert_has(&error, "is an input too");
    assert_eq!(folder.read("a.vrt"), "%PDF-1.7\n\0");
}

#[test]
fn pseudonyms_hold_across_files_and_runs() {
    let folder = chats();
    folder.write(
        "chats/a/Chat mit Reto.txt",
        "29.01.25, 18:04 - Anna Meier: gib reto 079 000 11 22\n",
    );
    let flags = "--pseudonymize --key-file key.tsv";
    for to in ["vrt", "tei", "conllu", "csv --metadata", "jsonl --metadata", "csv --token-sheet"] {
        let output = folder.run(&format!("{NORMALIZE} chats {flags} --to {to}"), "");
        assert!(
            ["anna", "meier", "reto", "079"].iter().all(|it| !output.to_lowercase().contains(it))
        );
        assert_has(&output, "PERSON_2");
    }
    assert_eq!(folder.read("key.tsv"), "name\tpseudonym\nAnna Meier\tPERSON_1\nReto\tPERSON_2\n");
    folder.write("new.txt", "01.02.25, 10:00 - Urs: hüt Reto, Anna, Urs\n");
    let output = folder.run(&format!("{NORMALIZE} new.txt {flags} --to text"), "");
    assert_eq!(output, "heute PERSON_2, PERSON_1, PERSON_3\n");
    for (arguments, cause) in [
        ("new.txt --pseudonymize", "--to"),
        ("new.txt --pseudonymize --skip-existing -o x.vrt", "key file"),
        ("--pseudonymize --to text", "read twice"),
        ("new.txt --pseudonymize --key-file new.txt --to text", "a key file has"),
        ("new.txt --pseudonymize --key-file k.csv -o k.csv --force", "is an input too"),
    ] {
        assert_has(&folder.fail(&format!("{NORMALIZE} {arguments}"), "hüt\n"), cause);
    }
}

#[test]
fn segments_are_chosen_by_metadata_in_any_format() {
    let chat = "29.01.25, 18:03 - Anna: hüt\n29.01.25, 18:04 - Reto: hüt\n";
    assert_eq!(normalize("--only sender=Reto", chat), chat.replace("Reto: hüt", "Reto: heute"));
    refuses("--only speaker=Reto", chat, "its metadata: sender, time");
    let tei = "<TEI><text><u who='#a'>hüt</u><sp who='#b'><p>hani</p></sp></text></TEI>";
    assert_eq!(normalize("--only speaker=b --to text", tei), "habe ich\n");
    let lines = "{\"text\": \"hüt\", \"age\": 30}\n{\"text\": \"hani\", \"age\": 40}\n";
    assert_eq!(normalize("--only age=40 --to text", lines), "habe ich\n");
}

#[test]
fn segments_that_are_not_chosen_keep_their_forms() {
    let elan = |who: &str, form: &str| {
        format!(
            "<TIER TIER_ID='{who}' PARTICIPANT='{who}' LINGUISTIC_TYPE_REF='t'><ANNOTATION>\
             <ALIGNABLE_ANNOTATION ANNOTATION_ID='{who}1'><ANNOTATION_VALUE>hüt</ANNOTATION_VALUE>\
             </ALIGNABLE_ANNOTATION></ANNOTATION></TIER>\
             <TIER TIER_ID='norm@{who}' PARENT_REF='{who}' LINGUISTIC_TYPE_REF='norm'><ANNOTATION>\
             <REF_ANNOTATION ANNOTATION_ID='{who}2' ANNOTATION_REF='{who}1'>\
             <ANNOTATION_VALUE>{form}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>"
        )
    };
    let exmaralda = |who: &str, form: &str| {
        format!(
            "<tier id='{who}' speaker='{who}' category='v' type='t'>\
             <event start='T0' end='T1'>hüt</event></tier>\
             <tier id='{who}n' speaker='{who}' category='norm' type='a'>\
             <event start='T0' end='T1'>{form}</event></tier>"
        )
    };
    let check = |format: &str, around: &str, segment: &dyn Fn(&str, &str) -> String| {
        let file = around.replace('%', &(segment("a", "OLD") + &segment("b", "MINE")));
        let output = normalize(&format!("--from {format} --only speaker=a --overwrite"), &file);
        let counts = ["heute", "OLD", "MINE"].map(|form| output.matches(form).count().min(1));
        assert_eq!(counts, [1, 0, 1], "{output}");
    };
    let tei = "<TEI><text>%</text></TEI>";
    check("tei", tei, &|who, form| format!("<u who='{who}'><w norm='{form}'>hüt</w></u>"));
    check("tei", tei, &|who, form| {
        format!("<u who='{who}'>ziit <choice><orig>hüt</orig><reg>{form}</reg></choice></u>")
    });
    check("jsonl", "%", &|who, form| {
        format!("{{\"text\": \"hüt\", \"speaker\": \"{who}\", \"normalized\": \"{form}\"}}\n")
    });
    check("vrt", "<!-- #vrt positional-attributes: word norm -->\n%", &|who, form| {
        format!("<s speaker=\"{who}\">\nhüt\t{form}\n</s>\n")
    });
    check("conllu --key Norm", "%", &|who, form| {
        format!("# speaker = {who}\n1\thüt\t_\t_\t_\t_\t_\t_\t_\tNorm={form}\n\n")
    });
    let types = "<ANNOTATION_DOCUMENT>%<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID='t'/><LINGUISTIC_TYPE \
                 LINGUISTIC_TYPE_ID='norm' CONSTRAINTS='Symbolic_Association'/></ANNOTATION_DOCUMENT>";
    check("elan --tier a --tier b", types, &elan);
    let timeline = "<basic-transcription><basic-body><common-timeline><tli id='T0'/><tli id='T1'/>\
                    </common-timeline>%</basic-body></basic-transcription>";
    check("exmaralda --tier a --tier b", timeline, &exmaralda);
}

#[test]
fn models_are_scored_by_group_and_the_table_is_written() {
    let folder = folder();
    folder
        .write("g.tsv", "source\ttarget\tPOS\nhüt\theute\tADV\nziit\tZeit\tN_&\nwii\tRebe\tN_&\n");
    folder.write("n.model", folder.bytes("m.model"));
    let command = "evaluate g.tsv -m m.model -m n.model --system baseline --by pos";
    let groups = &folder.json(&format!("{command} --json"), "")["by"]["groups"];
    assert_eq!(
        (&groups[0]["value"], &groups[0]["scores"][1]["accuracy"]),
        (&"N_&".into(), &0.5.into())
    );
    assert_eq!(groups[2]["p_values"][0], 1.0);
    for (name, row) in [
        ("t.csv", "N_&,2,50.00,"),
        ("t.md", "| N\\_\\& | 2 | 50.00 ["),
        ("t.tex", "N\\_\\& & 2 & 50.00 ["),
    ] {
        assert_has(&folder.run(&format!("{command} --table {name}"), ""), "randomization test");
        assert_has(&folder.read(name), row);
    }
    assert_has(&folder.fail("evaluate g.tsv -m m.model --by dialect", ""), "other columns: POS");
}

#[test]
fn the_columns_of_tokens_travel_to_each_corpus_format() {
    let folder = folder();
    folder.write("t.csv", "token,lemma,POS,Kanton\nhüt,heute,ADV,Z<H\nhani,haben,,a|b\n");
    let run = |to: &str| folder.run(&format!("{NORMALIZE} t.csv --token-rows --to {to}"), "");
    let vrt = run("vrt");
    assert_has(&vrt, "attributes: word norm lemma pos kanton -->");
    assert_has(&vrt, "hüt\theute\theute\tADV\tZ&lt;H\nhani\thabe ich\thaben\t_\ta|b\n");
    assert_has(
        &run("conllu"),
        "2\thani\thaben\t_\t_\t_\t_\t_\t_\tCorrectForm=habe ich|kanton=a\\pb",
    );
    assert_has(
        &run("tei"),
        "lemma=\"heute\" pos=\"ADV\">hüt</w><fs type=\"metadata\"><f name=\"kanton\">",
    );
    let record = folder.json(&format!("{NORMALIZE} t.csv --token-rows --to jsonl --metadata"), "");
    assert_eq!([&record["units"][0]["POS"], &record["units"][1]["source"]], ["ADV", "hani"]);
    assert!(!run("jsonl").contains("ADV"));
    for (to, name) in [("vrt", "a.vrt"), ("tei", "a.xml"), ("conllu", "a.conllu")] {
        folder.write(name, run(to));
        let report =
            folder.json(&format!("evaluate {name} -m m.model --system baseline --json"), "");
        assert_eq!(
            (&report["units"], &report["systems"][0]["accuracy"]),
            (&2.into(), &1.0.into()),
            "{name}"
        );
    }
}

#[test]
fn heads_are_kept_only_while_they_point_to_the_same_tokens() {
    let row = |id, form, head| format!("{id}\t{form}\t{form}\tX\t_\t_\t{head}\tdep\t_\t_\n");
    let rows = [row(1, "Anna", 3), row(2, "Meier", 1), row(3, "gib", 0)].concat();
    let folder = folder();
    for (speaker, line) in [
        ("Anna", "3\tgib\tgib\tX\t_\t_\t0\tdep\t_\t_\n"),
        ("Anna Meier", "2\tgib\tgib\tX\t_\t_\t_\t_\t_\tid=3|head=0|deprel=dep\n"),
    ] {
        folder.write("a.conllu", format!("# speaker = {speaker}\n{rows}\n"));
        let output = folder.run(&format!("{NORMALIZE} a.conllu --to conllu --pseudonymize"), "");
        assert_has(&output, line);
        assert!(!output.contains("Anna"));
    }
}

#[test]
fn a_name_that_a_token_sheet_keeps_is_kept_in_its_evaluation() {
    let folder = folder();
    folder.write("chat.txt", "29.01.25, 18:03 - Hani: hüt Hani \u{202a}079\u{202c}\n");
    folder.run(&format!("{NORMALIZE} chat.txt -o t.csv --token-sheet"), "");
    assert_has(&folder.read("t.csv"), "\nHani,Hani,,kept,");
    let report = folder.json("evaluate t.csv -m m.model --system baseline --json", "");
    assert_eq!((&report["units"], &report["systems"][0]["accuracy"]), (&3.into(), &1.0.into()));
}

#[test]
fn corrected_rows_become_a_corpus_with_their_corrections() {
    let folder = folder();
    folder.write("t.csv", "text,normalized\nhüt hani ziit,heut habe ich Zeit\nhüt,\n");
    let run = |flags: &str| folder.run(&format!("{NORMALIZE} t.csv {flags}"), "");
    assert_has(&run("--to vrt"), "hüt\theut\nhani\thabe ich\nziit\tZeit\n</s>\n<s>\nhüt\theute\n");
    assert!(!run("--to vrt --overwrite").contains("heut\n"));
    assert_eq!(run("--to text"), "heute habe ich Zeit\nheute\n");
}

/// Two speakers, of whom the second speaks first.
fn interview(first: &str, second: &str) -> String {
    let slots = (0..4).map(|at| format!("<TIME_SLOT TIME_SLOT_ID='t{at}' TIME_VALUE='{at}000'/>"));
    let tier = |id: &str, start: usize, text: &str| {
        format!(
            "<TIER TIER_ID='{id}' LINGUISTIC_TYPE_REF='u'><ANNOTATION><ALIGNABLE_ANNOTATION \
             ANNOTATION_ID='a{start}' TIME_SLOT_REF1='t{start}' TIME_SLOT_REF2='t{}'>\
             <ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>",
            start + 1
        )
    };
    format!(
        "<ANNOTATION_DOCUMENT><HEADER/><TIME_ORDER>{}</TIME_ORDER>{}{}\
         <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID='u'/></ANNOTATION_DOCUMENT>",
        String::from_iter(slots),
        tier(first, 2, "hani ((lacht)) ziit"),
        tier(second, 0, "hüt Ueli"),
    )
}

#[test]
fn a_folder_of_transcripts_becomes_conversations_with_their_corrections() {
    let folder = chats();
    folder.write("chats/1.eaf", interview("Ueli", "Vreni"));
    folder.write("chats/1.eaf.001", interview("Ueli", "Vreni"));
    folder.write("chats/2.eaf", interview("tx@Kurt", "tx@Ruth"));
    let run = |arguments: &str| folder.run(&format!("{NORMALIZE} {arguments}"), "");
    let conversation = "heute Ueli\nhabe ich ((lacht)) Zeit\n";
    assert_eq!(
        run("chats --tier * --to text"),
        conversation.repeat(2) + "heute habe ich Zeit\ngib\n"
    );
    assert!(
        run("chats --tier tx@* --tier Vreni --to text").starts_with("heute Ueli\nheute Ueli\n")
    );
    assert_has(
        &folder.fail(&format!("{NORMALIZE} chats/1.eaf --tier * --tier x"), ""),
        "no tier `x`",
    );
    assert_has(&run("chats/2.eaf --tier * --to vrt"), "speaker=\"Ruth\"");
    let masked = run("chats/1.eaf --tier * --to vrt --pseudonymize");
    assert!(!masked.contains("Ueli") && !masked.contains("Vreni"), "{masked}");

    folder.write("done.eaf", run("chats/1.eaf --tier *").replace("Zeit", "Zeiten"));
    assert_has(
        &run("done.eaf --tier * --to vrt"),
        "hani\thabe ich\n((lacht))\t((lacht))\nziit\tZeiten\n",
    );
    assert_has(&run("done.eaf --tier * --to vrt --overwrite"), "ziit\tZeit\n");
}

#[test]
fn a_speaker_table_describes_its_speakers() {
    let exb = "<basic-transcription><head><speakertable><speaker id='S'><abbreviation>RM</abbreviation>\
        <sex value='f'/><ud-speaker-information><ud-information attribute-name='Name'>Ruth</ud-information>\
        <ud-information attribute-name='Dialekt'>ZH</ud-information></ud-speaker-information></speaker>\
        </speakertable></head><basic-body><common-timeline><tli id='a'/><tli id='b'/></common-timeline>\
        <tier id='T' speaker='S' type='t'><event start='a' end='b'>Ruthli</event></tier></basic-body>\
        </basic-transcription>";
    let folder = folder();
    folder.write("a.exb", exb);
    let output =
        folder.run(&format!("{NORMALIZE} a.exb --only dialekt=zh --to vrt --pseudonymize"), "");
    assert_has(&output, "sex=\"f\" name=\"PERSON_2\" dialekt=\"ZH\">\nPERSON_2\t");
}

#[test]
fn people_whom_telegram_mentions_get_pseudonyms_and_ids_outlast_a_sheet() {
    let folder = folder();
    let messages = r#"{"id": 7, "from": "Ueli", "text": ["gib sabine"], "forwarded_from": "Kurt"},
        {"id": 8, "from": "Ueli", "text": [{"type": "mention_name", "text": "Sabine"}]}"#;
    folder
        .write("result.json", format!(r#"{{"type": "personal_chat", "messages": [{messages}]}}"#));
    folder.run(
        &format!("{NORMALIZE} result.json -o t.csv --token-sheet --metadata --pseudonymize"),
        "",
    );
    let output = folder.run(&format!("{NORMALIZE} t.csv --to vrt"), "");
    assert_has(&output, "forwarded_from=\"[REMOVED]\" id=\"7\">\ngib\tgib\nPERSON_2\tPERSON_2\n");
    assert_has(&output, "id=\"8\">\nPERSON_2\tPERSON_2\n");
}

#[test]
fn fences_and_notes_around_a_copied_table_are_no_data() {
    let pairs = "# Exported: today\n# By: a tool\nhüt\theute\nhani\thabe ich\n";
    for (name, text) in [
        ("a.tsv", pairs),
        ("b.tsv", "```tsv\nhüt\theute\nhani\thabe ich\n```\n"),
        ("c.csv", "```csv\ntext,normalized\nhüt,heute\nhani,habe ich\n```\n"),
    ] {
        let folder = folder();
        folder.write(name, text);
        let report =
            folder.json(&format!("evaluate {name} -m m.model --system baseline --json"), "");
        assert_eq!(
            (&report["units"], &report["systems"][0]["accuracy"]),
            (&2.into(), &1.0.into()),
            "{name}"
        );
        let output = folder.run(&format!("{NORMALIZE} {name} --overwrite --to text"), "");
        assert_eq!(Vec::from_iter(output.split_whitespace()), ["heute", "habe", "ich"]);
    }
    refuses("--from jsonl", "{\"text\": null}\n", "line 1: `text` is null");
}

#[test]
fn a_folder_of_corrected_files_is_one_gold_corpus() {
    let folder = folder();
    std::fs::create_dir_all(folder.path("gold/more")).unwrap();
    folder.write("gold/a.tsv", "hüt\theute\nhani\thabe\n");
    folder.write("gold/more/b.src", "ziit\n");
    folder.write("gold/more/b.tgt", "Zeit\n");
    let evaluate = "evaluate gold -m m.model --system baseline";
    let groups = &folder.json(&format!("{evaluate} --by file --json"), "")["by"]["groups"];
    for (at, name, accuracy) in [(0, "a.tsv", 0.5), (1, "more/b.src", 1.0)] {
        assert_eq!(groups[at]["value"], name);
        assert_eq!(groups[at]["scores"][0]["accuracy"], accuracy);
    }
    assert_has(&folder.fail("train gold -o gold/a.tsv --force", ""), "is an input too");
    assert_has(&folder.fail("audit gold", ""), "takes one file");
    folder.write("gold/chat.txt", "29.01.25, 18:03 - Anna: hüt\n");
    assert_has(&folder.fail(evaluate, ""), "chat.txt");
}

#[test]
fn metadata_that_a_sheet_had_to_rename_is_found_by_its_name() {
    let folder = folder();
    folder.write("a.jsonl", "{\"text\": \"hüt\", \"Dialekt\": \"ZH\"}\n");
    folder.run(&format!("{NORMALIZE} a.jsonl -o t.csv --token-sheet --metadata"), "");
    assert_has(
        &folder.run("evaluate t.csv -m m.model --system baseline --by dialekt", ""),
        "\nZH ",
    );
}
