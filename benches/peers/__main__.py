"""The command line."""

import argparse
import os
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from . import __doc__ as description
from . import encoder, gru, kenlm_build, memory, ngrams, scaling, table, transformer
from .bench import HOME, ROOT, Bench

ROWS = {
    "train": gru.training,
    "beam": gru.decoding,
    "transformer": transformer.decoding,
    "encoder": encoder.encoding,
    "lm": ngrams.queries,
    "normalize": scaling.throughput,
    "threads": scaling.threads,
    "release": scaling.training,
    "input": scaling.more_input,
    "corpus": scaling.more_corpus,
    "memory": memory.levels,
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="benches/peers/run",
        description=description,
        epilog="NORMWERK may name the binary; otherwise it is built with cargo.",
    )
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)} [default: all]")
    add("--data", type=Path, default=ROOT.parent / "shared/data", help="holds archimob/ and notam/")
    for name, what in [("default", "ArchiMob"), ("fast", "ArchiMob"), ("notam", "transformer")]:
        text = f"a trained {what} model of the preset `{name}` [default: train one, and keep it]"
        add(f"--{name}-model", type=Path, metavar="FILE", help=text)
    add("--released", type=Path, metavar="FILE", help="an earlier normwerk, for the row `release`")
    add("--device", choices=["cpu", "cuda"], default="cpu", help="for train, beam and transformer")
    add("--threads", type=int, default=1, help="for both sides of those rows [default: 1]")
    add("--repeats", type=int, default=1, help="run each side this often, and keep its fastest")
    add("--share", type=float, default=1.0, help="use only this share of each input, as a test")
    add(
        "--tenfold",
        action="store_true",
        help="for input, corpus and memory, compare the whole file with ten times as much, which takes "
        "minutes [default: a tenth of it with the whole]",
    )
    options = parser.parse_args()
    if unknown := [row for row in options.rows if row not in ROWS]:
        parser.error(f"no such row: {', '.join(unknown)}")
    if min(options.threads, options.repeats) < 1 or not 0 < options.share <= 1:
        parser.error("--threads and --repeats start at 1, and --share is above 0 and at most 1")
    for path in (options.data, options.default_model, options.fast_model, options.notam_model):
        if path and not path.exists():
            parser.error(f"{path} does not exist")
    return options


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return (
        f"{next(names, os.uname().machine)}, {len(os.sched_getaffinity(0))} cores. "
        f"PyTorch {version('torch')}, CTranslate2 {version('ctranslate2')}, "
        f"KenLM {kenlm_build.VERSION}."
    )


def main() -> int:
    """A row that can't be measured fails the command. One that misses its goal does not."""
    options, failed = parse(), False
    print(machine(), table.HEADER, sep="\n\n", flush=True)
    with tempfile.TemporaryDirectory(dir=HOME) as scratch:
        bench = Bench(options, Path(scratch))
        for name in options.rows or ROWS:
            try:
                for row in ROWS[name](bench):
                    print(row, flush=True)
            except (OSError, RuntimeError) as error:
                print(f"{name}: {error}", file=sys.stderr)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
