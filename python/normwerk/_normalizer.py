"""The typed face of the native module."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Literal, TypeAlias, TypeVar

from ._native import Model
from ._results import Normalized, Report, from_json

Path: TypeAlias = str | PathLike[str]
Corpus: TypeAlias = Path | Iterable[Iterable[Sequence[str]]]
Overrides: TypeAlias = Path | Mapping[str, str] | None
System: TypeAlias = Literal["full", "baseline", "csmt", "nmt"]
Device: TypeAlias = Literal["auto", "cpu", "cuda"]
T = TypeVar("T")


def _many(items: Iterable[T], what: str) -> list[T]:
    """A string would pass as a list of its characters."""
    if isinstance(items, str | PathLike):
        raise TypeError(f"expected a list of {what}, not a single {type(items).__name__}")
    return list(items)


def _pair(pair: Sequence[str]) -> tuple[str, str]:
    if isinstance(pair, str) or len(pair) != 2:
        raise TypeError(f"a corpus is a list of segments, each a list of (source, form): {pair!r}")
    return pair[0], pair[1]


def _corpus(corpus: Corpus) -> Path | list[list[tuple[str, str]]]:
    if isinstance(corpus, str | PathLike):
        return corpus
    return [list(map(_pair, segment)) for segment in corpus]


def _overrides(overrides: Overrides) -> Path | list[tuple[str, str]]:
    if isinstance(overrides, str | PathLike):
        return overrides
    return [] if overrides is None else list(overrides.items())


class Normalizer:
    """A built-in model by its name, or a model file.

    It can be shared between threads and pickled. A pickle holds the whole model.
    """

    def __init__(self, model: Path = "gsw", *, device: Device = "auto") -> None:
        self._model, self._device = Model.open(model, device), device

    @classmethod
    def train(
        cls,
        corpus: Corpus,
        *more: Corpus,
        dev: Corpus | None = None,
        config: Path = "default",
        target_texts: Iterable[Path] = (),
        wordlists: Iterable[Path] = (),
        lms: Iterable[Path] = (),
        seed: int = 1,
        device: Device = "auto",
        checkpoints: Path | None = None,
    ) -> Normalizer:
        """Trains as `normwerk train` does, on files or on segments of (source, form) pairs."""
        training: dict[str, object] = {
            "corpora": [_corpus(each) for each in (corpus, *more)],
            "dev": None if dev is None else _corpus(dev),
            "config": config,
            "target_texts": _many(target_texts, "files"),
            "wordlists": _many(wordlists, "files"),
            "lms": _many(lms, "files"),
            "seed": seed,
            "device": device,
            "checkpoints": checkpoints,
        }
        trained = cls.__new__(cls)
        trained._model, trained._device = Model.train(training), device
        return trained

    @property
    def systems(self) -> list[str]:
        """The systems that the model holds, from the simplest to the best."""
        return self._model.systems()

    def normalize(
        self,
        texts: Iterable[str],
        *,
        system: System = "full",
        nbest: int = 1,
        min_confidence: float = 0.0,
        overrides: Overrides = None,
    ) -> list[Normalized]:
        """Tokenizes and normalizes messages. A large batch is faster than many small ones."""
        settings = system, nbest, min_confidence, _overrides(overrides)
        return from_json(self._model.normalize(_many(texts, "texts"), settings))

    def normalize_tokens(
        self,
        segments: Iterable[Iterable[str]],
        *,
        system: System = "full",
        nbest: int = 1,
        min_confidence: float = 0.0,
        overrides: Overrides = None,
    ) -> list[Normalized]:
        """Normalizes lists of tokens and keeps their boundaries: each token gets one unit."""
        settings = system, nbest, min_confidence, _overrides(overrides)
        tokens = [_many(segment, "tokens") for segment in _many(segments, "lists of tokens")]
        return from_json(self._model.normalize_tokens(tokens, settings))

    def evaluate(
        self,
        gold: Corpus,
        *,
        system: System = "full",
        min_confidence: float = 0.0,
        overrides: Overrides = None,
    ) -> Report:
        """Scores a system against gold forms, case-sensitively and on the corpus' own units."""
        settings = system, 1, min_confidence, _overrides(overrides)
        accuracy, figures, tables = self._model.evaluate(_corpus(gold), settings)
        return Report(accuracy, json.loads(figures), tables)

    def save(self, path: Path) -> None:
        """Writes the model file. An existing one is replaced whole or not at all."""
        self._model.save(path)

    def __getstate__(self) -> tuple[bytes, Device]:
        return self._model.to_bytes(), self._device

    def __setstate__(self, state: tuple[bytes, Device]) -> None:
        self._model, self._device = Model.from_bytes(*state), state[1]

    def __repr__(self) -> str:
        return f"<Normalizer with {', '.join(self.systems)}>"
