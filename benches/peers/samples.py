"""Lines of text as a file of each format that normwerk can't convert to."""

import json
from collections.abc import Callable, Iterable, Iterator
from html import escape


def telegram(lines: list[str]) -> Iterator[str]:
    about = {"type": "message", "date": "2024-03-24T12:00:00", "from": "Anna", "from_id": "user1"}
    messages = (
        {"id": at, **about, "text": line, "text_entities": [{"type": "plain", "text": line}]}
        for at, line in enumerate(lines)
    )
    yield '{"name": "Anna", "type": "personal_chat", "messages": ['
    yield ",\n".join(map(json.dumps, messages))
    yield "]}"


def webanno(lines: list[str]) -> Iterator[str]:
    yield "#FORMAT=WebAnno TSV 3.3\n"
    start = 0
    for sentence, line in enumerate(lines, 1):
        words = [word for word in line.split() if word.isalpha()] or ["und"]
        yield f"\n#Text={' '.join(words)}"
        for token, word in enumerate(words, 1):
            yield f"{sentence}-{token}\t{start}-{start + len(word)}\t{word}\t"
            start += len(word) + 1


def elan(lines: list[str]) -> Iterator[str]:
    yield '<ANNOTATION_DOCUMENT FORMAT="3.0"><HEADER/><TIME_ORDER>'
    for at in range(len(lines) + 1):
        yield f'<TIME_SLOT TIME_SLOT_ID="ts{at}" TIME_VALUE="{2000 * at}"/>'
    yield '</TIME_ORDER><TIER LINGUISTIC_TYPE_REF="speech" TIER_ID="Anna">'
    for at, line in enumerate(lines):
        yield (
            f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{at}" TIME_SLOT_REF1="ts{at}" '
            f'TIME_SLOT_REF2="ts{at + 1}"><ANNOTATION_VALUE>{escape(line)}</ANNOTATION_VALUE>'
            "</ALIGNABLE_ANNOTATION></ANNOTATION>"
        )
    yield '</TIER><LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="speech" TIME_ALIGNABLE="true"/>'
    yield "</ANNOTATION_DOCUMENT>"


def exmaralda(lines: list[str]) -> Iterator[str]:
    yield '<basic-transcription><head><speakertable><speaker id="S"/></speakertable></head>'
    yield "<basic-body><common-timeline>"
    for at in range(len(lines) + 1):
        yield f'<tli id="T{at}" time="{2 * at}"/>'
    yield '</common-timeline><tier id="TIE0" speaker="S" category="v" type="t">'
    for at, line in enumerate(lines):
        yield f'<event start="T{at}" end="T{at + 1}">{escape(line)}. </event>'
    yield "</tier></basic-body></basic-transcription>"


WRITERS: dict[str, Callable[[list[str]], Iterable[str]]] = {
    "text": lambda lines: lines,
    "jsonl": lambda lines: (json.dumps({"text": line}) for line in lines),
    "whatsapp": lambda lines: (f"24.03.24, 12:00 - Anna: {line}" for line in lines),
    "telegram": telegram,
    "webanno": webanno,
    "elan": elan,
    "exmaralda": exmaralda,
}
