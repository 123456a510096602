"""Language-model queries beside KenLM's probing model, called from C++."""

import math
from collections.abc import Iterator

from . import kenlm_build
from .bench import Bench, call, cargo
from .table import Row

QUERIES = 40_000_000
# glibc then returns each freed block of this size, so that what reading needed is not counted.
ENVIRONMENT = ["env", "MALLOC_MMAP_THRESHOLD_=65536"]


def queries(bench: Bench) -> Iterator[Row]:
    """A word and a character model of three quarters of ArchiMob's target text score the rest.

    Both sides read the same ARPA file, look up all ids beforehand, and then time the same passes
    over the text on one thread, a state and an id at a time. Their sums of scores must agree. A
    model's memory is how much loading it adds to the resident set. Ours keeps the words' spellings,
    and KenLM only their hashes. The peak also has the parsing and the text.
    """
    estimate, query = (cargo("-p", "normwerk-lm", "--example", name) for name in ("score", "query"))
    kenlm, sentences = kenlm_build.query_program(), bench.lines(bench.archimob / "target-text.txt")
    spelled = [" ".join(sentence.replace(" ", "_")) for sentence in sentences]
    cut, arpa = len(sentences) * 3 // 4, bench.scratch / "model.arpa"
    for level, order, lines in [("word", 3, sentences), ("character", 6, spelled)]:
        call(estimate, bench.write("known.txt", lines[:cut]), order, arpa)
        text = bench.write("queries.txt", lines[cut:])
        each = sum(len(line.split()) + 1 for line in lines[cut:])
        passes = math.ceil(QUERIES * bench.options.share / each)
        ours, own = bench.self_timed(*ENVIRONMENT, query, arpa, text, passes)
        peer, other = bench.self_timed(*ENVIRONMENT, kenlm, arpa, text, passes)
        same = math.isclose(own["total"], other["total"], rel_tol=1e-5)
        if not same or own["queries"] != other["queries"]:
            raise RuntimeError(f"the two sides disagree: {own} and KenLM's {other}")
        millions, ratio = own["queries"] / 1e6, peer.seconds / ours.seconds
        yield Row(
            f"language-model queries, {level} {order}-grams, 1 thread",
            f"{millions / ours.seconds:.1f} million/s, model of {own['megabytes']:.1f} MB",
            f"KenLM: {millions / peer.seconds:.1f}, {other['megabytes']:.1f} MB",
            ratio,
            (ours.megabytes, peer.megabytes),
            "1.1 times, with a model no larger",
            ratio >= 1.1 and own["megabytes"] <= other["megabytes"],
        )
