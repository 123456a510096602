"""What a Normalizer returns: plain data, with the names of the `jsonl` format."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(slots=True)
class Alternative:
    """A form that a unit may have, with the probability that it is the right one."""

    normalized: str
    confidence: float


@dataclass(slots=True)
class Unit:
    """One or more tokens, `text[start:end]`, with their normalization.

    `normalized` is empty if the unit belongs to the one before or was dropped.
    """

    source: str
    normalized: str
    start: int
    end: int
    confidence: float
    category: Literal["unique", "ambiguous", "new"]
    alternatives: list[Alternative]


@dataclass(slots=True)
class Normalized:
    """A text with its normalization. `flags` say what a reader should know, such as `foreign`."""

    text: str
    normalized: str
    units: list[Unit]
    flags: list[str]


@dataclass(slots=True)
class Report:
    """An evaluation. `figures` is what `normwerk evaluate --json` writes; it prints as tables."""

    accuracy: float
    figures: dict[str, Any] = field(repr=False)
    tables: str = field(repr=False)

    def __str__(self) -> str:
        return self.tables


def _unit(unit: dict[str, Any]) -> Unit:
    return Unit(
        unit["source"],
        unit["normalized"],
        unit["start"],
        unit["end"],
        unit["confidence"],
        unit["category"],
        [Alternative(other["normalized"], other["confidence"]) for other in unit["alternatives"]],
    )


def from_json(results: str) -> list[Normalized]:
    return [
        Normalized(it["text"], it["normalized"], list(map(_unit, it["units"])), it.get("flags", []))
        for it in json.loads(results)
    ]
