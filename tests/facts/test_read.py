import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookalike.facts.language import language_of
from lookalike.facts.place import Geography, place_names
from lookalike.facts.read import document_of_text, read_facts


def facts_of_text(text):
    return read_facts(document_of_text(text), Geography())


def test_all_the_facts_of_an_ad():
    document = {
        "title": "Senior nurse",
        "text": "You will run the night shift and work with our doctors.",
        "city": "Leeds",
        "salary": "£20-24 an hour",
        "remote": False,
    }
    assert read_facts(document, Geography()) == {
        "level": "senior",
        "remote": False,
        "language": "en",
        "places": [
            {"name": "Leeds", "region": "England", "country": "GB", "lat": 53.7965, "lon": -1.5479}
        ],
        "pay": {"min": 20, "max": 24, "currency": "GBP", "period": "hour", "yearly": 45760},
    }


def test_each_unknown_part_is_none():
    assert set(read_facts({"title": "Nurse"}, Geography()).values()) == {None}


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Je werkt in een klein team en maakt rapporten voor onze klanten.", "nl"),
        ("Buscamos un cocinero para nuestro restaurante en el centro.", "es"),
        ("<p>Nous recherchons un d&eacute;veloppeur pour notre &eacute;quipe.</p>", "fr"),
        ("WIR SUCHEN EINEN KOCH FÜR UNSER RESTAURANT", "de"),
        ("Шукаємо кухаря до нашого ресторану в центрі міста.", "uk"),
        ("负责数据挖掘算法的研究和开发", "zh"),
        ("Data analyst", None),
        ("12 34 56 78 90 12", None),
    ],
)
def test_the_language_is_given_when_sure(text, language):
    assert language_of({"text": text}) == language


@pytest.mark.parametrize(
    ("text", "level", "town"),
    [
        ("Senior nurse in Leeds", "senior", "Leeds"),
        ("junior nurse in leeds with a car", "junior", "Leeds"),
        ("Sr. Developer - Austin, TX\nBuild services.", "senior", "Austin"),
        ("Junior developer\nLocation: York\nWe work with a team in Paris.", "junior", "York"),
        ("Jane Doe\nSenior Accountant\nBristol, UK\nI was an intern once.", "senior", "Bristol"),
        ("Koch in München gesucht", None, "Munich"),
        ("Cook. We are based in Hull and cook for senior people.", None, "Kingston upon Hull"),
        ("Reading teacher", None, None),
        ("Developer with experience in Java, Spring and Django", None, None),
        ("Engineer interested in mobile", None, None),
        ("Skills\nPython\nSpring\nPhoenix", None, None),
    ],
)
def test_pasted_text_gives_the_same_facts(text, level, town):
    facts = facts_of_text(text)
    assert facts["level"] == level
    assert (facts["places"] and facts["places"][0]["name"]) == town


PIECES = [
    "Leeds",
    ", ",
    "$",
    "£",
    "1",
    "000",
    "-",
    "k",
    " per hour",
    "salary ",
    "senior ",
    "remote",
]
WORDS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)
KEYS = st.sampled_from(
    ["title", "text", "city", "location", "salary", "min", "max", "lat", "lon", "level", "currency"]
)
VALUES = st.recursive(
    WORDS | st.none() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.dictionaries(KEYS, VALUES, max_size=5), WORDS)
def test_any_document_gives_facts_that_json_can_carry(document, text):
    for facts in (read_facts(document, Geography()), facts_of_text(text)):
        assert orjson.loads(orjson.dumps(facts)) == facts
        if pay := facts["pay"]:
            assert 0 < (pay["min"] or pay["max"]) <= (pay["max"] or pay["min"])
    assert "" not in place_names(text)
