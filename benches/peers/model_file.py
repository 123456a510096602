"""Reads a model file as far as the peers need it, and writes copies with other search settings.

The container is that of `src/model/file.rs`, and its parts are in bincode's standard encoding.
"""

import struct
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomllib

START = b"NORMWERK" + struct.pack("<I", 1)
PART_VERSION = 1


class Cursor:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, count: int) -> bytes:
        self.at += count
        if self.at > len(self.data):
            raise RuntimeError("the model is not laid out as model_file.py expects")
        return self.data[self.at - count : self.at]

    def number(self) -> int:
        first = self.take(1)[0]
        return first if first < 251 else int.from_bytes(self.take(2 << (first - 251)), "little")

    def text(self) -> str:
        return self.take(self.number()).decode()


@dataclass(frozen=True)
class Matrix:
    rows: int
    columns: int
    halves: bytes


class ModelFile:
    def __init__(self, path: Path) -> None:
        self.path, cursor = path, Cursor(path.read_bytes())
        if not cursor.data.startswith(START):
            raise RuntimeError(f"{path} is no model file of format 1")
        cursor.take(len(START) + struct.calcsize("<IQ"))
        self.parts: dict[str, bytes] = {}
        while cursor.at < len(cursor.data):
            name = cursor.text()
            version, length = struct.unpack("<IQ", cursor.take(12))
            if version != PART_VERSION:
                raise RuntimeError(f"{path} has version {version} of the part `{name}`")
            self.parts[name] = cursor.take(length)

    def save(self, path: Path) -> Path:
        body = b"".join(
            bytes([len(name)]) + name.encode() + struct.pack("<IQ", PART_VERSION, len(part)) + part
            for name, part in self.parts.items()
        )
        path.write_bytes(START + struct.pack("<IQ", zlib.crc32(body), len(body)) + body)
        return path

    def open(self, name: str) -> Cursor:
        if name not in self.parts:
            raise RuntimeError(f"{self.path} has no part `{name}`")
        return Cursor(self.parts[name])

    def configuration(self) -> dict[str, Any]:
        return tomllib.loads(self.open("configuration").text())

    def merges(self) -> list[tuple[int, int]]:
        cursor = self.open("subwords")
        return [(cursor.number(), cursor.number()) for _ in range(cursor.number())]

    def ensemble(self) -> tuple[str, list[dict[str, Matrix]]]:
        """The characters, which the networks number from 1, and each network's tensors."""
        return read_ensemble(self.open("neural"))

    def score_by_networks_alone(self) -> None:
        """Of the weights of `nmt`, the third is the ensemble's. It becomes 1, and the rest 0."""
        cursor = self.open("neural")
        read_ensemble(cursor)
        count = cursor.number()
        weights = struct.pack(f"<{count}f", *(at == 2 for at in range(count)))
        self.parts["neural"] = cursor.data[: cursor.at] + weights

    def retry_greedily(self) -> None:
        """Sets `retry_beam` to 1. The text keeps its length, which stands before it."""
        old = f"retry_beam = {self.configuration()['notam']['retry_beam']}".encode()
        new = b"retry_beam = 1".ljust(len(old))
        self.parts["configuration"] = self.parts["configuration"].replace(old, new)


def read_ensemble(cursor: Cursor) -> tuple[str, list[dict[str, Matrix]]]:
    alphabet = "".join(chr(cursor.number()) for _ in range(cursor.number()))
    return alphabet, [read_net(cursor) for _ in range(cursor.number())]


def read_net(cursor: Cursor) -> dict[str, Matrix]:
    cell, *_sizes = (cursor.number() for _ in range(7))
    if cell != 0:
        raise RuntimeError("the model's networks are no GRUs")
    tensors = {}
    for _ in range(cursor.number()):
        name, rows, columns = cursor.text(), cursor.number(), cursor.number()
        tensors[name] = Matrix(rows, columns, cursor.take(2 * cursor.number()))
    return tensors
