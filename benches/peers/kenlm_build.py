"""Builds `kenlm_query.cc` with KenLM's source distribution from PyPI."""

import sys
import tarfile
from pathlib import Path

from .bench import HERE, HOME, call

VERSION = "0.3.0"
# KenLM's own flags, and link-time optimization, so that it is inlined into the loop as ours is.
FLAGS = ["-std=c++11", "-O3", "-DNDEBUG", "-DKENLM_MAX_ORDER=6", "-flto", "-w", "-pthread"]


def sources() -> Path:
    folder = HOME / f"kenlm-{VERSION}"
    if not folder.exists():
        download = ["download", "--no-deps", "--no-binary=kenlm", f"kenlm=={VERSION}", "-d", HOME]
        call(sys.executable, "-m", "pip", *download)
        with tarfile.open(f"{folder}.tar.gz") as archive:
            archive.extractall(HOME, filter="data")
    return folder


def query_program() -> Path:
    program, loop = HOME / f"kenlm-{VERSION}-query", HERE / "kenlm_query.cc"
    if not program.exists() or program.stat().st_mtime < loop.stat().st_mtime:
        print("building KenLM", file=sys.stderr)
        root = sources()
        folders = ("lm", "util", "util/double-conversion")
        files = sorted(file for folder in folders for file in (root / folder).glob("*.cc"))
        library = [file for file in files if not file.stem.endswith(("main", "test"))]
        call("g++", *FLAGS, "-I", root, loop, *library, "-o", program)
    return program
