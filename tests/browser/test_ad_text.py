"""Ad text is readable whatever its markup, and does nothing: `page` fails on any alert."""

import html
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.browser.pages import card, drawn, position, press, settled, titles, visit
from tests.support import ads, ok, refit

TRAP = '<img src=x onerror="alert(1)">'
HOSTILE = f"""<p style="position:fixed" onclick="alert(2)">Ward nurse wanted.</p>
<script>alert(3)</script>{TRAP}<a href=" JavaScript:alert(4)">Apply</a>
<style>body {{ display: none }}</style><iframe src="/health"></iframe>
<form action="/health"><input autofocus onfocus="alert(5)"></form>
<meta http-equiv="refresh" content="0;url=/health">"""
LIST = "<p>Pay &amp; perks</p><ul><li><strong>Free</strong> lunch</li></ul>"
TEXTS = {
    "html": LIST,
    "escaped": html.escape(LIST),
    "escaped twice": html.escape(html.escape(LIST)),
    "markdown": "Pay & perks\n\n* **Free** lunch",
    "hostile html": HOSTILE,
    "hostile escaped": html.escape(HOSTILE),
    "hostile markdown": "Ward nurse wanted. [Apply](javascript:alert(6)) ![](/health)",
    "plain": "Knows vector<int>, a < b\n    and C#, for ~£50k",
    "nested": "> " * 3000 + "deep " + "<div>" * 3000,
    "quoted": "> " * 3000 + "deep",
    "unclosed": "".join(f"<b id={n}>" for n in range(2499)) + "<p>deep" * 2499,
}
UNALTERED = [
    "15. March 2027",
    "Interviews:\n15. March\n22. March\n3) by phone",
    "Shifts of 3*8 or 2*12 hours in a 5* hotel, pay DOE*",
    "> 5 years\n>= 3 years\n< 2 years",
    "Knows the <title> tag, <script> and <div> too, and more",
    "Writes <title>Home</title> by hand <!-- daily",
    "If a<b and c>d, write to <jobs@example.com>",
    "# of hours: 40\n+ bonus",
    "Knows __init__ and [Python](required), doesn`t mind what`s new",
    "[1]: https://example.com/terms",
]
READ = """async (text) => {
    const prose = (await import("./web/lib/markup.js")).readable(text);
    document.querySelector("main").replaceChildren(prose);
    return prose.innerText.replace(/\\n+/g, "\\n").trim();
}"""
ODD_ID = "a/terms?b=%41#é"


@pytest.fixture(scope="module")
def odd(demo):
    written = [{"id": name, "text": text} for name, text in TEXTS.items()]
    written.append({"id": ODD_ID, "title": "R&amp;D nurse", "location": "Cork, Ireland"})
    traps = {"company": TRAP, "url": "javascript:alert(7)", TRAP: TRAP}
    written += [
        ad | traps | {"title": f"{TRAP} {ad['title']}", "city": ad["city"] + TRAP} for ad in ads(80)
    ]
    ok(demo.client.post("/documents?collection=odd", json=written))
    refit(demo.client, collection="odd")
    for cluster in ok(demo.client.get("/clusters?collection=odd"))["items"]:
        ok(demo.client.patch(f"/clusters/{cluster['id']}?collection=odd", json={"label": TRAP}))
    return lambda page, place: visit(page, demo, f"{place}?collection=odd")


def expect_inert(page):
    settled(page)
    active = (
        "img, script, style, iframe, meta, [onclick], [onerror], [onfocus], a[href*='script:' i]"
    )
    expect(page.locator("main").locator(active)).to_have_count(0)


def test_html_escaped_html_and_markdown_read_alike(page, odd):
    for name in ("html", "escaped", "escaped twice", "markdown"):
        odd(page, f"ad/{quote(name)}")
        expect(page.locator("h1")).to_have_text(f"Untitled ad {name}")
        expect(page.locator(".prose > p")).to_have_text("Pay & perks")
        expect(page.locator(".prose li strong")).to_have_text("Free")


def test_plain_text_keeps_its_signs_and_lines(page, odd):
    odd(page, "ad/plain")
    assert (
        page.locator(".prose").inner_text().strip() == "Knows vector<int>, a < b\nand C#, for ~£50k"
    )


def test_signs_that_only_look_like_markup_stay(page, odd):
    odd(page, "ad/plain")
    settled(page)
    assert [page.evaluate(READ, text) for text in UNALTERED] == UNALTERED
    mentions = "<p>Knows <title>, <select> and &lt;p&gt; tags</p><p>Free lunch</p>"
    assert page.evaluate(READ, mentions) == "Knows <title>, <select> and <p> tags\nFree lunch"
    page.evaluate(READ, '<ol start="15"><li>March</li></ol>')
    expect(page.locator("ol")).to_have_attribute("start", "15")
    styled = '<p><span style="text-decoration: line-through">£30k</span> £35k</p>'
    for struck in ("~~£30k~~ £35k", "<del>£30k</del> £35k", "<p><s>£30k</s> £35k</p>", styled):
        assert page.evaluate(READ, struck) == "£30k £35k"
        expect(page.locator(".prose s")).to_have_text("£30k")


def test_deeply_nested_text_is_still_shown(page, odd):
    for name in ("nested", "quoted", "unclosed"):
        odd(page, f"ad/{name}")
        expect(page.locator("h1")).to_contain_text(name)
        expect(page.locator(".prose")).to_contain_text("deep")


def test_an_ad_with_an_odd_id_and_few_fields_opens(page, odd):
    odd(page, "browse")
    page.get_by_label("Search for words").fill("R&D")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="R&D nurse").click()
    expect(page.locator("article header")).to_have_text("R&D nurseCork, Ireland")
    expect(page.locator("article")).to_contain_text(ODD_ID)
    expect(card(page, "Top terms")).to_contain_text("nurse")


def test_hostile_text_does_nothing(page, odd):
    for name in ("hostile html", "hostile escaped", "hostile markdown"):
        odd(page, f"ad/{quote(name)}")
        expect(page.locator("h1")).to_contain_text(name)
        expect(page.locator(".prose")).to_have_text("Ward nurse wanted. Apply")
        expect(page.locator(".prose").locator("a, [style], input")).to_have_count(0)
        expect_inert(page)


def test_hostile_fields_and_labels_are_text_in_every_view(page, demo, odd):
    odd(page, "ad/0")
    expect(page.locator("h1")).to_contain_text(TRAP)
    press(page.locator("article"), "Like")
    expect_inert(page)
    for view in ("browse", "for-you"):
        odd(page, view)
        expect(page.locator("h1")).not_to_contain_text(TRAP)
        expect(titles(page).first).to_contain_text(TRAP)
        expect_inert(page)

    odd(page, "overview")
    chart = drawn(card(page, "Map"))
    point = ok(demo.client.get("/map?collection=odd"))["items"][0]
    chart.hover(position=position(chart, point["x"], point["y"]))
    expect(page.locator(".tip")).to_contain_text(TRAP)
    expect_inert(page)

    odd(page, "groups")
    press(page, "Start an analysis")
    heat = drawn(card(page, "Pairs"))
    heat.hover(position=position(heat, 0, 0))
    expect(page.locator(".tip")).to_contain_text(TRAP)
    expect_inert(page)
