"""The review page, in the chromium on PATH."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

Serve = Callable[..., str]
TINY_TRANSFORMER = """preset = "notam"
[notam]
transformer.stack = { layers = 1, heads = 2, width = 32, feed_forward = 32 }
schedule = { warmup = 20, batch = 100, epochs = 20, learning_rate = 0.005 }
"""
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    path = shutil.which("chromium")
    assert path, "chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, chromium_sandbox=os.geteuid() != 0)


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        yield context.new_page()


def paste(page: Page, url: str, text: str) -> None:
    page.goto(url)
    page.get_by_label("Paste text").fill(text)
    page.get_by_role("button", name="Normalize").click()
    expect(page.locator("#segments li").first).to_be_visible()


def upload(page: Page, name: str, content: bytes) -> None:
    expect(page.locator("#start")).to_be_visible()
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": content})


def retype(page: Page, form: str) -> None:
    page.keyboard.press("e")
    page.keyboard.press("Delete")
    page.keyboard.type(form)
    page.keyboard.press("Enter")


def download(page: Page, button: str) -> str:
    with page.expect_download() as started:
        page.get_by_role("button", name=button, exact=True).click()
    return started.value.path().read_bytes().decode()


def test_a_review_by_keyboard(page: Page, serve: Serve, tiny_model: Path, tmp_path: Path) -> None:
    url, asked = serve(), []
    page.on("request", lambda request: asked.append(request.url))
    paste(page, url, "hüt hani 😀 luus\ngib mer huus\nhüt  hani fiin")
    source, forms = page.locator("#source"), page.locator(".unit > :last-child")
    expect(page.locator(".doubtful > :first-child")).to_have_text(["luus", "fiin"])
    expect(source).to_have_text("luus")
    retype(page, "Läuse")
    expect(source).to_have_text("fiin")
    retype(page, "")
    for _ in range(4):
        page.keyboard.press("ArrowLeft")
    expect(source).to_have_text("mer")
    page.keyboard.press("2")
    expect(forms.nth(5)).to_have_text("wir")

    page.reload()
    expect(source).to_have_text("mer")
    expect(page.get_by_role("status")).to_have_text("0 doubtful, 3 corrected")
    assert download(page, "Result") == "heute habe ich 😀 Läuse\ngib wir Haus\nheute  habe ich"
    page.keyboard.press("u")
    assert download(page, "Training pairs") == (
        "hüt\theute\nhani\thabe ich\n😀\t😀\nluus\tLäuse\n\nhüt\theute\nhani\thabe ich\nfiin\t\n"
    )
    (tmp_path / "own.tsv").write_text(download(page, "Corrections"), encoding="utf-8")
    line = [os.environ["NORMWERK"], "normalize", "-m", str(tiny_model), "--overrides"]
    text = "gib mer luus fiin"
    output = subprocess.check_output([*line, tmp_path / "own.tsv"], input=text, encoding="utf-8")
    assert output == "gib mir Läuse"
    assert all(address.startswith((url, "blob:", "data:")) for address in asked)


def test_a_join_is_one_rule_and_conflicts_make_none(page: Page, serve: Serve) -> None:
    paste(page, serve(), "huus luus\nfiin\nfiin")
    for number, form in enumerate(["Hauslaus", "", "fein", "lecker"]):
        page.locator(".unit").nth(number).click()
        retype(page, form)
    assert download(page, "Corrections") == "huus luus\tHauslaus\n"
    expect(page.get_by_role("alert")).to_contain_text("several forms: fiin")


def test_markup_stays_text(page: Page, serve: Serve) -> None:
    markup = "<img src=x onerror=document.title=1> <script>document.title=2</script> &amp;"
    page.goto(serve())
    page.get_by_label("More options").fill("--token-rows")
    upload(page, "<img src=x>.tsv", markup.encode())
    expect(page.locator("#source")).to_have_text(markup)
    retype(page, "<img src=y>")
    expect(page.locator(".unit > *")).to_have_text([markup, "<img src=y>"])
    expect(page.locator("#title")).to_have_text("<img src=x>.tsv")
    page.get_by_role("link", name="normwerk").click()
    expect(page.locator("#saved a")).to_have_text("<img src=x>.tsv")
    upload(page, "<img src=z>.txt", b"h\xfct")
    expect(page.get_by_role("alert")).to_contain_text("<img src=z>.txt, line 1")
    assert (page.title(), page.locator("body img, body script").count()) == ("normwerk", 0)


def test_files_keep_their_format_and_their_corrections(page: Page, serve: Serve) -> None:
    page.goto(serve())
    page.get_by_label("Encoding").select_option("windows-1252")
    upload(page, "first.tsv", "hüt\tADV\r\nluus\tN\r\n\r\nluus\tN\r\n".encode("cp1252"))
    expect(page.locator("#source")).to_have_text("luus")
    page.get_by_label("Your form").fill("Läuse")
    page.get_by_role("button", name="here and in 1 more").click()
    paste(page, page.url.split("#")[0], "gib mer wii")
    page.get_by_role("link", name="normwerk").click()
    page.get_by_role("link", name="first.tsv").click()
    assert download(page, "Result") == "hüt\tADV\theute\r\nluus\tN\tLäuse\r\n\r\nluus\tN\tLäuse\r\n"

    page.get_by_role("link", name="normwerk").click()
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator("#saved li", has_text="first.tsv").get_by_role("button").click()
    expect(page.locator("#saved a")).to_have_text(["pasted.txt"])
    assert "Läuse" not in page.evaluate("Object.values(localStorage)")


def test_doubtful_words_are_found_on_other_pages(page: Page, serve: Serve) -> None:
    paste(page, serve(), "luus\n" + 600 * "hüt hani ziit\n" + "fiin")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#page")).to_have_text("page 2 of 2")
    expect(page.locator(".doubtful")).to_be_in_viewport()
    expect(page.locator("#source")).to_have_text("fiin")


def test_the_heat_map(page: Page, serve: Serve) -> None:
    paste(page, serve(), "hüt")
    expect(page.locator("#attention th")).to_have_text(["", *"hüt", *"heute"])
    shares = page.locator("#attention td").evaluate_all("all => all.map(it => parseInt(it.title))")
    assert len(shares) == 15
    assert all(0 < sum(shares[at : at + 3]) <= 102 for at in range(0, 15, 3))


def test_a_pointer_generator_shows_its_edits_and_what_it_copies(
    page: Page, serve: Serve, tmp_path: Path
) -> None:
    pairs = "".join(f"STAND {n} CLOSED\tSTAND {n} CLSD.\n" for n in range(100, 700))
    (tmp_path / "pairs.tsv").write_text(pairs)
    (tmp_path / "tiny.toml").write_text(TINY_TRANSFORMER)
    train = ["train", "pairs.tsv", "--config", "tiny.toml", "-o", "n.model"]
    subprocess.run([os.path.abspath(os.environ["NORMWERK"]), *train], cwd=tmp_path, check=True)
    paste(page, serve(model=tmp_path / "n.model"), "STAND 333 CLOSED")
    page.get_by_role("button", name="CLOSED CLSD").click()
    expect(page.locator("#facts")).to_contain_text("abbreviation")
    expect(page.locator("#attention .copied").first).to_have_text("copied")
    rows = page.locator("#attention tr").evaluate_all(
        "all => all.slice(1).map(row => [row.cells[0].textContent, row.cells[1].textContent])"
    )
    assert "".join(subword for subword, _ in rows) == "STAND333CLSD."
    copied = {subword: int(share.rstrip("%")) for subword, share in rows}
    assert copied["CLSD"] < 50 < max(copied.values())


def test_flags_and_the_text_between_edits(page: Page, serve: Serve) -> None:
    """Some models return units only where they change something."""
    edit = {"source": "CLOSED", "normalized": "CLSD", "start": 6, "end": 12}
    unit = {**edit, "confidence": 1, "category": "new", "alternatives": []}
    results = [{"text": "😀 RWY CLOSED NOW", "units": [unit], "flags": ["review"]}]
    page.route("**/v1/file/read", lambda route: route.fulfill(json={"results": results}))
    paste(page, serve(), "any")
    shown = page.locator(":is(.unit, .kept) > :last-child")
    expect(shown).to_have_text(["😀", "RWY", "CLSD", "NOW"])
    expect(page.locator(".changed > :first-child")).to_have_text("CLOSED")
    expect(page.locator(".flag")).to_have_text("review")


def test_the_page_asks_for_the_token(page: Page, serve: Serve) -> None:
    url = serve("--token", "sesame")
    page.goto(url)
    page.get_by_label("needs its token").fill("sesame")
    page.keyboard.press("Enter")
    expect(page.locator("#login")).to_be_hidden()
    paste(page, url, "hüt")
    assert download(page, "Result") == "heute"
