"""Encodes text as `src/text/bpe.rs` does."""

import re
from itertools import pairwise

FIRST_MERGED = 257
WORD = re.compile(r" ?(?:[^\W\d_]{1,24}|\d{1,24}|.)", re.DOTALL)


class Subwords:
    def __init__(self, merges: list[tuple[int, int]]) -> None:
        self.merged = {pair: symbol for symbol, pair in enumerate(merges, FIRST_MERGED)}
        self.symbols = FIRST_MERGED + len(merges)

    def encode(self, text: str) -> list[int]:
        words = WORD.findall(" " + text.replace("\n", "\n "))
        return [symbol for word in words for symbol in self.encode_word(word)]

    def encode_word(self, word: str) -> list[int]:
        symbols = [byte + 1 for byte in word.encode()]
        while True:
            pairs = enumerate(pairwise(symbols))
            known = [(self.merged[pair], at) for at, pair in pairs if pair in self.merged]
            if not known:
                return symbols
            symbol, at = min(known)
            symbols[at : at + 2] = [symbol]
