"""The types of arguments, and their form for the native module."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Literal, NamedTuple, TypeAlias, TypeVar

Path: TypeAlias = str | PathLike[str]
Corpus: TypeAlias = Path | Iterable[Iterable[Sequence[str]]]
Overrides: TypeAlias = Path | Mapping[str, str] | None
System: TypeAlias = Literal["full", "baseline", "csmt", "nmt"]
Device: TypeAlias = Literal["auto", "cpu", "cuda"]
Task: TypeAlias = Literal["rewrite", "change", "qcode"]
Half: TypeAlias = Literal["pointer", "generator"]
ReadOption: TypeAlias = str | int | bool | Sequence[str]
T = TypeVar("T")


def many(items: Iterable[T], what: str) -> list[T]:
    """A string would pass as a list of its characters."""
    if isinstance(items, str | PathLike):
        raise TypeError(f"expected a list of {what}, not a single {type(items).__name__}")
    return list(items)


def _pair(pair: Sequence[str]) -> tuple[str, str]:
    if isinstance(pair, str) or len(pair) != 2:
        raise TypeError(f"a corpus is a list of segments, each a list of (source, form): {pair!r}")
    return pair[0], pair[1]


def as_corpus(corpus: Corpus) -> Path | list[list[tuple[str, str]]]:
    if isinstance(corpus, str | PathLike):
        return corpus
    return [list(map(_pair, segment)) for segment in corpus]


def as_overrides(overrides: Overrides) -> Path | list[tuple[str, str]]:
    if isinstance(overrides, str | PathLike):
        return overrides
    return [] if overrides is None else list(overrides.items())


def as_reading(options: Mapping[str, ReadOption]) -> list[tuple[str, str]]:
    """Each option as text. One that is a list, such as `only`, is given once for each item."""
    return [
        (name, str(item).lower() if isinstance(item, bool) else str(item))
        for name, value in options.items()
        for item in ([value] if isinstance(value, str | int) else value)
    ]


class Setup(NamedTuple):
    """Where and how a model runs."""

    device: Device
    rules: Path | None = None
    expand: bool = False
    beam: int | None = None
    half: Half | None = None
