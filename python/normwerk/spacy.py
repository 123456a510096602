"""A spaCy component that sets `token.norm_`: `nlp.add_pipe("normwerk")`."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.util import minibatch

from ._arguments import System
from ._normalizer import Normalizer

Token.set_extension("normwerk_form", default=None, force=True)
Token.set_extension("normwerk_confidence", default=None, force=True)


def _segments(doc: Doc) -> Iterator[list[Token]]:
    """The tokens of each line, or of each sentence where an earlier component has marked them."""
    segment: list[Token] = []
    for token in doc:
        if token.is_sent_start or "\n" in token.text:
            yield segment
            segment = []
        if not token.is_space:
            segment.append(token)
    yield segment


@dataclass
class Component:
    """Normalizes spaCy's own tokens, and changes none of their boundaries."""

    normalizer: Normalizer
    system: System = "full"
    min_confidence: float = 0.0
    overrides: str | dict[str, str] | None = None

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            segments = [segment for doc in batch for segment in _segments(doc) if segment]
            results = self.normalizer.normalize_tokens(
                ([token.text for token in segment] for segment in segments),
                system=self.system,
                min_confidence=self.min_confidence,
                overrides=self.overrides,
            )
            for segment, result in zip(segments, results, strict=True):
                for token, unit in zip(segment, result.units, strict=True):
                    token.norm_ = token._.normwerk_form = unit.normalized
                    token._.normwerk_confidence = unit.confidence
            yield from batch

    # spaCy's configuration file can't hold every string, so the overrides are saved beside it.
    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        if isinstance(self.overrides, dict):
            Path(path).mkdir(exist_ok=True)
            Path(path, "overrides.json").write_text(json.dumps(self.overrides), encoding="utf-8")

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> "Component":
        if (file := Path(path, "overrides.json")).exists():
            self.overrides = json.loads(file.read_text(encoding="utf-8"))
        return self


@Language.factory(
    "normwerk",
    default_config={"model": "gsw", "system": "full", "min_confidence": 0.0, "overrides": None},
    assigns=["token.norm"],
)
def create(
    nlp: Language,
    name: str,
    model: str,
    system: System,
    min_confidence: float,
    overrides: str | dict[str, str] | None,
) -> Component:
    return Component(Normalizer(model), system, min_confidence, overrides)
