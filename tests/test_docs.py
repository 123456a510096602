"""Runs the commands of the README and the tutorial, and the examples of the Python page."""

import os
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

ROOT = Path(__file__).parents[1]
NOT_RUN = ("cargo test", "cargo install")
TIMEOUT = 600

NOUNS = ["ziit\tZeit", "freud\tFreude", "huus\tHaus", "muus\tMaus", "wii\tWein"]
STARTS = ["mer\twir\nhänd\thaben\nkei\tkeine", "hüt\theute\nhani\thabe ich"]
CORPUS = 2 * "".join(f"{start}\n{noun}\n\n" for noun in NOUNS for start in STARTS)
CHAT = "29.01.25, 18:03 - Anna: {} 😀\n29.01.25, 18:04 - Reto: {} https://example.org/hani\n"
BRIEFING = """A1234/25 NOTAMN
Q) XXAA/QFALC/IV/NBO/A/000/999/4700N00800E005
A) XXAB B) 2501010800 C) 2501311600
E) {}
"""


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def blocks(page: str, language: str) -> list[str]:
    found = re.findall(rf"^```{language}\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    assert found, f"the page has no {language} block"
    return found


def stated(pattern: str, page: str) -> tuple[str, ...]:
    """What a sentence of a page says, wherever its lines break."""
    found = re.search(pattern, " ".join(page.split()))
    assert found, f"the page no longer says: {pattern}"
    return found.groups()


class Shell:
    """Runs a page's commands in a folder, with the binary in $NORMWERK as `normwerk`."""

    def __init__(self, folder: Path, programs: Path) -> None:
        (programs / "normwerk").symlink_to(Path(os.environ["NORMWERK"]).resolve(strict=True))
        self.folder = folder
        self.environment = {**os.environ, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        self.printed: list[tuple[str, str]] = []

    def follow(self, page: str) -> None:
        for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            if not words or line.startswith(NOT_RUN):
                continue
            if words[:2] == ["normwerk", "serve"]:
                self.printed.append((line, self.serve(words)))
                continue
            targets = [words[at + 1] for at, word in enumerate(words) if word in ("-o", "--html")]
            paths = [self.folder / target for target in targets]
            before = [path.stat().st_mtime_ns if path.exists() else None for path in paths]
            self.printed.append((line, self.run(line.replace("cargo run --", "normwerk"))))
            for path, time in zip(paths, before, strict=True):
                assert path.stat().st_mtime_ns != time, f"{line}\ndid not write {path.name}"

    def run(self, line: str) -> str:
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", line],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT,
            check=False,
        )
        assert done.returncode == 0, f"{line}\n{done.stderr}"
        return done.stdout

    def serve(self, words: list[str]) -> str:
        """Gives the start page. The server takes a free port, as the usual one may be in use."""
        line = [*words, "--port", "0"]
        with subprocess.Popen(
            line, cwd=self.folder, env=self.environment, stderr=subprocess.PIPE, encoding="utf-8"
        ) as server:
            try:
                assert server.stderr
                news = server.stderr.readline()
                assert news.startswith("listening on http://127.0.0.1:"), news
                with build_opener(ProxyHandler({})).open(news.split()[-1], timeout=TIMEOUT) as page:
                    html: str = page.read().decode()
                server.terminate()
                assert server.wait(TIMEOUT) == 0
            finally:
                server.kill()
        assert "<title>normwerk</title>" in html
        return html

    def output(self, part: str) -> str:
        """What the first command with this part printed."""
        found = [output for line, output in self.printed if part in line]
        assert found, f"no command has `{part}`"
        return found[0]


@pytest.fixture
def shell(tmp_path: Path, tmp_path_factory: pytest.TempPathFactory) -> Shell:
    return Shell(tmp_path, tmp_path_factory.mktemp("programs"))


def test_the_readme(shell: Shell, tmp_path: Path) -> None:
    page = read(ROOT / "README.md")
    word, form = stated(r"Swiss German chat \(`(.+?)` → `(.+?)`\)", page)
    notam, short = stated(r"NOTAMs \(`(.+?)` → `(.+?)`\)", page)
    files = {
        "train.tsv": CORPUS,
        "test.tsv": "hüt\theute\nhani\thabe ich\nluus\tLaus\n",
        "chat.txt": f"hüt {word} ziit\n",
        "briefing.txt": BRIEFING.format(notam),
    }
    write(tmp_path, files)
    shell.follow(page)

    [first] = stated(r"The first prints `(.+?)`", page)
    assert shell.printed[0][1] == f"{first}\n"
    assert shell.output("normalize chat.txt") == f"heute {form} Zeit\n"
    assert "luus" in read(tmp_path / "report.html")
    assert "Paste text" in shell.output("serve")
    assert shell.output("briefing.txt") == BRIEFING.format(short)
    # As the first release's README had it.
    explicit = shell.run("normwerk normalize briefing.txt --from notam -m notam")
    assert explicit == BRIEFING.format(short)

    [examples] = stated(r"`(normwerk help) COMMAND` has examples", page)
    assert "Examples:" in shell.run(f"{examples} normalize")
    [completions] = stated(r"`(normwerk completions) SHELL` prints completions", page)
    assert "normalize" in shell.run(f"{completions} bash")


def test_the_tutorial(shell: Shell, tmp_path: Path) -> None:
    page = read(ROOT / "docs/tutorial.md")
    files = {
        "chat.txt": CHAT.format("hüt hani kei ziit", "chunsch morn?"),
        "chats/chat.txt": CHAT.format("hüt hani kei ziit", "merci Anna"),
        # The review page's downloads. One gold form is a slip, for `audit` to find.
        "chat.corrections.tsv": "chunsch\tkommst du\n",
        "chat.train.tsv": CORPUS + "hüt\tHütte\nhani\thabe ich\nziit\tZeit\n",
    }
    write(tmp_path, files)
    shell.follow(page)

    today = "heute habe ich keine Zeit"
    assert read(tmp_path / "chat.normalized.txt") == CHAT.format(today, "kommst morgen?")
    assert {"wir", "haben", "keine", "Zeit"} <= set(shell.output("explain").split())

    [port] = stated(r"Open `http://127\.0\.0\.1:(\d+)`", page)
    assert f"[default: {port}]" in shell.run("normwerk help serve")
    for button in ("Result", "Corrections", "Training pairs"):
        assert f"**{button}**" in page
        assert f">{button}</button>" in shell.output("serve")

    with zipfile.ZipFile(tmp_path / "chat.xlsx") as workbook:
        cells = "".join(workbook.read(name).decode() for name in workbook.namelist())
    [column] = stated(r"correct the column `(\w+)`", page)
    assert f">{column}<" in cells
    assert "habe ich" in cells
    shell.run("normwerk train chat.xlsx --config fast -o sheet.model")

    assert shell.output("--overrides") == CHAT.format(today, "kommst du morgen?")

    # The first release's tutorial named the formats. Other bytes would be refused.
    shell.run("normwerk normalize chat.txt --from whatsapp -o chat.normalized.txt")
    shell.run("normwerk normalize chat.txt --from whatsapp --to xlsx -o chat.xlsx")

    parts = [read(tmp_path / "split" / f"{name}.tsv") for name in ("train", "dev", "test")]
    assert all(parts)
    assert sorted("".join(parts).split()) == sorted(files["chat.train.tsv"].split())
    for model in ("gsw", "my.model"):
        assert "accuracy" in shell.output(f"evaluate split/test.tsv -m {model}")
    # The last model knows what its base knows.
    assert shell.run("echo öppis | normwerk normalize -m my.model") == "etwas\n"
    assert "Hütte" in shell.output("audit")
    assert parts[2].split()[0] in read(tmp_path / "report.html")


def test_the_architectures_examples_are_real_code() -> None:
    for example in blocks(read(ROOT / "docs/architecture.md"), "rust"):
        name, *lines = example.splitlines()
        source = read(ROOT / name.removeprefix("// ")).splitlines()
        assert [line for line in lines if line not in source] == [], name


def test_the_python_examples(shell: Shell, tmp_path: Path) -> None:
    write(tmp_path, dict.fromkeys(["train.tsv", "dev.tsv", "test.tsv"], CORPUS))
    printed, promised = [], []
    # Each runs in a process of its own, so it must import all that it needs.
    for example in blocks(read(ROOT / "docs/python.md"), "python"):
        write(tmp_path, {"example.py": example})
        printed += shell.run(f"{shlex.quote(sys.executable)} -X utf8 example.py").splitlines()
        promised += re.findall(r"^\s*print\(.*\)  # (.+)$", example, re.MULTILINE)

    assert promised
    assert [line for line in printed if line in promised] == promised
    assert any(line.startswith("hani habe ich ") for line in printed)
    assert any("accuracy" in line for line in printed)
    assert (
        shell.run("echo hüt hani wii | normwerk normalize -m my.model") == "heute habe ich Wein\n"
    )
