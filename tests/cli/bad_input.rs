//! Bad input gets one clear message and exit 1, and harms no file.

use crate::support::{Folder, TINY_NET, assert_has, corpus};
use normwerk::{Config, Corpus, Error, Normalizer, Options, Trainer};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

/// In a model file: the format version, the checksum, and the first part.
const VERSION: usize = 8;
const CHECKSUM: usize = 12;
const PARTS: usize = 24;

fn changed(model: &[u8], at: usize, byte: u8) -> Vec<u8> {
    [&model[..at], &[byte], &model[at + 1..]].concat()
}

fn with_checksum(mut model: Vec<u8>) -> Vec<u8> {
    let checksum = crc32fast::hash(&model[PARTS..]);
    model[CHECKSUM..CHECKSUM + 4].copy_from_slice(&checksum.to_le_bytes());
    model
}

#[test]
fn a_truncated_damaged_or_newer_model_is_named_as_such() {
    let folder = Folder::with_model();
    let model = folder.bytes("m.model");
    let (middle, part_version) = (model.len() / 2, PARTS + 1 + usize::from(model[PARTS]));
    for (bytes, message) in [
        (Vec::new(), "cut short"),
        (model[..CHECKSUM].to_vec(), "cut short"),
        (model[..model.len() - 1].to_vec(), "cut short"),
        (changed(&model, middle, !model[middle]), "damaged"),
        ([&model[..], b"\n"].concat(), "damaged"),
        (changed(&model, VERSION, 99), "newer release"),
        (with_checksum(changed(&model, part_version, 99)), "newer release"),
        (corpus().into_bytes(), "not a normwerk model"),
    ] {
        folder.write("bad.model", bytes);
        for command in ["normalize -m bad.model", "inspect bad.model"] {
            let error = folder.fail(command, "");
            assert!(
                error.starts_with("error: bad.model: ") && error.lines().count() == 1,
                "{error}"
            );
            assert_has(&error, message);
        }
    }
    assert_has(&folder.fail("normalize -m none.model", ""), "none.model: ");
}

#[test]
fn a_changed_model_with_a_right_checksum_is_refused_or_works() {
    let config = Config::from_toml(&format!("{TINY_NET}epochs = 1")).unwrap();
    let corpus =
        Corpus::from_pairs([[("mer", "wir"), ("huus", "Haus")], [("mer", "mir"), ("a b", "ab")]]);
    let model = Trainer::new(config).train(&[corpus.unwrap()]).unwrap().to_bytes();
    let (mut random, mut start, mut refused) = (ChaCha8Rng::seed_from_u64(1), PARTS, 0);
    while start < model.len() {
        let content = start + 1 + usize::from(model[start]) + 12;
        let end =
            content + u64::from_le_bytes(*model[content - 8..].first_chunk().unwrap()) as usize;
        for _ in 0..60 {
            // Lengths and shapes are mostly near a part's start.
            let reach = [40, 400, usize::MAX][random.random_range(0..3)].min(end - start);
            let at = start + random.random_range(0..reach);
            let byte =
                [0, 1, 0x7f, 0xff, model[at] ^ 1, random.random()][random.random_range(0..6)];
            match Normalizer::from_bytes(&with_checksum(changed(&model, at, byte))) {
                Err(error) => refused += usize::from(matches!(error, Error::Model { .. })),
                Ok(read) => {
                    for system in read.systems() {
                        let mut options = Options::default();
                        options.system = system;
                        let results = read.normalize(&["Mer a b muus"], &options).unwrap();
                        assert_eq!(results[0].units[0].start, 0);
                    }
                }
            }
        }
        start = end;
    }
    assert!(refused > 100, "{refused}");
}

#[test]
fn a_wrong_configuration_names_its_line() {
    let folder = Folder::with_model();
    for (text, place, message) in [
        ("# mine\n\n[csmt]\nbeem = 3\n", "line 4", "`beem`"),
        ("\u{feff}preset = 'fast'\r\n[nueral]\r\nsize = 3\r\n", "line 2", "`nueral`"),
        ("[neural.shape]\n\ncell = 'rnn'", "line 3", "`lstm`"),
        ("\n[csmt]\nbeam = 'wide'", "line 3", "invalid type"),
        ("\n\nneural = 3", "line 3", "invalid type"),
        ("[full]\nfolds = 1", "line 2", "`full.folds` is 1, but must be between 2 and 50"),
        ("\nneural.schedule.dropout = nan", "line 2", "`neural.schedule.dropout`"),
        ("\npreset = 'quick'", "line 2", "fast"),
        ("\n[[lm]]\nsource = 'targets'\nsystems = ['csmt']", "line 2", "needs `level` and `order`"),
        ("\n[[lm]]\nsource = 'arpa'", "line 2", "`systems`"),
        ("[csmt\n", "line 1", "]"),
    ] {
        folder.write("c.toml", text);
        let error = folder.fail("train train.tsv --config c.toml -o new.model", "");
        assert_has(&error, &format!("c.toml, {place}: "));
        assert_has(&error, message);
    }
    assert_has(&folder.fail("train train.tsv --config fsat -o new.model", ""), "the presets are");
}

#[test]
fn a_bad_corpus_is_named_with_its_line_and_the_old_model_stays() {
    let folder = Folder::with_model();
    let model = folder.bytes("m.model");
    for (content, message) in [
        (&b""[..], "bad.tsv: the corpus is empty"),
        (b"\xef\xbb\xbf\r\n \n\t\n", "bad.tsv: the corpus is empty"),
        (b"a\ta\n\nb b\n", "bad.tsv, line 3: no tab"),
        (b"a\ta\nb\tb\tc\n", "bad.tsv, line 2: 3 columns"),
        (b"a\ta\n\tb\n", "bad.tsv, line 2: the source column is empty"),
        (b"a\ta\nb\tb\nh\xfct\theute\n", "bad.tsv, line 3: not valid UTF-8"),
    ] {
        folder.write("bad.tsv", content);
        for command in [
            "train bad.tsv -o m.model",
            "train train.tsv --dev bad.tsv -o m.model",
            "evaluate bad.tsv -m m.model",
            "split bad.tsv -o parts",
            "inspect bad.tsv",
        ] {
            assert_has(&folder.fail(command, ""), message);
        }
    }
    assert!(folder.bytes("m.model") == model);
    assert_eq!(folder.names(), ["bad.tsv", "m.model", "train.tsv"]);
}

#[test]
fn a_late_error_leaves_an_existing_output_untouched() {
    let folder = Folder::with_model();
    let good = format!("hüt{}\n", " ".repeat(1000)).repeat(400);
    folder.write("in.txt", [good.as_bytes(), b"h\xfct\n"].concat());
    folder.write("out.txt", "old");
    let error = folder.fail("normalize in.txt -m m.model -o out.txt", "");
    assert_has(&error, "in.txt, line 401: not valid UTF-8");
    assert_eq!(folder.read("out.txt"), "old");
    assert_eq!(folder.names(), ["in.txt", "m.model", "out.txt", "train.tsv"]);
}

#[test]
fn an_output_that_cant_or_mustnt_be_written_is_refused_before_training() {
    let folder = Folder::with_model();
    let mut permissions = folder.path("m.model").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("m.model"), permissions).unwrap();
    for output in ["./train.tsv", "none/m.model", ".", "m.model"] {
        let error = folder.fail(&format!("train train.tsv -o {output}"), "");
        assert!(error.starts_with(&format!("error: {output}: ")), "{error}");
    }
    assert_eq!(folder.read("train.tsv"), corpus());
}

#[cfg(unix)]
#[test]
fn an_output_keeps_its_permissions_and_a_link_to_it() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with_model();
    folder.write("private.txt", "old");
    std::fs::set_permissions(folder.path("private.txt"), PermissionsExt::from_mode(0o600)).unwrap();
    symlink("private.txt", folder.path("link.txt")).unwrap();
    folder.normalize("-o link.txt --force", "hüt\n");
    assert_eq!(folder.read("private.txt"), "heute\n");
    assert_eq!(folder.path("private.txt").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = Folder::with_model();
    folder.write("in.txt", format!("hüt{}\n", " ".repeat(1000)).repeat(1000));
    let mut child = Command::new(env!("CARGO_BIN_EXE_normwerk"))
        .args(["normalize", "in.txt", "-m", "m.model"])
        .current_dir(folder.path(""))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let end = child.wait_with_output().unwrap();
    assert_eq!((first.trim(), end.status.code(), end.stderr), ("heute", Some(0), Vec::new()));
}

#[test]
fn bad_usage_exits_with_2() {
    for arguments in
        ["", "train", "normalize --system best", "normalize --nbest 0", "normalize --threads 0"]
    {
        Folder::new().command(arguments).assert().code(2);
    }
}

#[cfg(not(feature = "cuda"))]
#[test]
fn asking_for_a_missing_gpu_says_so() {
    let folder = Folder::with_model();
    for command in ["normalize -m m.model", "train train.tsv -o new.model"] {
        assert_has(&folder.fail(&format!("{command} --device cuda"), ""), "no CUDA GPU");
    }
}
