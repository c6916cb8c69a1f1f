import tracemalloc

import pytest

from lookalike.documents import MAX_DOCUMENT_BYTES
from lookalike.text.markup import plain_text


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<p>Ward <b>nurse</b></p><script>alert(1)</script><!-- note -->", "Ward nurse"),
        ("<STYLE media=all>p > b {}</STYLE >nurse", "nurse"),
        ('<a title="a > b" href=\'c>d\'>nurse</a><br/><img src="x"/>', "nurse"),
        ("<!DOCTYPE html><?xml version='1'?><o:p>nurse</o:p>", "nurse"),
        ("&amp;lt;p&amp;gt;R&amp;amp;amp;D&amp;lt;/p&amp;gt;", "R&D"),
        (
            "under <5 years, a < b > c, <ann@example.com>",
            "under <5 years, a < b > c, <ann@example.com>",
        ),
    ],
)
def test_only_what_a_reader_sees_is_left(markup, words):
    assert " ".join(plain_text(markup).split()) == words


@pytest.mark.parametrize(
    "mention",
    ["<title>", "<textarea>", "<script>", "<style>", "<template>", "<plaintext>", "<xmp>", "<!--"],
)
def test_a_mention_of_a_tag_hides_nothing(mention):
    words = plain_text(f"Know the {mention} tag. <p>Write <b>Python</b></p>").split()
    assert words[-3:] == ["tag.", "Write", "Python"]


def test_blocks_start_new_lines():
    lines = plain_text("<h1>Nurse</h1><p>Night <i>shifts</i></p>").splitlines()
    assert [line.split() for line in lines if line.strip()] == [["Nurse"], ["Night", "shifts"]]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("<b id={}>", "<p>x"),
        ("<a><table>", "<tr><td>"),
        ("<div>", "</p>"),
        ("<script>", "<!--"),
        ('<a b="', "<a b='"),
        ("<a", " b=c"),
        ("<!", "</style "),
        ("&#1", "&amp"),
    ],
)
def test_memory_is_linear_in_the_largest_document(first, second):
    """Work that grew with the square of a megabyte would not end either."""
    count = MAX_DOCUMENT_BYTES // (len(first) + len(second) + 5)
    markup = "".join(first.format(number) for number in range(count)) + second * count + " nurse;"
    tracemalloc.start()
    try:
        assert plain_text(markup).endswith("nurse;")
        assert tracemalloc.get_traced_memory()[1] < 30 * len(markup)
    finally:
        tracemalloc.stop()
