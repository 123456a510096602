from collections.abc import Sequence
from os import PathLike
from typing import TypeAlias, final

__all__ = ["Model", "NormwerkError"]

_Path: TypeAlias = str | PathLike[str]
_Pairs: TypeAlias = Sequence[tuple[str, str]]
_Settings: TypeAlias = tuple[str, int, float, _Path | _Pairs]
_Setup: TypeAlias = tuple[str, _Path | None, bool, int | None, str | None]

class NormwerkError(ValueError): ...

@final
class Model:
    @staticmethod
    def open(model: _Path | None, setup: _Setup) -> Model: ...
    @staticmethod
    def from_bytes(data: bytes, setup: _Setup) -> Model: ...
    @staticmethod
    def train(training: dict[str, object], reading: _Pairs) -> Model: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: _Path, force: bool) -> None: ...
    def systems(self) -> list[str]: ...
    def normalize(self, texts: Sequence[str], settings: _Settings) -> str: ...
    def normalize_tokens(self, segments: Sequence[Sequence[str]], settings: _Settings) -> str: ...
    def normalize_files(
        self,
        inputs: Sequence[_Path],
        output: dict[str, object],
        settings: _Settings,
        reading: _Pairs,
    ) -> None: ...
    @staticmethod
    def check(text: str, rules: _Path | None) -> str: ...
    def explain(self, text: str) -> tuple[str, str]: ...
    def classify(
        self, messages: _Path | Sequence[str], task: str | None, reading: _Pairs
    ) -> str: ...
    def compare(
        self,
        gold: _Path | Sequence[_Pairs],
        comparing: dict[str, object],
        html: tuple[_Path, str, bool] | None,
        table: tuple[_Path, bool] | None,
        reading: _Pairs,
    ) -> tuple[float, str, str]: ...
