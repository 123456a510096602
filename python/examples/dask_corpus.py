"""Normalizes text files, a message a line, on a Dask cluster.

    python dask_corpus.py 'chats/*.txt' normalized --scheduler tcp://HOST:8786

Writes the lines, in order, to numbered files in the output folder. The workers need the package
normwerk and the same paths for the texts, but not the model file.
"""

import argparse
from collections.abc import Iterable

import dask.bag
from dask.delayed import delayed
from distributed import Client

from normwerk import Normalizer


def normalize(lines: Iterable[str], model: Normalizer) -> list[str]:
    return [result.normalized for result in model.normalize(line.rstrip("\r\n") for line in lines)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", help="a pattern or a file")
    parser.add_argument("folder", help="where the results go")
    parser.add_argument("--model", default="gsw")
    parser.add_argument("--scheduler", help="its address [default: a cluster on this machine]")
    parser.add_argument("--block", default="1MiB", help="the text in one task")
    arguments = parser.parse_args()

    with Client(arguments.scheduler) as client:
        # Each worker unpickles the model once, and keeps it for all of its tasks.
        model = delayed(client.scatter(Normalizer(arguments.model), broadcast=True, hash=False))
        lines = dask.bag.read_text(arguments.files, blocksize=arguments.block)
        results = lines.map_partitions(normalize, model)
        results.to_textfiles(f"{arguments.folder}/*.txt", last_endline=True)


if __name__ == "__main__":
    main()
