import random

import orjson
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from lookalike import Recommender
from lookalike.documents import check_document
from lookalike.engine.analyser import Analyser
from lookalike.engine.corpus import Corpus
from lookalike.errors import InvalidInput
from lookalike.text.languages import LANGUAGES
from lookalike.text.tokens import WORD, Tokeniser


def words(text, language="en", stop_words=()):
    tokens = Tokeniser(language, stop_words)([text])
    return [tokens.spellings[word] for word in tokens.words[tokens.kinds == WORD]]


def terms(text, language="en"):
    return Tokeniser(language)([text]).terms.tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C++, C# and R; .NET or ASP.NET in IT", ["c++", "c#", "r", ".net", "asp", ".net", "it"]),
        ("Front-end, backend", ["front", "end", "back", "end"]),
        ("R&D in Python/Django", ["r&d", "python", "django"]),
        ("&lt;p&gt;Nurse", ["nurse"]),
        ("&amp;lt;b&amp;gt;Nurse&amp;nbsp;wanted", ["nurse", "wanted"]),
        (
            "<ul><li>Cook</li><li>Clean</li></ul><script>alert(1)</script><style>p{}</style>",
            ["cook", "clean"],
        ),
        ("pay <50k and hours > 30", ["pay", "hours"]),
        ("**Chef** [apply](https://example.com/jobs) jobs@example.com", ["chef", "apply"]),
        ("Ｎｕｒｓｅ\u00a0Pfle\u00adger", ["nurse", "pfleger"]),
        ("सॉफ्टवेयर इंजीनियर", ["सॉफ्टवेयर", "इंजीनियर"]),
        ("软件工程师Java", ["软件", "件工", "工程", "程师", "java"]),
        ("the and of 2027", []),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


def test_inflections_and_case_share_a_term():
    assert terms("Nurses") == terms("nursing") == terms("NURSE")
    assert terms("Entwicklungen", "de") == terms("Entwicklung", "de")
    assert terms("ÉCOLE", "fr") == terms("e\u0301cole", "fr")


def test_an_elided_french_c_is_not_the_language():
    assert words("C'est un poste en C", "fr") == ["poste", "c"]


def test_a_stop_phrase_mutes_only_the_phrase():
    muted = ["Hays Nursing", "reed"]
    assert words("Hays Nursing and Reed seek nursing staff", stop_words=muted) == [
        "seek",
        "nursing",
        "staff",
    ]


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_can_be_set(language):
    assert words("C++ kubernetes", language) == ["c++", "kubernetes"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text(max_size=40), max_size=5))
def test_a_batch_gives_what_its_texts_give_alone(texts):
    batch = Tokeniser()(texts)
    assert [batch.terms[batch.texts == place].tolist() for place in range(len(texts))] == list(
        map(terms, texts)
    )


def test_fingerprints_tell_light_edits_from_shared_boilerplate():
    chance = random.Random(0)

    def prose(count):
        return " ".join(f"word{chance.randrange(10_000)}" for _ in range(count))

    ad, boilerplate = prose(200), prose(120)
    texts = [ad, f"{prose(8)} {ad}", f"{prose(80)} {boilerplate}", f"{prose(80)} {boilerplate}"]
    ads = [{"id": number, "title": "Chef", "text": text} for number, text in enumerate(texts)]
    assert list(map(Recommender.fit(ads).reposts, range(4))) == [["1"], ["0"], [], []]


_MARKUP = [
    "<",
    ">",
    "<p>",
    "<!--",
    "<svg>",
    "<frameset>",
    "<select>",
    "&",
    "&#",
    "&#x",
    "&lt;",
    ";",
    "d800",
    "0",
    " ",
    "\ufeff",
]
_TEXT = st.lists(st.sampled_from(_MARKUP) | st.text(max_size=3), max_size=12).map("".join)
_VALUE = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.dates().map(str) | _TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_TEXT, inner, max_size=3),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.fixed_dictionaries({"title": _TEXT, "text": _TEXT, "company": _VALUE, "other": _VALUE}))
def test_whatever_is_accepted_can_be_indexed(document):
    try:
        checked = check_document(document)
    except InvalidInput:
        reject()
    assert Corpus.of([orjson.loads(checked.body)], Analyser()).ids[0] == checked.id.encode()
