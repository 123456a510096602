"""The peer for the transformer: prints the seconds that CTranslate2 takes for a job's messages.

Each target is given as a prefix. CTranslate2 then computes and chooses at each step as usual, and
replaces its choice. The end has so high a bias that it follows the prefix at once. The library
sorts by length itself, and gives each thread batches of its own.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

# CTranslate2 imports PyTorch for its converters if it can, which would count as its memory.
sys.modules["torch"] = None  # type: ignore[assignment]

import ctranslate2
import numpy as np

# As in normwerk, symbol 0 starts and ends a sequence.
BOUNDARY = "0"
WARM_UP = 64


def write_model(stack: dict[str, int], symbols: int, folder: str) -> None:
    """A post-norm transformer with ReLU, sinusoids and random weights."""
    random, width = np.random.default_rng(1), stack["width"]
    spec = ctranslate2.specs.TransformerSpec.from_config(
        stack["layers"], stack["heads"], pre_norm=False
    )

    def weights(rows: int, columns: int) -> Any:
        return random.normal(0, columns**-0.5, (rows, columns)).astype(np.float32)

    def linear(layer: Any, inputs: int, outputs: int) -> None:
        layer.weight, layer.bias = weights(outputs, inputs), np.zeros(outputs, np.float32)

    def block(part: Any, layers: list[Any], sizes: list[tuple[int, int]]) -> None:
        part.layer_norm.gamma = np.ones(width, np.float32)
        part.layer_norm.beta = np.zeros(width, np.float32)
        for layer, (inputs, outputs) in zip(layers, sizes, strict=True):
            linear(layer, inputs, outputs)

    square, hidden = (width, width), stack["feed_forward"]
    for layer in [*spec.encoder.layer, *spec.decoder.layer]:
        block(layer.self_attention, layer.self_attention.linear, [(width, 3 * width), square])
        feed = layer.ffn
        block(feed, [feed.linear_0, feed.linear_1], [(width, hidden), (hidden, width)])
    for layer in spec.decoder.layer:
        block(layer.attention, layer.attention.linear, [square, (width, 2 * width), square])
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = weights(symbols, width)
    linear(spec.decoder.projection, width, symbols)
    spec.decoder.projection.bias[int(BOUNDARY)] = 20

    vocabulary = [str(symbol) for symbol in range(symbols)]
    spec.register_source_vocabulary(vocabulary)
    spec.register_target_vocabulary(vocabulary)
    spec.config.bos_token = spec.config.eos_token = spec.config.decoder_start_token = BOUNDARY
    spec.config.unk_token, spec.config.add_source_eos = vocabulary[1], True
    spec.validate()
    spec.optimize(quantization="float32")
    spec.save(folder)


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text("utf-8"))
    sources, targets = ([list(map(str, row)) for row in job[key]] for key in ("sources", "targets"))
    with tempfile.TemporaryDirectory() as folder:
        write_model(job["stack"], job["symbols"], folder)
        translator = ctranslate2.Translator(
            folder,
            job["device"],
            compute_type=job["precision"],
            inter_threads=job["threads"],
            intra_threads=1,
        )
    options = {"beam_size": 1, "max_decoding_length": max(map(len, targets)) + 2}
    translator.translate_batch(sources[:WARM_UP], targets[:WARM_UP], **options)
    reports = []
    for size in job["batches"]:
        start = time.perf_counter()
        results = translator.translate_batch(sources, targets, max_batch_size=size, **options)
        reports.append((time.perf_counter() - start, size))
        if [result.hypotheses[0] for result in results] != targets:
            sys.exit("CTranslate2 did not take the steps that it was given")
    print(json.dumps(dict(zip(("seconds", "batch"), min(reports)))))


if __name__ == "__main__":
    main()
