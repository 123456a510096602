"""Prints the German word list of the built-in model: word, log probability and Brown cluster.

The argument is the wheel of the PyPI package spacy-lookups-data.
"""

import gzip
import json
import re
import sys
from typing import Any
from zipfile import ZipFile

# Rarer words are mostly names and typos.
LEAST = -17.2
WORD = re.compile(r"[^\W\d_]+(?:[-'][^\W\d_]+)*\.?|[^\w\s\"]|1")


def main() -> None:
    with ZipFile(sys.argv[1]) as wheel:

        def table(name: str) -> Any:
            return json.loads(
                gzip.decompress(wheel.read(f"spacy_lookups_data/data/{name}.json.gz"))
            )

        probabilities, clusters = table("de_lexeme_prob"), table("de_lexeme_cluster")
    for word, probability in probabilities.items():
        if probability > LEAST and WORD.fullmatch(word):
            cluster = f"\tc{clusters[word]}" if clusters.get(word) else ""
            sys.stdout.buffer.write(f"{word}\t{probability:.3f}{cluster}\n".encode())


if __name__ == "__main__":
    main()
