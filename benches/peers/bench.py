"""What all rows share: the options, the programs, the models, and running either side."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import tomllib

from .table import Cost

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
HOME = ROOT / "target/peers"

MODELS: dict[str, list[str]] = {
    "default": [],
    "fast": ['preset = "fast"'],
    # Untuned and without language models, `nmt` goes by the networks' scores alone.
    "networks": ["tuning.rounds = 0", "lm = []"],
    "notam": ['preset = "notam"', "notam.retry_beam = 1"],
}

T = TypeVar("T")


def call(*command: object, cwd: Path | None = None) -> str:
    """The standard output of a command that must succeed."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip() or f"{words[0]} ended with status {done.returncode}")
    return done.stdout


def cargo(*arguments: str) -> Path:
    """Builds one program for release."""
    lines = call("cargo", "build", "--release", "--message-format=json", *arguments, cwd=ROOT)
    programs = [json.loads(line).get("executable") for line in lines.splitlines()]
    return Path([program for program in programs if program][-1])


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.archimob: Path = options.data / "archimob"
        self.notams: Path = options.data / "notam"
        self.device: str = options.device
        self.threads: int = options.threads

    @cached_property
    def normwerk(self) -> Path:
        if given := os.environ.get("NORMWERK"):
            return Path(given)
        print("building normwerk", file=sys.stderr)
        return cargo("--bin", "normwerk", *(["--features=cuda"] if self.device == "cuda" else []))

    @property
    def where(self) -> str:
        """Where the networks run, in words."""
        threads = f"{self.threads} thread{'s' * (self.threads > 1)}"
        return f"{self.device.upper()}, {threads}"

    @property
    def placement(self) -> list[object]:
        """The same, as arguments of normwerk."""
        return ["--device", self.device, "--threads", self.threads]

    def model(self, name: str) -> Path:
        """One of `MODELS`: the one that the user named, or else one that is trained once and kept."""
        path: Path = getattr(self.options, f"{name}_model", None) or HOME / f"{name}.model"
        if not path.exists():
            print(f"training {path}", file=sys.stderr)
            corpus: list[object] = [self.archimob / "train.tsv", "--dev", self.archimob / "dev.tsv"]
            if name == "notam":
                corpus = [self.shortened_notams()]
            config = self.write("model.toml", MODELS[name])
            options = ["--config", config, "--checkpoints", HOME / "checkpoints", "-o", path]
            call(self.normwerk, "train", *corpus, *options)
        return path

    def export(self, model: Path) -> tuple[Path, dict[str, Any]]:
        """The folder with a model's parts, and its configuration."""
        folder = self.scratch / f"{model.stem}-parts"
        call(self.normwerk, "export", model, "-o", folder)
        return folder, tomllib.loads(call(self.normwerk, "inspect", model, "--config"))

    def shortened_notams(self) -> Path:
        """Pairs for the transformer to learn: messages, and what the rules make of them."""
        messages = self.write("notams.jsonl", self.lines(self.notams / "train.jsonl"))
        results = call(self.normwerk, "normalize", messages, "-m", "notam").split("\n")[:-1]
        records = (json.loads(line) for line in results)
        pairs = ({key: record[key] for key in ("text", "normalized")} for record in records)
        return self.write("shortened.jsonl", map(json.dumps, pairs))

    def part(self, items: Sequence[T]) -> list[T]:
        """The start of an input, as long as --share says."""
        return list(items[: max(1, round(len(items) * self.options.share))])

    def lines(self, path: Path) -> list[str]:
        return self.part(path.read_text("utf-8").rstrip("\n").split("\n"))

    def write(self, name: str, lines: Iterable[str]) -> Path:
        path = self.scratch / name
        with path.open("w", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in lines)
        return path

    def once(self, *command: object, between: tuple[str, str] = ("", "")) -> tuple[Cost, str]:
        """A command's cost and standard output. For `between`, see `measure.watch`."""
        output = self.scratch / "output"
        figures = call(sys.executable, "-I", "-S", HERE / "measure.py", output, *between, *command)
        return Cost(*json.loads(figures)), output.read_text("utf-8")

    def fastest(self, *command: object) -> tuple[Cost, str]:
        runs = (self.once(*command) for _ in range(self.options.repeats))
        return min(runs, key=lambda run: run[0].seconds)

    def self_timed(self, *command: object) -> tuple[Cost, dict[str, Any]]:
        """For a command that prints a JSON object with its own `seconds`."""
        runs = (self.once(*command) for _ in range(self.options.repeats))
        reports = ((json.loads(output), cost) for cost, output in runs)
        report, cost = min(reports, key=lambda run: run[0]["seconds"])
        return Cost(report["seconds"], cost.megabytes), report

    def peer(self, module: str, **job: object) -> tuple[Cost, dict[str, Any]]:
        """Runs a module of this package, which reads its job from a JSON file."""
        job |= {"device": self.device, "threads": self.threads}
        path = self.write("job.json", [json.dumps(job, default=str)])
        return self.self_timed(sys.executable, "-m", f"{__package__}.{module}", path)

    def decode(self, name: str, lines: list[str], model: Path) -> tuple[Cost, list[str]]:
        """`normalize --system nmt`, less the time for one line, which is that for starting up."""
        command = [self.normwerk, "normalize", "-m", model, "--system", "nmt", *self.placement]
        start_up, _ = self.fastest(*command, self.write(name, lines[:1]))
        whole, output = self.fastest(*command, self.write(name, lines))
        if whole.seconds <= start_up.seconds:
            raise RuntimeError("the input is too small to be timed; raise --share")
        return Cost(whole.seconds - start_up.seconds, whole.megabytes), output.split("\n")[:-1]
