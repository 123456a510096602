"""A tiny model and a running server, from the binary in $NORMWERK."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

NOUNS = ["ziit\tZeit", "freud\tFreude", "huus\tHaus", "muus\tMaus", "wii\tWein", "chind\tKind"]
STARTS = ["mer\twir\nhänd\thaben\nkei\tkeine", "gib\tgib\nmer\tmir", "hüt\theute\nhani\thabe ich"]
TINY_NETWORK = """[neural]
size = 1
shape = { embedding = 8, encoder = 8, decoder = 8, attention = 8, maxout = 8 }
schedule = { epochs = 2 }
"""


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("model")
    corpus = "".join(f"{start}\n{noun}\n\n" for noun in NOUNS for start in STARTS)
    (folder / "train.tsv").write_text(4 * corpus, encoding="utf-8")
    (folder / "tiny.toml").write_text(TINY_NETWORK)
    train = ["train", "train.tsv", "--config", "tiny.toml", "-o", "m.model"]
    subprocess.run([os.path.abspath(os.environ["NORMWERK"]), *train], cwd=folder, check=True)
    return folder / "m.model"


@pytest.fixture
def serve(tiny_model: Path) -> Iterator[Callable[..., str]]:
    """Starts a server with some more arguments, and gives its URL."""
    with ExitStack() as servers:

        def start(*arguments: str, model: str | Path = tiny_model) -> str:
            line = [os.environ["NORMWERK"], "serve", "--port", "0", "-m", str(model), *arguments]
            server = servers.enter_context(subprocess.Popen(line, stderr=subprocess.PIPE))
            servers.callback(server.kill)
            assert server.stderr
            news: str = server.stderr.readline().decode()
            assert news.startswith("listening on "), news
            return news.split()[-1]

        yield start
