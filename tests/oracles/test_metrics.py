"""BLEU and ROUGE of `normwerk evaluate` against sacrebleu and rouge-score.

The environment variable NORMWERK names the binary.
"""

import json
import os
import random
import subprocess
from pathlib import Path
from statistics import mean

import pytest
import sacrebleu
from rouge_score.rouge_scorer import RougeScorer  # type: ignore[import-untyped]

WORDS = "RWY TWY rwy 09/27 CLSD CLSD. U/S, 118.5MHZ 1,5 0800-1000 (GND) A-B 'X' &amp; .5 NIL: -"


def message(rng: random.Random) -> list[str]:
    return rng.choices(WORDS.split(), k=rng.randint(1, 14))


def garbled(words: list[str], rng: random.Random) -> str:
    kept = [w if rng.random() < 0.8 else rng.choice(["", *message(rng)]) for w in words]
    return "".join(word + rng.choice("    \n") for word in kept).strip()


def write(path: Path, texts: list[str], forms: list[str]) -> Path:
    records = ({"text": t, "normalized": f} for t, f in zip(texts, forms, strict=True))
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize("seed", range(3))
def test_bleu_and_rouge_agree(seed: int, tmp_path: Path) -> None:
    rng = random.Random(seed)
    messages = [message(rng) for _ in range(200)]
    texts = [" ".join(words) for words in messages]
    golds, outputs = ([garbled(words, rng) for words in messages] for _ in range(2))
    gold = write(tmp_path / "gold.jsonl", texts, golds)
    predicted = write(tmp_path / "predicted.jsonl", texts, outputs)
    command = [os.environ["NORMWERK"], "evaluate", str(gold), "--messages", "--json"]
    report = json.loads(subprocess.check_output([*command, "--predicted", str(predicted)]))
    systems = {system["name"]: system["subsets"][0] for system in report["systems"]}

    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"])
    for name, hypotheses in [("copy", texts), ("predicted, no guard", outputs)]:
        pairs = list(zip(hypotheses, golds, strict=True))
        rouges = [scorer.score(reference, hypothesis) for hypothesis, reference in pairs]
        expected = {
            "corpus_bleu": sacrebleu.corpus_bleu(hypotheses, [golds]).score / 100,
            "sentence_bleu": mean(sacrebleu.sentence_bleu(h, [r]).score for h, r in pairs) / 100,
            "rouge_1": mean(rouge["rouge1"].fmeasure for rouge in rouges),
            "rouge_2": mean(rouge["rouge2"].fmeasure for rouge in rouges),
            "rouge_l": mean(rouge["rougeL"].fmeasure for rouge in rouges),
        }
        assert {key: systems[name][key] for key in expected} == pytest.approx(expected, abs=1e-9)
