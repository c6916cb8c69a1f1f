import csv
import re

import orjson
import pytest
from playwright.sync_api import expect

from tests.browser.pages import (
    ADMIN_KEY,
    add_filter,
    card,
    enter_key,
    press,
    settled,
    titles,
    visit,
)
from tests.support import ads, ok, refit

PLACED = [
    {"location": ad.pop("city"), **ad, "price": 40_000 + number % 3 * 10_000}
    for number, ad in enumerate(ads(36))
]


@pytest.fixture(scope="module")
def placed(demo):
    """Ads with a `location` and no `city`. Nurses get 40,000, the others 50,000 and 60,000."""
    ok(demo.client.post("/documents?collection=placed", json=PLACED))
    return lambda page: visit(page, demo, "browse?collection=placed")


def download(page, name):
    with page.expect_download() as started:
        press(page, f"Download {name}")
    return started.value.path().read_text("utf-8-sig").splitlines()


def expect_total(page, count):
    expect(card(page, "Ads").get_by_role("status").locator("strong")).to_have_text(f"{count} ads")


def nurses_in(*places):
    return [ad["id"] for ad in PLACED if ad["trade"] == "nurse" and ad["location"] in places]


def test_whatever_is_typed_counts_in_the_list_and_the_download(page, placed):
    placed(page)
    page.get_by_label("Search for words").fill("nurse")
    add_filter(page, "Location", "York")
    expect_total(page, len(nurses_in("York")))
    page.get_by_label("Value", exact=True).fill("Hull")
    rows = csv.DictReader(download(page, "CSV"))
    assert [row["id"] for row in rows] == sorted(nurses_in("York", "Hull"))
    expect_total(page, len(nurses_in("York", "Hull")))


def test_fields_and_values_are_suggested_with_their_counts(page, placed):
    placed(page)
    expect(page.locator(".suggestions")).to_contain_text("location 36")
    expect(page.locator(".suggestions")).not_to_contain_text("city")
    page.get_by_label("Search for words").fill("nurse")
    page.keyboard.press("Enter")
    press(page, "location 36")
    for place in ("York", "Hull"):
        press(page, f"{place} {len(nurses_in(place))}")
    expect_total(page, len(nurses_in("York", "Hull")))


def test_amounts_are_read_as_people_write_them_and_mistakes_stay_in_the_form(page, placed):
    placed(page)
    for written in ("50,000", "£50k", "50.000", "50 000,00"):
        add_filter(page, "price", written, "at least")
        expect_total(page, 24)
        press(page, "price at least 50,000")
        expect_total(page, 36)
    for field, value, box in (("price", "A/B", "Value"), ("planet", "Mars", "Field")):
        add_filter(page, field, value)
        expect(page.get_by_label(box, exact=True)).to_be_focused()
    assert "filter" not in page.url


def test_a_ticked_cluster_that_a_refit_removed_is_reported(page, demo):
    ok(demo.client.post("/documents?collection=merged", json=ads(30)))
    visit(page, demo, "browse?collection=merged")
    expect_total(page, 30)
    for box in page.get_by_role("checkbox").all():
        box.check()
    settled(page)
    ok(demo.client.patch("/settings?collection=merged", json={"k": 2}))
    refit(demo.client, collection="merged")
    page.reload()
    expect(page.locator(".notice")).to_contain_text("you ticked is gone since the last refit")
    press(page, "Untick")
    expect(page.locator(".notice")).to_have_count(0)
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(2)


def test_back_returns_to_the_same_place_in_the_list(page, demo):
    visit(page, demo, "browse")
    settled(page)
    ad = titles(page).nth(17)
    page.mouse.wheel(0, 1)
    ad.scroll_into_view_if_needed()
    page.evaluate("() => new Promise(requestAnimationFrame)")
    ad.click()
    expect(page.locator("article h1")).to_be_in_viewport()
    page.go_back()
    expect(ad).to_be_in_viewport()


def test_ticked_clusters_list_their_ads_newest_first_page_by_page(page, demo):
    chosen = ok(demo.client.get("/clusters"))["items"][:2]
    visit(page, demo, "browse")
    for cluster in chosen:
        page.locator(f"[type=checkbox][value='{cluster['id']}']").check()
    members = ok(
        demo.client.get(
            "/documents", params={"cluster": [each["id"] for each in chosen], "limit": 100}
        )
    )
    newest = [
        ad["title"] for ad in sorted(members["items"], key=lambda ad: ad["posted_at"], reverse=True)
    ]
    expect(titles(page)).to_have_text(newest[:20])
    press(page, "Next")
    expect(titles(page)).to_have_text(newest[20:40])
    page.reload()
    expect(titles(page)).to_have_text(newest[20:40])
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(2)


def test_downloads_hold_just_the_listed_ads_and_carry_the_key(page, locked):
    expired = {
        "id": "old",
        "title": "Ward Nurse",
        "text": "patients ward triage",
        "expires_at": "2001-01-01",
    }
    ok(locked.client.post("/documents", json=expired))
    visit(page, locked, "browse")
    enter_key(page, ADMIN_KEY)
    page.get_by_role("checkbox", name="nurse").check()
    expect(titles(page)).to_have_text([re.compile("Nurse")] * 10)
    settled(page)

    nurses = sorted(str(number) for number in range(0, 30, 3))
    assert [row["id"] for row in csv.DictReader(download(page, "CSV"))] == nurses
    assert [orjson.loads(line)["id"] for line in download(page, "JSON Lines")] == nurses
