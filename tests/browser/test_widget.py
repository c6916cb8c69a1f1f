"""The widget on a customer's page, which reaches the service on another origin, by a proxy."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.pages import READ_KEY, expect_refusal, hold, until
from tests.support import ROOT, ads, ok


@pytest.fixture
def host(page, site):
    """host(markup) opens a page that holds the markup and the widget's script."""

    def show(markup):
        page.goto(site.publish(markup))
        return page.locator("lookalike-similar")

    return show


def element(attributes, content=""):
    patient = f'read-key="{READ_KEY}" timeout="600"'
    return f"<lookalike-similar {attributes} {patient}>{content}</lookalike-similar>"


def test_it_lists_similar_jobs_and_follows_its_attributes(host, locked):
    widget = host(
        element('document-id="0" limit="3" link="/jobs/{id}" filter="price>=30000; city!=Hull"')
    )
    query = {"limit": 3, "filter": ["price>=30000", "city!=Hull"]}
    hits = ok(locked.client.get("/similar/0", params=query))["items"]
    expect(widget.get_by_role("link")).to_have_text([hit["title"] for hit in hits])
    expect(widget.get_by_role("link").first).to_have_attribute("href", f"/jobs/{hits[0]['id']}")
    expect(widget.locator("small").first).to_have_text(f"{hits[0]['company']} · {hits[0]['city']}")
    widget.evaluate("widget => widget.setAttribute('document-id', '1')")
    expect(widget.get_by_role("link").first).to_contain_text("Developer")


def test_it_drops_the_last_ads_hits_and_gives_up_on_a_service_that_hangs(page, host):
    widget = host(element('document-id="0"', "<p>See all jobs</p>"))
    expect(widget.locator("li")).to_have_count(5)
    hold(page, "**/similar/1?*")

    widget.evaluate("widget => widget.setAttribute('document-id', '1')")
    expect(widget).to_have_attribute("state", "loading")
    assert widget.locator("li").count() == 0
    widget.evaluate("widget => widget.setAttribute('timeout', 0.01)")
    widget.evaluate("widget => widget.setAttribute('limit', 3)")
    expect(widget).to_have_attribute("state", "error")
    expect(widget.get_by_text("See all jobs")).to_be_visible()


def test_it_reports_only_what_was_seen_clicked_and_applied_for(page, host, locked):
    def reported():
        items = ok(locked.client.get("/reports/lists?collection=seen"))["items"]
        return [
            (each["position"], each["shown"], each["clicks"], each["applies"])
            for item in items
            for each in item["positions"]
        ]

    ok(locked.client.post("/documents?collection=seen", json=ads(18)))
    # The third hit begins below the window, and the links lead nowhere.
    style = "<style>::part(item) { height: 400px }</style>"
    attributes = 'document-id="0" collection="seen" link="#{id}" apply="#apply" heading=""'
    widget = host(style + element(attributes) + '<button id="apply">Apply</button>')
    until(page, lambda: reported() == [(1, 1, 0, 0), (2, 1, 0, 0)])
    second = widget.get_by_role("link").nth(1)
    clicked = second.get_attribute("href").removeprefix("#")
    second.dispatch_event("click")
    second.dispatch_event("click")
    until(page, lambda: reported() == [(1, 1, 0, 0), (2, 1, 1, 0)])

    widget.evaluate("widget => widget.hidden = true")
    widget.evaluate("(widget, id) => widget.setAttribute('document-id', id)", clicked)
    page.locator("#apply").click(click_count=2)
    until(page, lambda: reported() == [(1, 1, 0, 0), (2, 1, 1, 1)])


def test_visitors_are_split_between_profiles_and_keep_theirs(page, host, locked):
    ok(locked.client.post("/documents?collection=split", json=ads(18)))
    profiles = {"a": {"limit": 1}, "b": {"limit": 2}}
    ok(locked.client.patch("/settings?collection=split", json={"profiles": profiles}))

    def lengths(visitors):
        common = 'document-id="0" collection="split" profile="a,b" events="off"'
        widgets = host("".join(element(f'{common} visitor="{each}"') for each in visitors))
        expect(page.locator("[state=ready]")).to_have_count(len(visitors))
        return [widget.locator("li").count() for widget in widgets.all()]

    # The last three have no id of the site's, and so share one that the browser keeps.
    first = lengths([*range(12), "", "", ""])
    assert set(first[:12]) == {1, 2} and len(set(first[12:])) == 1
    assert lengths([0, 1, 2, ""]) == [*first[:3], first[-1]]
    assert ok(locked.client.get("/reports/lists?collection=split"))["items"] == []


def test_a_key_that_sees_few_fields_still_gets_its_list(host, locked, errors):
    key = ok(locked.client.post("/keys", json={"name": "Titles", "fields": ["title"]}))
    widget = host(element(f'document-id="0" read-key="{key["key"]}" events="off"'))
    expect(widget.locator("li")).to_have_text([re.compile("Nurse$")] * 5)
    expect_refusal(errors, 403)


def test_the_page_can_style_it(host):
    style = "lookalike-similar { --lookalike-accent: rgb(1, 2, 3) } ::part(item) { padding: 31px }"
    widget = host(f"<style>{style}</style>" + element('document-id="0"'))
    expect(widget.locator("a").first).to_have_css("color", "rgb(1, 2, 3)")
    expect(widget.locator("li").first).to_have_css("padding", "31px")


def test_hostile_ads_do_nothing_in_it(host, locked):
    trap = '<img src=x onerror="alert(1)">'
    traps = {"company": trap, "url": "javascript:alert(2)", "city": None, "location": "R&amp;D"}
    written = [ad | traps | {"id": f"a/{ad['id']}", "title": ad["title"] + trap} for ad in ads(9)]
    ok(locked.client.post("/documents?collection=traps", json=written))
    widget = host(element('document-id="a/0" collection="traps"'))
    expect(widget.locator("a").first).to_contain_text(trap)
    expect(widget.locator("small").first).to_have_text(f"{trap} · R&D")
    expect(widget.locator("img, [href]")).to_have_count(0)


def test_its_own_content_shows_without_hits_and_on_errors(host, errors):
    widget = host(element('document-id="0" filter="city=Atlantis"', "<p>See all jobs</p>"))
    expect(widget).to_have_attribute("state", "empty")
    expect(widget.get_by_text("See all jobs")).to_be_visible()
    widget.evaluate("widget => widget.removeAttribute('filter')")
    expect(widget.get_by_text("See all jobs")).to_be_hidden()
    widget.evaluate("widget => widget.setAttribute('read-key', 'wrong')")
    expect(widget).to_have_attribute("state", "error")
    expect(widget.get_by_text("See all jobs")).to_be_visible()
    expect_refusal(errors, 401)


def test_the_documented_fetch_call_works(page, host, locked):
    example = re.search(r"```js\n(.*?)```", (ROOT / "docs/explorer.md").read_text(), re.DOTALL)[1]
    for placeholder, value in {
        "https://lookalike.example.com": locked.url,
        "READ_KEY": READ_KEY,
        "4711": "0",
    }.items():
        example = example.replace(placeholder, value)
    host(f'<ul id="similar"></ul><script type="module">{example}</script>')
    expect(page.locator("#similar li")).to_have_text([re.compile("Nurse")] * 5)
