import csv
import re

import orjson
from playwright.sync_api import expect

from tests.browser.pages import (
    ADMIN_KEY,
    card,
    enter_key,
    expect_refusal,
    press,
    settled,
    titles,
    visit,
)
from tests.support import ok, sample_ads


def test_an_ad_shows_its_text_clusters_terms_and_similar_ads(page, demo):
    visit(page, demo, "ad/1")
    expect(page.locator("article")).to_contain_text(sample_ads()[0]["text"])
    own = ok(demo.client.get("/documents/1/cluster"))["memberships"][0]
    expect(card(page, "Clusters").locator("li").first).to_have_text(
        f"{own['label']}{own['probability']:.0%}"
    )
    expect(card(page, "Top terms")).to_contain_text("django")

    hits = ok(demo.client.get("/similar/1?explain=true"))["items"]
    similar = card(page, "Similar ads")
    expect(titles(similar)).to_have_text([hit["title"] for hit in hits])
    expect(similar.locator(".score")).to_have_text([f"{hit['score']:.0%}" for hit in hits])
    expect(similar.locator(".ad").first.locator(".chip")).to_have_text(hits[0]["shared_terms"][:5])


def test_filters_narrow_the_similar_ads_and_stay_in_the_address(page, demo):
    visit(page, demo, "ad/1")
    press(page, "In Leeds")
    page.get_by_label("Field").fill("price")
    page.get_by_label("Comparison").select_option("at least")
    page.get_by_label("Value").fill("55000")
    press(page, "Filter")
    hits = ok(demo.client.get("/similar/1", params={"filter": ["city=Leeds", "price>=55000"]}))[
        "items"
    ]
    assert hits
    expect(titles(card(page, "Similar ads"))).to_have_text([hit["title"] for hit in hits])
    page.reload()
    expect(titles(card(page, "Similar ads"))).to_have_text([hit["title"] for hit in hits])


def test_a_bad_filter_is_explained_and_can_be_taken_back(page, demo, errors):
    visit(page, demo, "ad/1?filter=ctiy%3DLeeds")
    expect(page.get_by_role("alert")).to_contain_text("ctiy")
    press(page, "ctiy=Leeds")
    expect(titles(card(page, "Similar ads"))).to_have_count(10)
    expect_refusal(errors, 422)


def test_likes_and_dislikes_change_the_list_for_you(page, demo):
    def expect_list(**votes):
        hits = ok(demo.client.post("/similar", json={"limit": 8, **votes}))["items"]
        expect(titles(for_you)).to_have_text([hit["title"] for hit in hits])
        return hits

    visit(page, demo, "ad/1")
    for_you = card(page, "For you")
    expect(for_you).to_contain_text("Nothing yet")
    press(page.locator("article"), "Like")
    best = expect_list(like=["1"])[0]
    press(for_you.locator(".ad").first, "Dislike")
    assert best["id"] not in [hit["id"] for hit in expect_list(like=["1"], unlike=[best["id"]])]

    page.reload()
    expect(page.locator("article").get_by_role("button", pressed=True)).to_have_accessible_name(
        "Like"
    )
    page.get_by_role("link", name="For you").click()
    expect(card(page, "Your likes and dislikes").get_by_role("listitem")).to_have_count(2)
    press(page, "Forget all")
    expect(card(page, "Best matches")).to_contain_text("Nothing yet")


def test_a_pasted_cv_finds_ads_of_its_trade(page, demo):
    visit(page, demo, "for-you")
    page.get_by_label("Your text").fill(
        "Registered nurse\nFive years of caring for patients on a surgical ward."
    )
    press(page, "Find ads")
    expect(titles(page).first).to_contain_text("Nurse")
    assert "nurse" not in page.url
    page.get_by_label("Your text").fill("zzzz qqqq")
    press(page, "Find ads")
    expect(page.get_by_text("No ad matches")).to_be_visible()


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

    def download(name):
        with page.expect_download() as started:
            press(page, f"Download {name}")
        return started.value.path().read_text("utf-8-sig").splitlines()

    nurses = sorted(str(number) for number in range(0, 30, 3))
    assert [row["id"] for row in csv.DictReader(download("CSV"))] == nurses
    assert [orjson.loads(line)["id"] for line in download("JSON Lines")] == nurses
