"""The network of `nets/src/rnn` in PyTorch's own layers, run eagerly."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, embedding
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

BOUNDARY = 0


def prepare(job: dict[str, Any]) -> str:
    """Sets PyTorch up for a job, and returns the device."""
    torch.set_num_threads(job["threads"])
    torch.set_flush_denormal(True)
    torch.manual_seed(1)
    return str(job["device"])


def padded(sequences: list[list[int]], device: str) -> Tensor:
    """[sequences, longest + 1], with a boundary after each."""
    width = max(map(len, sequences)) + 1
    rows = [sequence + [BOUNDARY] * (width - len(sequence)) for sequence in sequences]
    return torch.tensor(rows, device=device)


@dataclass
class Memory:
    """What the decoder has for each row of a batch."""

    annotations: Tensor  # [rows, source symbols, 2 * encoder]
    keys: Tensor  # [rows, source symbols, attention]
    padding: Tensor  # [rows, source symbols]: 0, or minus infinity
    state: Tensor  # [rows, decoder]
    context: Tensor  # [rows, 2 * encoder]

    def first(self, rows: int) -> "Memory":
        return Memory(*(part[:rows] for part in vars(self).values()))

    def select(self, rows: Tensor) -> "Memory":
        return Memory(*(part.index_select(0, rows) for part in vars(self).values()))


class Net:
    def __init__(self, shape: dict[str, int], symbols: int, device: str, noise: float = 0) -> None:
        width, context, state = shape["embedding"], 2 * shape["encoder"], shape["decoder"]
        self.device, self.noise = device, noise
        self.layers = nn.ModuleDict(
            {
                "source": nn.Embedding(symbols, width),
                "target": nn.Embedding(symbols, width),
                "encoder": nn.GRU(width, shape["encoder"], batch_first=True, bidirectional=True),
                "start": nn.Linear(context, state),
                "decoder": nn.GRUCell(width + context, state),
                "key": nn.Linear(context, shape["attention"]),
                "query": nn.Linear(state, shape["attention"]),
                "scorer": nn.Linear(shape["attention"], 1, bias=False),
                "maxout": nn.Linear(width + state + context, 2 * shape["maxout"]),
                "output": nn.Linear(shape["maxout"], symbols),
            }
        ).to(device)

    def load(self, tensors: dict[str, Tensor]) -> "Net":
        """Takes the weights of one of normwerk's networks."""

        def stored(name: str) -> Tensor:
            return tensors[name].float()

        weights = {f"{side}.weight": stored(f"{side}.embedding") for side in ("source", "target")}
        weights["scorer.weight"] = stored("attention.scorer")
        linear_layers = {
            "encoder.{}_ih_l0": ["forward.input"],
            "encoder.{}_hh_l0": ["forward.recurrent"],
            "encoder.{}_ih_l0_reverse": ["backward.input"],
            "encoder.{}_hh_l0_reverse": ["backward.recurrent"],
            "start.{}": ["decoder.start"],
            "decoder.{}_ih": ["decoder.input", "decoder.context"],
            "decoder.{}_hh": ["decoder.recurrent"],
            "key.{}": ["attention.key"],
            "query.{}": ["attention.query"],
            "maxout.{}": ["maxout.symbol", "maxout.state"],
            "output.{}": ["output"],
        }
        for name, parts in linear_layers.items():
            weights[name.format("weight")] = torch.cat([stored(f"{p}.weight") for p in parts]).T
            weights[name.format("bias")] = stored(f"{parts[0]}.bias")[0]
        self.layers.load_state_dict(weights)
        return self

    def drop(self, values: Tensor) -> Tensor:
        return dropout(values, self.noise) if self.noise else values

    def embed(self, side: str, symbols: Tensor) -> Tensor:
        return embedding(symbols, self.drop(self.layers[side].weight))

    def read(self, sources: list[list[int]]) -> Memory:
        lengths = torch.tensor([len(source) + 1 for source in sources])
        embedded = self.embed("source", padded(sources, self.device))
        if lengths.min() == lengths.max():
            annotations, _ = self.layers["encoder"](embedded)
        else:
            packed = pack_padded_sequence(embedded, lengths, batch_first=True, enforce_sorted=False)
            annotations, _ = pad_packed_sequence(self.layers["encoder"](packed)[0], True)
        annotations = self.drop(annotations.contiguous())
        beyond = torch.arange(annotations.size(1)) >= lengths[:, None]
        padding = torch.where(beyond, -torch.inf, 0.0).to(self.device)
        context = annotations[:, 0]
        state = self.layers["start"](context).tanh()
        return Memory(annotations, self.layers["key"](annotations), padding, state, context)

    def step(self, memory: Memory, embedded: Tensor) -> Memory:
        state = self.layers["decoder"](torch.cat([embedded, memory.context], 1), memory.state)
        hidden = (memory.keys + self.layers["query"](state)[:, None]).tanh_()
        attention = (self.layers["scorer"](hidden).squeeze(2) + memory.padding).softmax(1)
        context = attention[:, None].bmm(memory.annotations).squeeze(1)
        return Memory(memory.annotations, memory.keys, memory.padding, state, context)

    def predict(self, embedded: Tensor, states: Tensor, contexts: Tensor) -> Tensor:
        """The logits of the next symbols."""
        features = torch.cat([embedded, self.drop(torch.cat([states, contexts], 1))], 1)
        return self.layers["output"](torch.maximum(*self.layers["maxout"](features).chunk(2, 1)))
