"""Peak memory for each format and built-in model, as the input grows tenfold."""

from collections.abc import Iterator
from pathlib import Path

from .bench import Bench, call
from .samples import WRITERS
from .scaling import THREADS
from .table import Row

# More growth than this is not level.
LEVEL = 1.5

CONVERTED = ["pairs", "csv", "xlsx", "conllu", "vrt", "tei"]


def level(bench: Bench, work: str, files: list[Path], *options: object) -> Row:
    output = ["-o", bench.scratch / f"normalized{files[0].suffix}", "--force"]
    command = [bench.normwerk, "normalize", "--threads", THREADS, *output, *options]
    small, large = (bench.once(*command, file)[0].megabytes for file in files)
    sizes = [f"{file.stat().st_size / 1e6:.1f} MB of input" for file in files]
    for file in files:
        file.unlink()
    goal = f"at most {LEVEL} times"
    ratio = large / small
    return Row(f"memory, {work}", sizes[1], sizes[0], ratio, (large, small), goal, ratio <= LEVEL)


def levels(bench: Bench) -> Iterator[Row]:
    """The larger input repeats the smaller, so the cache does not grow; the row `input` has that."""

    def sizes(path: Path) -> list[list[str]]:
        lines = bench.lines(path)
        part = lines if bench.options.tenfold else lines[: len(lines) // 10]
        return [part, 10 * part]

    def written(name: str, texts: list[list[str]]) -> list[Path]:
        return [bench.write(f"{at}.{name}", WRITERS[name](it)) for at, it in enumerate(texts)]

    texts = sizes(bench.archimob / "raw-text.txt")
    quick = ["-m", bench.model("fast"), "--system", "baseline"]
    for name in WRITERS:
        yield level(bench, name, written(name, texts), "--from", name, *quick)
    for name in CONVERTED:
        files = [bench.scratch / f"{at}.{name}" for at in range(2)]
        for text, file in zip(written("text", texts), files, strict=True):
            call(bench.normwerk, "normalize", text, "--to", name, "-o", file, *quick)
        yield level(bench, name, files, "--from", name, "--overwrite", *quick)
    yield level(bench, "`gsw`", written("text", texts), "-m", "gsw")
    briefings = written("text", sizes(bench.notams / "briefing-sofia.txt"))
    yield level(bench, "`notam`", briefings, "--from", "notam")
