"""The GRU encoder-decoder beside the same network in PyTorch."""

import json
import shutil
from collections.abc import Iterator

import tomllib

from .bench import ROOT, Bench, call
from .table import Cost, Row, race

EPOCHS = 2
MOST_WORDS = 8000
LONGEST_WORD = 24
# The search's own: how far behind the best a hypothesis may be, and the words in a batch.
MARGIN = 8.0
BATCH = 64
LEAST_AGREEMENT = 0.97


def is_plain(word: str) -> bool:
    """Whether normwerk hands it to a network as it is."""
    return word.isalpha() and word == word.casefold() and len(word) <= LONGEST_WORD


def training(bench: Bench) -> Iterator[Row]:
    """One network of the default preset learns each distinct pair of ArchiMob once an epoch.

    Both sides have the same layers, dropout, loss, clipping and optimizer. They draw
    batches of the same size by the same rule, each with its own random numbers.

    normwerk: `train`, timed from its message that the networks' training begins to the next one.
    That includes setting up, a checkpoint and ten dev words after each epoch, and on a GPU the
    compiling of kernels. Its memory includes the lexicon and phrase table. It trains a network on
    one thread, whatever --threads says.
    PyTorch: the loop over batches alone, after a warm-up; see `torch_train`.
    """
    lines = (bench.archimob / "train.tsv").read_text("utf-8").lower().split("\n")
    rows = dict.fromkeys(tuple(line.split("\t")) for line in lines if "\t" in line)
    pairs = bench.part([row for row in rows if all(map(is_plain, " ".join(row).split(" ")))])
    pairs = [pair for pair in pairs if max(map(len, pair)) <= LONGEST_WORD]
    units = [f"{source}\t{target}\n" for source, target in pairs]
    corpus, dev = bench.write("pairs.tsv", units), bench.write("dev.tsv", units[:10])
    seen = json.loads(call(bench.normwerk, "inspect", corpus, "--json"))["distinct"]["pairs"]
    if seen != len(pairs):
        raise RuntimeError(f"normwerk reads {seen} pairs, not {len(pairs)}")

    neural = tomllib.loads((ROOT / "configs/default.toml").read_text("utf-8"))["neural"]
    neural["schedule"] |= {"epochs": EPOCHS, "patience": EPOCHS, "optimizer": "adam"}
    neural["shape"] |= {"cell": "gru"}
    settings = ["protect = false", "damping = 0.0", "neural.size = 1", "neural.budget = 0"]
    for table in ("shape", "schedule"):
        settings += [f"neural.{table}.{key} = {value!r}" for key, value in neural[table].items()]
    checkpoints = bench.scratch / "checkpoints"
    command = [bench.normwerk, "train", corpus, "--dev", dev, "-o", bench.scratch / "gru.model"]
    options = ["--config", bench.write("gru.toml", settings), "--checkpoints", checkpoints]

    def train() -> Cost:
        shutil.rmtree(checkpoints, ignore_errors=True)
        steps = ("training the networks", "tuning the networks")
        return bench.once(*command, *options, *bench.placement, between=steps)[0]

    ours = min((train() for _ in range(bench.options.repeats)), key=lambda cost: cost.seconds)
    peer, _ = bench.peer("torch_train", pairs=pairs, **neural)
    work = f"training the GRU, {EPOCHS} epochs of {len(pairs):,} words, {bench.where}"
    yield race(work, EPOCHS * len(pairs), "words", ours, "PyTorch", peer, 1.0)


def decoding(bench: Bench) -> Iterator[Row]:
    """The default model's ensemble decodes the first distinct words of ArchiMob's raw text.

    Both sides have the same weights, and the same beam, margin and length limit, so
    they extend the same hypotheses. The row fails unless they find nearly the same outputs. They
    differ after a space, where only normwerk synchronizes, and so keeps more hypotheses.

    normwerk: `normalize --system nmt` without the time for starting up. That includes reading,
    tokenizing and writing.
    PyTorch: the search alone, after a warm-up, at the faster of normwerk's batch size and eight
    times that; see `torch_decode`.
    """
    path = bench.model("networks")
    parts, configuration = bench.export(path)
    alphabet = set(json.loads((parts / "alphabet.json").read_text("utf-8")))
    distinct = dict.fromkeys((bench.archimob / "raw-text.txt").read_text("utf-8").split())
    words = [word for word in distinct if is_plain(word) and alphabet.issuperset(word)]
    words = bench.part(words[:MOST_WORDS])
    neural = configuration["neural"]

    ours, outputs = bench.decode("words.txt", words, path)
    job = {"parts": parts, "words": words, "shape": neural["shape"], "beam": neural["beam"]}
    peer, report = bench.peer("torch_decode", **job, margin=MARGIN, batches=[BATCH, 8 * BATCH])
    pairs = zip(outputs, report["outputs"], strict=True)
    same = sum(own.lower() == other for own, other in pairs) / len(words)
    if same < LEAST_AGREEMENT:
        raise RuntimeError(f"only {same:.1%} of the outputs agree, so the work is not the same")
    work = (
        f"beam decoding, {neural['size']} GRUs, beam {neural['beam']}, {len(words):,} words "
        f"({same:.1%} same outputs), {bench.where}"
    )
    yield race(work, len(words), "words", ours, f"PyTorch, batch {report['batch']}", peer, 2.5)
