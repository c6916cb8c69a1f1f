"""What surrounds the views: keys, collections, addresses, the keyboard, phones and themes."""

import re

from playwright.sync_api import expect

from tests.browser.pages import (
    ADMIN_KEY,
    READ_KEY,
    card,
    drawn,
    enter_key,
    expect_refusal,
    press,
    settled,
    titles,
    visit,
)
from tests.support import ads, ok


def test_a_key_is_asked_for_and_then_the_address_opens(page, locked):
    visit(page, locked, "ad/1")
    for wrong in ("guess", "clé…"):
        enter_key(page, wrong)
        expect(page.get_by_role("alert")).to_contain_text("neither the admin key nor the read key")
    enter_key(page, ADMIN_KEY)
    expect(page.locator("h1")).to_have_text(ads(30)[1]["title"])
    page.reload()
    press(page, "Change the key")
    press(page, "Forget the key")
    expect(page.locator("h1")).to_have_text("This service needs a key")


def test_signing_in_opens_the_collection_that_has_ads(start_server, page):
    server = start_server(admin_key=ADMIN_KEY)
    ok(server.client.post("/documents?collection=jobs", json=ads(6)))
    visit(page, server, "browse")
    enter_key(page, ADMIN_KEY)
    expect(titles(page)).to_have_count(6)
    page.goto(server.url)
    expect(page).to_have_url(f"{server.url}/#/overview?collection=jobs")


def test_the_read_key_opens_clusters_and_ads_and_the_rest_says_what_it_needs(page, locked):
    page.goto(locked.url)
    enter_key(page, READ_KEY)
    expect(page.get_by_text("The map and the model need the admin key")).to_be_visible()
    card(page, "Clusters").get_by_role("link", name="nurse").click()
    titles(page).first.click()
    press(page.locator("article"), "Like")
    expect(titles(card(page, "For you")).first).to_contain_text("Nurse")
    for view in ("Topics", "Groups", "Import", "Browse"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.get_by_text(f"{view} needs the admin key")).to_be_visible()
    press(page, "Enter the admin key")
    enter_key(page, ADMIN_KEY)
    expect(titles(page)).to_have_count(20)


def test_a_scoped_key_is_made_opens_its_own_collection_and_is_revoked(page, locked):
    ok(locked.client.post("/documents?collection=partner", json=ads(6)))
    visit(page, locked, "keys")
    enter_key(page, ADMIN_KEY)
    page.get_by_label("Name").fill("Partner site")
    page.locator("[name=collections]").select_option("partner")
    page.get_by_label("Sees the fields").fill("title, city")
    press(page, "Make a key")

    partner = page.context.new_page()
    visit(partner, locked, "browse")
    enter_key(partner, page.locator(".secret").inner_text())
    expect(titles(partner)).to_have_count(6)
    titles(partner).first.click()
    expect(titles(card(partner, "Similar ads")).first).to_be_visible()
    settled(partner)
    expect(partner.locator("main")).not_to_contain_text("Firm")

    press(page, "Revoke Partner site")
    press(page, "Revoke")
    expect(page.get_by_role("cell", name="Partner site")).to_have_count(0)
    partner.reload()
    expect(partner.get_by_text("no longer accepted")).to_be_visible()


def test_the_switcher_changes_the_collection_and_back_returns(page, demo):
    ok(demo.client.post("/documents?collection=other", json=ads(6)))
    visit(page, demo, "browse")
    page.get_by_label("Collection").select_option("other")
    expect(titles(page)).to_have_count(6)
    page.go_back()
    expect(titles(page)).to_have_count(20)


def test_addresses_that_lead_nowhere_say_so(page, demo, errors):
    visit(page, demo, "constructor")
    expect(page.get_by_text("There is no such page")).to_be_visible()
    visit(page, demo, "overview?collection=unheard-of")
    expect(page.get_by_text("“unheard-of” has no ads")).to_be_visible()
    visit(page, demo, "ad/100%")
    expect(page.get_by_role("alert")).to_contain_text("100%")
    expect_refusal(errors, 404)


def test_refusals_name_their_cause_and_no_route_parameter_or_pattern(page, demo, errors):
    causes = {
        "cluster/9999": "no longer exists",
        "cluster/abc": "mistake in this page's address",
        "browse?q=the": "word",
        "browse?filter=price%3Elots": "needs one number",
        "browse?filter=price": "malformed",
        "import/gone": "gone",
        "import?collection=a+b": "name",
    }
    for place, cause in causes.items():
        visit(page, demo, place)
        if "a+b" in place:
            expect(page.locator(".drop")).to_be_visible()
            page.locator("[type=file]").set_input_files(__file__)
        expect(page.get_by_role("alert")).to_contain_text(cause)
        expect(page.get_by_role("alert")).not_to_contain_text(re.compile(r"GET|/\w|\w=|[`^]|\bq\b"))
    assert all("status of 4" in error for error in errors)
    errors.clear()


def test_a_lost_connection_can_be_tried_again(page, demo, errors):
    page.route("**/similar/*", lambda route: route.abort(), times=1)
    visit(page, demo, "ad/1")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    press(page, "Try again")
    expect(titles(page)).to_have_count(10)
    assert "ERR_FAILED" in errors.pop()


def test_the_keyboard_alone_leads_from_the_overview_to_a_like(page, demo):
    def enter_on(target):
        settled(page)
        expect(target).to_be_visible()
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return page.keyboard.press("Enter")
        raise AssertionError(f"Tab never reaches {target}")

    visit(page, demo, "overview")
    enter_on(card(page, "Clusters").get_by_role("link").first)
    enter_on(titles(page).first)
    enter_on(page.locator("article").get_by_role("button", name="Like", exact=True))
    expect(titles(card(page, "For you"))).to_have_count(8)


def test_every_view_fits_a_phone(page, demo):
    page.set_viewport_size({"width": 360, "height": 740})
    cluster = ok(demo.client.get("/clusters"))["items"][0]["id"]
    for place in (
        "overview",
        f"cluster/{cluster}",
        "browse",
        "ad/1",
        "for-you",
        "ranking",
        "topics",
        "groups",
        "import",
    ):
        page.goto("about:blank")
        visit(page, demo, place)
        settled(page)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 360, place


def test_the_theme_follows_the_system_until_it_is_switched(page, demo):
    dark, light = "rgb(16, 17, 24)", "rgb(246, 246, 249)"
    page.emulate_media(color_scheme="dark")
    visit(page, demo, "overview")
    expect(page.locator("body")).to_have_css("background-color", dark)
    chart = drawn(card(page, "Elbow curve"))
    line = "chart => chart.echarts.getOption().series[0].color"
    before = chart.evaluate(line)
    press(page, "Switch between light and dark")
    assert chart.evaluate(line) != before
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", light)


def test_the_explorer_works_under_a_proxy_prefix(page, site):
    visit(page, site, "ad/0")
    enter_key(page, READ_KEY)
    press(page.locator("article"), "Like")
    expect(titles(card(page, "For you")).first).to_contain_text("Nurse")
    settled(page)
