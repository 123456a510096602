//! `train --pretrained`, with a tiny checkpoint whose only knowledge is its vocabulary.

use crate::support::{Folder, assert_has, pairs};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use safetensors::{Dtype, tensor::TensorView};
use serde_json::{Value, json};
use std::sync::LazyLock;

const WIDTH: usize = 8;
const PLACES: usize = 32;

/// Made-up words whose `uu` is `au` or `eu`, by chance.
fn words() -> Vec<(String, String)> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut word = |start: char, end: char| {
        let vowel = if random.random() { "au" } else { "eu" };
        (format!("{start}uu{end}"), format!("{start}{vowel}{end}"))
    };
    let letters = || "bdfghklmnprstwz".chars();
    let ends = letters().flat_map(|start| letters().map(move |end| (start, end)));
    ends.map(|(start, end)| word(start, end)).collect()
}

/// Every seventh word is kept out of training.
fn part(held: bool) -> Vec<(String, String)> {
    words()
        .into_iter()
        .zip(0..)
        .filter(|word| (word.1 % 7 == 0) == held)
        .map(|word| word.0)
        .collect()
}

fn write_checkpoint(folder: &Folder, name: &str, seed: u64) {
    let marks = ["[UNK]", "[CLS]", "[SEP]", "[MASK]"].map(String::from);
    let letters = ('a'..='z').flat_map(|letter| [letter.into(), format!("##{letter}")]);
    let pieces = marks.into_iter().chain(letters).chain(words().into_iter().map(|word| word.1));
    let vocabulary: serde_json::Map<_, _> =
        pieces.zip(0..).map(|(piece, id)| (piece, json!(id))).collect();
    let config = json!({
        "model_type": "distilbert", "dim": WIDTH, "hidden_dim": WIDTH, "n_heads": 2, "n_layers": 1,
        "activation": "gelu", "max_position_embeddings": PLACES, "vocab_size": vocabulary.len(),
    });
    let mut shapes = vec![
        ("distilbert.embeddings.word_embeddings.weight".into(), vec![vocabulary.len(), WIDTH]),
        ("distilbert.embeddings.position_embeddings.weight".into(), vec![PLACES, WIDTH]),
        ("vocab_projector.bias".into(), vec![vocabulary.len()]),
    ];
    let layer = |part| format!("distilbert.transformer.layer.0.{part}");
    let linear =
        "attention.q_lin attention.k_lin attention.v_lin attention.out_lin ffn.lin1 ffn.lin2";
    let linear = linear.split(' ').map(layer).chain(["vocab_transform".into()]);
    let norms = ["distilbert.embeddings.LayerNorm", "vocab_layer_norm"].map(String::from);
    let norms = norms.into_iter().chain(["sa_layer_norm", "output_layer_norm"].map(layer));
    for (name, axes) in linear.map(|name| (name, 2)).chain(norms.map(|name| (name, 1))) {
        shapes.push((format!("{name}.weight"), vec![WIDTH; axes]));
        shapes.push((format!("{name}.bias"), vec![WIDTH]));
    }
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut draw = |count: usize| {
        Vec::from_iter((0..count).flat_map(|_| random.random_range(-1.0f32..1.0).to_le_bytes()))
    };
    let bytes = Vec::from_iter(shapes.iter().map(|tensor| draw(tensor.1.iter().product())));
    let tensors = shapes.iter().zip(&bytes).map(|((name, shape), bytes)| {
        (name, TensorView::new(Dtype::F32, shape.clone(), bytes).unwrap())
    });
    let tokenizer = json!({
        "version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {
            "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": vocabulary,
        },
    });
    std::fs::create_dir_all(folder.path(name)).unwrap();
    folder.write(&format!("{name}/config.json"), config.to_string());
    folder.write(&format!("{name}/tokenizer.json"), tokenizer.to_string());
    folder.write(
        &format!("{name}/model.safetensors"),
        safetensors::serialize(tensors, None).unwrap(),
    );
}

fn prepared() -> Folder {
    let folder = Folder::new();
    folder.write("train.tsv", pairs(&part(false)));
    folder.write("tiny.toml", "preset = 'fast'\n[tuning]\nrounds = 1\n[full]\nfolds = 4");
    write_checkpoint(&folder, "bert", 1);
    folder
}

/// A model whose checkpoint's folder no longer exists.
static MOVED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = prepared();
    folder.train("--config tiny.toml --pretrained bert");
    folder.bytes("m.model")
});

#[test]
fn it_knows_words_that_the_corpus_lacks() {
    let folder = prepared();
    let (sources, targets): (Vec<_>, Vec<_>) = part(true).into_iter().unzip();
    let right = |flags: &str| {
        folder.train(flags);
        let forms = folder.normalize("", &sources.join("\n"));
        forms.lines().zip(&targets).filter(|(form, target)| form == target).count()
    };
    let [without, with] = ["--config tiny.toml", "--config tiny.toml --pretrained bert"].map(right);
    assert!(without < targets.len() * 2 / 3 && with > targets.len() * 5 / 6, "{without} {with}");
    assert_has(&folder.run("explain -m m.model buub", ""), "pretrained");

    // A line far longer than the checkpoint's sentences, with text that it takes for its own marks.
    let long = format!("{} [MASK] https://example.org/{}", sources.join(" "), "x".repeat(300));
    let result = folder.normalize("", &format!("{long}\n\n{long}"));
    assert_eq!(result.split_whitespace().count(), 2 * (sources.len() + 2));
    assert_has(&result, &long[long.find("[MASK]").unwrap()..]);

    // A segment's result does not depend on those beside it.
    let scored = |text: &str| folder.normalize("--to jsonl --nbest 3", text);
    assert_eq!(scored(&sources.join("\n")).lines().nth(5).unwrap(), scored(&sources[5]));
}

#[test]
fn a_model_takes_its_own_checkpoint_from_anywhere_and_no_other() {
    let folder = prepared();
    folder.write("m.model", &*MOVED);
    write_checkpoint(&folder, "other", 2);
    assert_has(
        &folder.fail("normalize -m m.model", "buub"),
        "set NORMWERK_PRETRAINED to their folder",
    );
    let with = |name: &str| {
        let mut command = folder.command("normalize -m m.model");
        command.env("NORMWERK_PRETRAINED", name).write_stdin("buub\n").output().unwrap()
    };
    assert_eq!(with("bert").stdout, format!("{}\n", words()[0].1).into_bytes());
    let refused = with("other");
    assert_eq!(refused.status.code(), Some(1));
    assert_has(&String::from_utf8_lossy(&refused.stderr), "trained with another checkpoint");
}

#[test]
fn a_damaged_or_unsuitable_checkpoint_is_named_before_any_training() {
    let folder = prepared();
    let (weights, config) =
        (folder.bytes("bert/model.safetensors"), folder.read("bert/config.json"));
    let changed = |key: &str, value: Value| {
        let mut config: Value = serde_json::from_str(&config).unwrap();
        config[key] = value;
        config.to_string().into_bytes()
    };
    let renamed = |from: &str, to: &str| {
        let at = weights.windows(from.len()).position(|part| part == from.as_bytes()).unwrap();
        [&weights[..at], to.as_bytes(), &weights[at + from.len()..]].concat()
    };
    let not_numbers = [&weights[..weights.len() - 4], &f32::NAN.to_le_bytes()].concat();
    for (file, content, cause) in [
        ("model.safetensors", weights[..weights.len() / 2].to_vec(), "cut short"),
        ("model.safetensors", not_numbers, "is damaged"),
        ("model.safetensors", renamed("projector", "projectoX"), "predicts masked words"),
        ("config.json", changed("model_type", json!("gpt2")), "only bert and distilbert"),
        ("config.json", changed("n_layers", json!(2)), "lacks the tensor"),
        ("config.json", changed("dim", json!(1u64 << 40)), "another shape"),
        ("config.json", changed("n_heads", json!(0)), "don't fit together"),
        ("config.json", b"<html>".into(), "config.json"),
        ("tokenizer.json", b"{}".into(), "tokenizer.json"),
    ] {
        write_checkpoint(&folder, "bad", 1);
        folder.write(&format!("bad/{file}"), content);
        let said = folder.fail("train train.tsv --pretrained bad -o m.model", "");
        assert_has(&said, cause);
        assert!(!said.contains("counting"), "{said}");
    }
    std::fs::remove_file(folder.path("bad/tokenizer.json")).unwrap();
    assert_has(
        &folder.fail("train train.tsv --pretrained bad -o m.model", ""),
        "lacks tokenizer.json",
    );
}

#[cfg(feature = "hub")]
#[test]
fn offline_it_takes_a_name_from_the_cache_or_says_what_to_download() {
    let folder = prepared();
    let offline = |arguments: &str| {
        let mut command = folder.command(arguments);
        command.env("HF_HUB_OFFLINE", "1").env("HF_HUB_CACHE", folder.path("cache"));
        let output = command.env_remove("NORMWERK_PRETRAINED").write_stdin("").output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    let (code, said) = offline("normalize -m gsw-large");
    assert_eq!(code, Some(1));
    assert_has(
        &said,
        "model.safetensors from https://huggingface.co/distilbert/distilbert-base-german-cased",
    );
    assert_eq!(offline("normalize -m gsw").0, Some(0));

    let (cached, commit) = ("cache/models--own--tiny", "a".repeat(40));
    write_checkpoint(&folder, &format!("{cached}/snapshots/{commit}"), 1);
    std::fs::create_dir(folder.path(&format!("{cached}/refs"))).unwrap();
    folder.write(&format!("{cached}/refs/main"), commit);
    assert_eq!(
        offline("train train.tsv --config tiny.toml --pretrained own/tiny -o m.model").0,
        Some(0)
    );
    assert_eq!(offline("normalize -m m.model").0, Some(0));
}

/// A hub with one model, which sends its large file from another address as the real one does. The
/// first download of that breaks off. Returns the hub's address.
#[cfg(feature = "hub")]
fn hub(checkpoint: std::path::PathBuf) -> String {
    use std::io::{BufRead, BufReader, Write};
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, commit) = (listener.local_addr().unwrap(), "b".repeat(40));
    let (files, mut broken) = (format!("/own/tiny/resolve/{commit}/"), true);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let path = head[0].split(' ').nth(1).unwrap();
            let read = |name| std::fs::read(checkpoint.join(name)).unwrap();
            let (status, body) = match (path, path.strip_prefix(&files)) {
                _ if !head.iter().any(|line| line.ends_with(": Bearer secret")) => {
                    ("401 No", vec![])
                }
                ("/api/models/own/tiny/revision/main", _) => {
                    ("200 OK", json!({"sha": commit}).to_string().into())
                }
                ("/large", _) => ("200 OK", read("model.safetensors")),
                (_, Some("model.safetensors")) => ("302 Found\r\nLocation: /large", vec![]),
                (_, Some(name)) => ("200 OK", read(name)),
                _ => ("404 Not Found", vec![]),
            };
            let length = body.len() + usize::from(path == "/large" && std::mem::take(&mut broken));
            write!(
                stream,
                "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n"
            )
            .unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    format!("http://{address}")
}

#[cfg(feature = "hub")]
#[test]
fn a_download_enters_the_cache_only_when_it_is_whole() {
    let folder = prepared();
    write_checkpoint(&folder, "served", 1);
    let address = hub(folder.path("served"));
    let train = |name: &str, offline: &str| {
        let mut command = folder.command(&format!(
            "train train.tsv --config tiny.toml --pretrained {name} -o m.model --force"
        ));
        command.env("HF_ENDPOINT", &address).env("HF_TOKEN", "secret").env("NO_PROXY", "127.0.0.1");
        command.env("HF_HUB_OFFLINE", offline).env("HF_HUB_CACHE", folder.path("cache"));
        String::from_utf8(command.output().unwrap().stderr).unwrap()
    };
    assert_has(&train("own/other", "0"), "the hub has no config.json");
    assert_has(&train("own/tiny", "0"), "the download failed");
    assert_has(&train("own/tiny", "1"), "it is not in the cache");
    assert_has(&train("own/tiny", "0"), "wrote m.model");
    assert_has(&train("own/tiny", "1"), "wrote m.model");
    // Whoever shares the cache can read it.
    let rights = |name: &str| std::fs::metadata(folder.path(name)).unwrap().permissions();
    assert_eq!(rights("cache/models--own--tiny/refs/main"), rights("train.tsv"));
}
