"""normwerk beside itself: its release, its baseline, one thread, and a tenth of the data.

Each time is that of a whole new process on the CPU: starting, loading the model, reading and
writing, with an empty cache of proposals. Files come from the operating system's cache.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from .bench import Bench
from .table import Cost, Row, race

THREADS = 2
WORD = re.compile(r"\w+")


@cache
def raw_text(bench: Bench) -> tuple[Path, int]:
    """ArchiMob's raw text, and its number of tokens."""
    lines = bench.lines(bench.archimob / "raw-text.txt")
    return bench.write("raw-text.txt", lines), sum(len(line.split()) for line in lines)


@cache
def normalize(bench: Bench, text: Path, preset: str, system: str, threads: int) -> Cost:
    options = ["--system", system, "--threads", threads, "--device", "cpu"]
    return bench.fastest(bench.normwerk, "normalize", text, "-m", bench.model(preset), *options)[0]


def throughput(bench: Bench) -> Iterator[Row]:
    """`full` beside `baseline`, with the same model and text."""
    text, tokens = raw_text(bench)
    for preset in ("default", "fast"):
        full = normalize(bench, text, preset, "full", THREADS)
        baseline = normalize(bench, text, preset, "baseline", THREADS)
        yield Row(
            f"`normalize`, `{preset}` model, {tokens:,} tokens, cold, {THREADS} threads",
            f"{tokens / full.seconds:,.0f} tokens/s",
            f"`--system baseline`: {tokens / baseline.seconds:,.0f}",
            full.seconds / baseline.seconds,
            (full.megabytes, baseline.megabytes),
            "at most 15 times its time",
            full.seconds <= 15 * baseline.seconds,
        )


def threads(bench: Bench) -> Iterator[Row]:
    """With `--threads 1`, files are still read and written beside the one worker."""
    text, tokens = raw_text(bench)
    for preset in ("default", "fast"):
        two, one = (normalize(bench, text, preset, "full", count) for count in (2, 1))
        work = f"two threads, `normalize`, `{preset}` model"
        yield race(work, tokens, "tokens", two, "one thread", one, 1.8)


def training(bench: Bench) -> Iterator[Row]:
    """A whole `default` training beside that of the binary which --released names."""
    if not bench.options.released:
        return
    corpus: list[object] = [bench.archimob / "train.tsv", "--dev", bench.archimob / "dev.tsv"]
    options = ["--threads", THREADS, "--device", "cpu", "-o"]
    released, ours = (
        bench.once(program, "train", *corpus, *options, bench.scratch / f"timed-{at}.model")[0]
        for at, program in enumerate((bench.options.released, bench.normwerk))
    )
    yield Row(
        f"`train`, `default`, on ArchiMob, {THREADS} threads",
        f"{ours.seconds:.0f} s",
        f"the release: {released.seconds:.0f} s",
        ours.seconds / released.seconds,
        (ours.megabytes, released.megabytes),
        "half the time",
        ours.seconds <= released.seconds / 2,
    )


def two_sizes(bench: Bench, name: str) -> tuple[list[str], list[str]]:
    """The first tenth of a file and all of it, or with --tenfold, all of it and ten copies.

    In each further copy, the words that the file has only once get another first letter before
    them. So new words keep coming, at least as fast as they would in more real text.
    """
    lines = bench.lines(bench.archimob / name)
    if not bench.options.tenfold:
        return lines[: len(lines) // 10], lines
    # A corpus' line has a word and its form, which count once if they are the same.
    counts = Counter(word for line in lines for word in set(WORD.findall(line)))

    def copy(letter: str) -> list[str]:
        def respell(word: re.Match[str]) -> str:
            return letter + word[0] if counts[word[0]] == 1 else word[0]

        return [WORD.sub(respell, line) for line in lines]

    return lines, lines + [line for letter in "abdfglmsz" for line in copy(letter)]


def growth(work: str, large: Cost, small: Cost, goal: str, met: bool) -> Row:
    times = (f"{large.seconds:.1f} s", f"a tenth: {small.seconds:.1f} s")
    peaks = (large.megabytes, small.megabytes)
    return Row(work, *times, large.seconds / small.seconds, peaks, goal, met)


def more_input(bench: Bench) -> Iterator[Row]:
    """Whether memory is level is left to the reader: the cache grows up to its bound."""
    sizes = two_sizes(bench, "raw-text.txt")
    texts = [bench.write(f"text-{at}.txt", lines) for at, lines in enumerate(sizes)]
    small, large = (normalize(bench, text, "default", "full", THREADS) for text in texts)
    tokens = sum(len(line.split()) for line in sizes[1])
    yield growth(
        f"ten times the input, `normalize`, `default` model, {tokens:,} tokens, {THREADS} threads",
        large,
        small,
        "at most 11 times, under 500 MB",
        large.seconds <= 11 * small.seconds and large.megabytes < 500,
    )


def more_corpus(bench: Bench) -> Iterator[Row]:
    """Both trainings hold out their own dev set, so that tuning grows with the corpus too."""
    sizes = two_sizes(bench, "train.tsv")
    options = ["--config", "fast", "--threads", THREADS, "-o", bench.scratch / "grown.model"]
    small, large = (
        bench.fastest(bench.normwerk, "train", bench.write("corpus.tsv", lines), *options)[0]
        for lines in sizes
    )
    units = sum(map(bool, sizes[1]))
    yield growth(
        f"ten times the corpus, `train --config fast`, {units:,} units, {THREADS} threads",
        large,
        small,
        "at most 12 times the time and memory",
        large.seconds <= 12 * small.seconds and large.megabytes <= 12 * small.megabytes,
    )
