"""The server against independent readers: dkpro-cassis for XMI, and validators for OpenAPI."""

import http.client
import json
import re
from collections.abc import Callable
from typing import Any

import jsonschema
import openapi_spec_validator
import pytest
from cassis import Cas, TypeSystem, load_cas_from_xmi

LAYER = "webanno.custom.Norm"
SEGMENTATION = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type"
TEXT = '😀👨‍👩‍👧 hüt hani ziit\r\n🇨🇭 <&"> gib mer huus'
Serve = Callable[..., str]


def call(url: str, path: str, body: object = None) -> tuple[int, Any]:
    connection = http.client.HTTPConnection(url.removeprefix("http://"))
    connection.request(*(("POST", path, json.dumps(body)) if body else ("GET", path)))
    response = connection.getresponse()
    return response.status, json.loads(response.read() or "null")


def document(text: str, *accepted: tuple[str, str], tokens: bool = True, score: bool = True) -> Cas:
    """A sentence a line. Each accepted form annotates the next place of its source."""
    types = TypeSystem()
    token, sentence = (types.create_type(f"{SEGMENTATION}.{it}") for it in ("Token", "Sentence"))
    parent = types.create_type("webanno.custom.Parent")
    types.create_feature(parent, "value", "uima.cas.String")
    layer = types.create_type(LAYER, parent.name)
    types.create_feature(layer, "inception_internal_predicted", "uima.cas.Boolean")
    if score:
        types.create_feature(layer, "value_score", "uima.cas.Double")
    cas = Cas(types, sofa_string=text)
    for kind, pattern in [(token, r"\S+"), (sentence, r"[^\r\n]+")] if tokens else []:
        cas.add_all(kind(begin=it.start(), end=it.end()) for it in re.finditer(pattern, text))
    end = 0
    for source, form in accepted:
        end = text.index(source, end) + len(source)
        cas.add(layer(begin=end - len(source), end=end, value=form))
    return cas


def request(cas: Cas, user: str = "anna", **metadata: object) -> dict[str, Any]:
    usual = {"layer": LAYER, "feature": "value", "projectId": 1, "anchoringMode": "singleToken"}
    return {
        "typeSystem": cas.typesystem.to_xml(),
        "metadata": {**usual, "crossSentence": False, **metadata},
        "document": {"xmi": cas.to_xmi(), "documentId": 1, "userId": user},
    }


def predict(url: str, cas: Cas, **metadata: object) -> Cas:
    status, answer = call(url, "/predict", request(cas, **metadata))
    assert status == 200, answer
    return load_cas_from_xmi(answer["document"], cas.typesystem)


def train(url: str, cas: Cas, **metadata: object) -> None:
    body = request(cas, **metadata)
    body["documents"] = [body.pop("document")]
    assert call(url, "/train", body) == (204, None)


def suggestions(cas: Cas) -> list[tuple[str, str]]:
    made = [it for it in cas.select(LAYER) if it.inception_internal_predicted]
    return [(it.get_covered_text(), it.value) for it in sorted(made, key=lambda it: it.begin)]


@pytest.mark.parametrize("tokens", [True, False])
def test_suggestions_stand_at_the_right_offsets(serve: Serve, tokens: bool) -> None:
    cas = document(TEXT, ("ziit", "Uhr"), tokens=tokens)
    cas.create_view("other").sofa_string = "not this text"
    answer = predict(serve(), cas)
    sources = ["hüt", "hani", "ziit", "gib", "mer", "huus"]
    forms = ["heute", "habe ich", "Zeit", "gib", "mir", "Haus"]
    assert suggestions(answer) == list(zip(sources, forms, strict=True))
    own = [it for it in answer.select(LAYER) if not it.inception_internal_predicted]
    assert [(it.get_covered_text(), it.value) for it in own] == [("ziit", "Uhr")]
    assert all(0 < it.value_score <= 1 for it in answer.select(LAYER) if it.value != "Uhr")
    assert answer.sofa_string == TEXT
    assert len(answer.select(f"{SEGMENTATION}.Token")) == tokens * len(TEXT.split())


def test_bare_documents_and_layers_without_a_score(serve: Serve) -> None:
    url = serve()
    assert suggestions(predict(url, document("", tokens=False))) == []
    cas = document("hüt", tokens=False, score=False)
    body = request(cas)
    body["document"]["xmi"] = re.sub("<cas:View.*?/>", "", body["document"]["xmi"])
    answer = load_cas_from_xmi(call(url, "/predict", body)[1]["document"], cas.typesystem)
    assert suggestions(answer) == [("hüt", "heute")]


def test_a_correction_counts_at_once_and_in_its_project_only(serve: Serve) -> None:
    url, form = serve(), '<Heim> & "Hof" 🏠'
    train(url, document(TEXT, ("huus", form)))
    assert suggestions(predict(url, document("😀 huus"))) == [("huus", form)]
    assert suggestions(predict(url, document("😀 huus"), projectId=2)) == [("huus", "Haus")]
    assert call(url, "/v1/normalize", {"texts": ["huus"]})[1]["results"][0]["normalized"] == "Haus"
    train(url, document(TEXT))
    assert suggestions(predict(url, document("😀 huus"))) == [("huus", "Haus")]


def test_annotators_neither_see_nor_replace_each_others_forms(serve: Serve) -> None:
    url = serve()
    train(url, document(TEXT, ("huus", "Heim")), user="first")
    train(url, document(TEXT, ("huus", "Hütte")), user="second")
    for user, form in ("first", "Heim"), ("second", "Hütte"), ("third", "Haus"):
        assert suggestions(predict(url, document("huus"), user=user)) == [("huus", form)]


def test_context_chooses_among_several_accepted_forms(serve: Serve) -> None:
    url = serve()
    accepted = [("mer", "wir"), ("mer", "wir"), ("mer", "mir")]
    accepted += [("wii", "Rebe"), ("wii", "Saft"), ("wii", "Saft")]
    train(url, document("mer mer mer wii wii wii", *accepted))
    found = suggestions(predict(url, document("mer händ kei ziit\ngib mer wii")))
    assert [found[0], *found[-2:]] == [("mer", "wir"), ("mer", "mir"), ("wii", "Saft")]


def test_granularities(serve: Serve) -> None:
    url, cas = serve(), document("😀 hüt zäme cho")
    train(url, document("zäme cho", ("zäme cho", "zusammenkommen")))
    for mode, span in ("singleToken", "zäme"), ("tokens", "zäme cho"), ("characters", "zäme cho"):
        assert suggestions(predict(url, cas, anchoringMode=mode))[1:] == [(span, "zusammenkommen")]
    whole = ("gib mer huus", "gib mir Häuser")
    train(url, document(whole[0], whole), anchoringMode="sentences")
    found = suggestions(predict(url, document("hüt hani huus"), anchoringMode="sentences"))
    assert found == [("hüt hani huus", "heute habe ich Häuser")]


def test_bad_documents_are_refused_with_the_cause(serve: Serve) -> None:
    url, body = serve(), request(document("😀 hüt"))
    xmi = body["document"]["xmi"]
    for cause, broken in {
        "cut short": xmi.replace("</xmi:XMI>", ""),
        "Sofa": "<a/>",
        "DOCTYPE": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>',
        "limit of 64": "<a>" * 100_000,
        "from 0 to 60": xmi.replace('end="6"', 'end="60"'),
        "from 0 to 1": xmi.replace('end="2"', 'end="1"'),
        "`begin` is `-3`": xmi.replace('begin="3"', 'begin="-3"'),
    }.items():
        status, answer = call(url, "/predict", {**body, "document": {"xmi": broken}})
        assert (status, cause in answer["error"]) == (400, True), answer
    status, answer = call(url, "/predict", request(document("hüt"), feature="valeu"))
    assert (status, "`valeu`" in answer["error"]) == (400, True)


def test_the_openapi_description_is_valid_and_true(serve: Serve) -> None:
    url = serve()
    description = call(url, "/openapi.json")[1]
    openapi_spec_validator.validate(description)

    def check(value: object, part: dict[str, Any]) -> None:
        jsonschema.validate(value, {**description, **part["content"]["application/json"]["schema"]})

    for path, body in {
        "/health": None,
        "/v1/model": None,
        "/v1/normalize": {"tokens": [["mer", "luus"]], "nbest": 3, "system": "nmt"},
        "/v1/check": {"text": "A0001/30 NOTAMN\nE) RWY 45 CLSD"},
        "/v1/attention": {"source": "hani", "normalized": "habe ich"},
        "/v1/file/read": {"name": "a.txt", "content": "bWVy"},
        "/predict": request(document(TEXT)),
    }.items():
        operation = description["paths"][path]["post" if body else "get"]
        if body:
            check(body, operation["requestBody"])
        check(call(url, path, body)[1], operation["responses"]["200"])
