"""The peer for training: prints the seconds that PyTorch takes for a job's epochs.

The encoder is a packed `nn.GRU`, the decoder drops the rows that have ended, the output layer runs
once for all steps, and the optimizer is fused. The learning rate is constant.
"""

import json
import random
import sys
import time
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pack_padded_sequence

from .torch_net import Net, padded, prepare

Example = tuple[list[int], list[int]]

# As in normwerk, this many batches are sorted by length together.
POOL = 4
WARM_UP = 5


def batches(examples: list[Example], size: int) -> list[list[Example]]:
    """An epoch's batches. Each has its longest target first."""
    shuffled, result = random.sample(examples, len(examples)), []
    for start in range(0, len(shuffled), POOL * size):
        pool = sorted(shuffled[start : start + POOL * size], key=lambda pair: -len(pair[1]))
        result += [pool[at : at + size] for at in range(0, len(pool), size)]
    random.shuffle(result)
    return result


def loss(net: Net, batch: list[Example], smoothing: float) -> Tensor:
    memory = net.read([source for source, _ in batch])
    targets = padded([target for _, target in batch], net.device)
    lengths = [len(target) + 1 for _, target in batch]
    expected = pack_padded_sequence(targets, lengths, batch_first=True)
    fed = pack_padded_sequence(targets.roll(1, 1), lengths, batch_first=True)
    embedded, states, contexts = net.embed("target", fed.data), [], []
    for step in embedded.split(fed.batch_sizes.tolist()):
        if len(step) < len(memory.state):
            memory = memory.first(len(step))
        memory = net.step(memory, step)
        states.append(memory.state)
        contexts.append(memory.context)
    logits = net.predict(embedded, torch.cat(states), torch.cat(contexts))
    return cross_entropy(logits, expected.data, label_smoothing=smoothing)


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text("utf-8"))
    random.seed(1)
    alphabet = sorted({char for pair in job["pairs"] for side in pair for char in side})
    number = {char: at for at, char in enumerate(alphabet, 1)}
    examples = [([number[c] for c in a], [number[c] for c in b]) for a, b in job["pairs"]]
    schedule = job["schedule"]
    net = Net(job["shape"], len(alphabet) + 1, prepare(job), schedule["dropout"])
    parameters = list(net.layers.parameters())
    optimizer = torch.optim.AdamW(
        parameters,
        schedule["learning_rate"],
        (0.9, 0.98),
        1e-9,
        schedule["weight_decay"],
        fused=True,
    )

    def learn(epoch: list[list[Example]]) -> float:
        """The mean loss. Reading it waits for a GPU."""
        losses = []
        for batch in epoch:
            optimizer.zero_grad()
            value = loss(net, batch, schedule["label_smoothing"])
            value.backward()
            torch.nn.utils.clip_grad_norm_(parameters, schedule["clip"], foreach=True)
            optimizer.step()
            losses.append(value.detach())
        return float(torch.stack(losses).mean())

    learn(batches(examples, schedule["batch"])[:WARM_UP])
    start = time.perf_counter()
    losses = [learn(batches(examples, schedule["batch"])) for _ in range(schedule["epochs"])]
    print(json.dumps({"seconds": time.perf_counter() - start, "losses": losses}))


if __name__ == "__main__":
    main()
