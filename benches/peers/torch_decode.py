"""The peer for beam decoding: prints PyTorch's outputs for a job's words, and its seconds.

Words are batched by length, no gradients are kept, and only live hypotheses are fed to the networks.
"""

import json
import sys
import time
from pathlib import Path

import torch
from safetensors.torch import load_file

from .torch_net import BOUNDARY, Net, prepare

WARM_UP = 64


def search(nets: list[Net], sources: list[list[int]], beam: int, margin: float) -> list[list[int]]:
    """The best output for each source, by the mean of the networks' log-probabilities.

    As in normwerk, complete hypotheses take no place in the beam, and a word is done when no
    other is within `margin` of the best.
    """
    device, words = nets[0].device, len(sources)
    memories = [net.read(sources) for net in nets]
    limits = torch.tensor([2 * len(source) + 12 for source in sources], device=device)
    best = torch.full((words,), -torch.inf, device=device)
    outputs = torch.full((words, int(limits.max()) + 1), BOUNDARY, device=device)
    # For each live hypothesis: its word, its place in that word's beam, its score and its symbols.
    word = torch.arange(words, device=device)
    place, score, history = torch.zeros_like(word), torch.zeros_like(best), outputs[:, :1].clone()
    while len(word):
        totals, length = score[:, None], history.size(1) - 1
        for at, net in enumerate(nets):
            embedded = net.embed("target", history[:, -1])
            memories[at] = memory = net.step(memories[at], embedded)
            logs = net.predict(embedded, memory.state, memory.context).log_softmax(1)
            totals = totals.add(logs, alpha=1 / len(nets))

        running, group = word.unique_consecutive(return_inverse=True)
        grid = totals.new_full((len(running), beam, totals.size(1)), -torch.inf)
        grid[group, place] = totals
        rows = word.new_zeros(len(running), beam)
        rows[group, place] = torch.arange(len(word), device=device)

        ended, which = grid[:, :, BOUNDARY].max(1)
        better = ((ended > best[running]) & (length > 0)).nonzero().squeeze(1)
        best[running[better]] = ended[better]
        outputs[running[better], :length] = history[rows[better, which[better]], 1:]

        grid[:, :, BOUNDARY] = -torch.inf
        top, choice = grid.flatten(1).topk(beam)
        floor = torch.maximum(top[:, 0], best[running]) - margin
        alive = (top >= floor[:, None]) & (limits[running] > length)[:, None]
        group, place = alive.nonzero(as_tuple=True)
        word, score, choice = running[group], top[group, place], choice[group, place]
        parents = rows[group, choice // grid.size(2)]
        history = torch.cat([history[parents], (choice % grid.size(2))[:, None]], 1)
        memories = [memory.select(parents) for memory in memories]
    return [row[: row.index(BOUNDARY)] for row in outputs.tolist()]


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text("utf-8"))
    parts = Path(job["parts"])
    alphabet = json.loads((parts / "alphabet.json").read_text("utf-8"))
    stored = [load_file(path) for path in sorted(parts.glob("network-*.safetensors"))]
    number, device = {char: at for at, char in enumerate(alphabet, 1)}, prepare(job)
    nets = [Net(job["shape"], len(alphabet) + 1, device).load(tensors) for tensors in stored]

    def decode(words: list[str], size: int) -> list[str]:
        ordered, found = sorted(words, key=len), {}
        for start in range(0, len(ordered), size):
            batch = ordered[start : start + size]
            sources = [[number[char] for char in word] for word in batch]
            for word, symbols in zip(batch, search(nets, sources, job["beam"], job["margin"])):
                found[word] = "".join(alphabet[symbol - 1] for symbol in symbols)
        return [found[word] for word in words]

    reports = []
    with torch.inference_mode():
        decode(job["words"][:WARM_UP], WARM_UP)
        for size in job["batches"]:
            start = time.perf_counter()
            outputs = decode(job["words"], size)
            reports.append((time.perf_counter() - start, size, outputs))
    print(json.dumps(dict(zip(("seconds", "batch", "outputs"), min(reports)))))


if __name__ == "__main__":
    main()
