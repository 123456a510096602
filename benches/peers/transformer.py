"""The NOTAM transformer beside one of the same sizes in CTranslate2."""

import json
from collections.abc import Iterator
from itertools import cycle, islice

from .bench import Bench, call
from .subwords import Subwords
from .table import Row, race

MESSAGES = 4000
# The characters that normwerk puts into one batch.
BATCH_CHARACTERS = 6400


def decoding(bench: Bench) -> Iterator[Row]:
    """Greedy decoding of the test messages that the transformer reads in one piece.

    Messages whose output the guard refuses are left out, since normwerk searches those twice. The
    rest are repeated to fill the input; neither side has a cache. CTranslate2 has no pointer, so it
    can't take the model's weights. It gets random ones, and is led along the subwords of normwerk's
    outputs, so that it takes as many steps for each message.

    normwerk: `normalize --system nmt` without the time for starting up. That includes JSON in and
    out, subwords, the pointer and its gate, the guard, and a second greedy search for the messages
    that only that one gets past the guard.
    CTranslate2: `translate_batch` alone, on ready subwords and after a warm-up, at the faster of
    normwerk's batch size and eight times that; see `ctranslate2_decode`.
    """
    path = bench.model("notam")
    parts, configuration = bench.export(path)
    merges, settings = json.loads((parts / "subwords.json").read_text()), configuration["notam"]
    subwords = Subwords([(first, second) for first, second in merges])
    if (settings["beam"], settings["retry_beam"]) != (1, 1):
        raise RuntimeError("the NOTAM model must have `beam = 1` and `retry_beam = 1`")

    texts = (json.loads(line)["text"].strip() for line in bench.lines(bench.notams / "test.jsonl"))
    short = [json.dumps({"text": text}) for text in texts if len(text) <= settings["longest"]]
    command = [bench.normwerk, "normalize", "-m", path, "--system", "nmt", *bench.placement]
    results = call(*command, bench.write("short.jsonl", short)).split("\n")
    passed = [line for line, result in zip(short, results) if has_passed(result)]
    if not passed:
        raise RuntimeError("the guard refuses all outputs of this model")

    ours, results = bench.decode(
        "messages.jsonl", bench.part(list(islice(cycle(passed), MESSAGES))), path
    )
    records = [json.loads(result) for result in results]
    sources = [subwords.encode(record["text"]) for record in records]
    targets = [subwords.encode(record["normalized"]) for record in records]
    stack, batch = settings["transformer"]["stack"], BATCH_CHARACTERS // settings["longest"]
    job = {"stack": stack, "symbols": subwords.symbols, "sources": sources, "targets": targets}
    work = (
        f"transformer decoding, {stack['layers']} layers of width {stack['width']}, "
        f"{len(records):,} messages ({len(passed):,} distinct), {bench.where}"
    )
    steps = sum(len(target) + 1 for target in targets)
    for precision in ("float32", "int8"):
        batches = [batch, 8 * batch]
        peer, report = bench.peer("ctranslate2_decode", **job, batches=batches, precision=precision)
        name = f"CTranslate2 in {precision}, batch {report['batch']}"
        yield race(work, steps, "subwords", ours, name, peer, 1.0)


def has_passed(result: str) -> bool:
    """Whether the text in a line of output is the transformer's own."""
    record = json.loads(result)
    return "confidence" in record and not {"review", "not_english"} & set(record.get("flags", []))
