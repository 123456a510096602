"""KenLM, reading our ARPA files, gives our scores.

Needs the PyPI packages `kenlm` and `pytest`. NORMWERK names the binary, and the `lm` crate's example
`score` must have been built beside it, as `cargo test --workspace` does.
"""

import os
import subprocess
from pathlib import Path

import kenlm  # type: ignore[import-not-found]
import pytest

ROOT = Path(__file__).parents[2]
DATA = ROOT / "data" / "gsw"
BINARY = Path(os.environ.get("NORMWERK", ROOT / "target" / "debug" / "normwerk")).resolve()
# KenLM reads no model of order 1, and as it is built by default, none above 6.
ORDERS = [2, 3, 6]


def run(*command: str | Path, text: str = "") -> str:
    return subprocess.run(
        command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True
    ).stdout


def spaced(line: str, level: str) -> str:
    return line if level == "word" else " ".join(line.replace(" ", "_"))


@pytest.mark.parametrize("level", ["word", "character"])
@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("size", [1, 700])
def test_scores_agree(tmp_path: Path, level: str, order: int, size: int) -> None:
    lines = (DATA / "standard.txt").read_text(encoding="utf-8").splitlines()
    lines = [spaced(line, level) for line in lines]
    text, arpa = tmp_path / "text.txt", tmp_path / "model.arpa"
    text.write_text("\n".join(lines[:size]), encoding="utf-8")
    queries = [*lines[:20], *lines[-200:], "", spaced("漢字 und 😀", level)]

    score = BINARY.parent / "examples" / "score"
    ours = run(score, text, str(order), arpa, text="\n".join(queries) + "\n").splitlines()
    model = kenlm.Model(str(arpa))
    for query, scores in zip(queries, ours, strict=True):
        theirs = [word[0] for word in model.full_scores(query)]
        assert [float(own) for own in scores.split()] == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize("level", ["word", "character"])
def test_an_exported_model_sums_to_one(tmp_path: Path, level: str) -> None:
    corpus, config, trained = (
        tmp_path / "train.tsv",
        tmp_path / "c.toml",
        tmp_path / "m.model",
    )
    corpus.write_text(
        "hani\thabe ich\nziit\tZeit\n<s>\t<s>\n\nich\tich\nha\thabe\n", encoding="utf-8"
    )
    entry = f"level = '{level}'\norder = 4\nsource = 'targets'\nsystems = ['full']"
    config.write_text(f"preset = 'fast'\n[[lm]]\n{entry}")
    run(BINARY, "train", corpus, "--config", config, "-o", trained)
    run(BINARY, "export", trained, "-o", tmp_path)

    (arpa,) = tmp_path.glob("*.arpa")
    unigrams = arpa.read_text(encoding="utf-8").split("\\1-grams:\n")[1].split("\n\n")[0]
    words = [line.split("\t")[1] for line in unigrams.splitlines()]
    model, state = kenlm.Model(str(arpa)), kenlm.State()
    model.BeginSentenceWrite(state)
    for word in ["habe", "ich", "zeit", "x"] if level == "word" else [*"habe", "<sp>", *"ix"]:
        after = kenlm.State()
        total = sum(10 ** model.BaseScore(state, other, after) for other in words)
        assert total == pytest.approx(1, abs=1e-4)
        model.BaseScore(state, word, after)
        state = after
