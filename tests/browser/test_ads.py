import re
from datetime import UTC, datetime, timedelta

import orjson
from playwright.sync_api import expect

from tests.browser.pages import add_filter, card, press, second_click, settled, titles, visit
from tests.support import ads, finished, ok, sample_ads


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
    expect(similar.locator(".score")).to_have_text([f"{hit['similarity']:.0%}" for hit in hits])
    expect(similar.locator(".ad").first.locator(".chip")).to_have_text(hits[0]["shared_terms"][:5])
    press(similar, "Show more")
    expect(titles(similar).nth(10)).to_be_visible()


def test_ads_show_their_place_level_pay_and_distance(page, demo):
    pay = {"salary": "£20 - £24.50 per hour", "text": "Care for patients on a surgical ward"}
    written = [
        {"id": "1", "title": "Senior Ward Nurse", "location": "Leeds, UK", "company": "A", **pay},
        {"id": "2", "title": "Junior Ward Nurse", "location": "York, UK", "company": "B", **pay},
    ]
    ok(demo.client.post("/documents?collection=facts", json=written + ads(6, start=3)))
    visit(page, demo, "ad/1?collection=facts&scope=all")
    expect(page.locator("article header")).to_contain_text(
        "Leeds, UK · senior · £20–£24.50 an hour"
    )
    hit = card(page, "Similar ads").locator(".ad", has_text="Junior")
    expect(hit).to_contain_text(re.compile(r"York, UK · 3\d\skm\saway · junior"))
    visit(page, demo, "browse?collection=facts&q=junior")
    expect(page.locator(".facts")).to_have_text("B · York, UK · junior · £20–£24.50 an hour")


def test_an_ad_that_left_its_feed_says_so_and_one_on_its_last_day_does_not(page, demo):
    feed = {"collection": "closing", "feed": "board", "replace": True}
    today = (datetime.now(UTC) + timedelta(minutes=30)).date().isoformat()
    written = [ad | {"expires_at": today} for ad in ads(12)]
    for sent in (written, written[1:]):
        file = {"file": ("ads.json", orjson.dumps(sent))}
        finished(demo.client, ok(demo.client.post("/imports", params=feed, files=file)))
    visit(page, demo, "ad/0?collection=closing")
    expect(page.locator("article .notice")).to_contain_text("left its feed")
    titles(card(page, "Similar ads")).first.click()
    expect(page.locator("article")).not_to_contain_text("This ad")


def test_filters_narrow_the_similar_ads_and_stay_in_the_address(page, demo):
    visit(page, demo, "ad/1")
    press(page, "In Leeds")
    add_filter(page, "price", "55000", "at least")
    hits = ok(demo.client.get("/similar/1", params={"filter": ["city=Leeds", "price>=55000"]}))[
        "items"
    ]
    assert hits
    expect(titles(card(page, "Similar ads"))).to_have_text([hit["title"] for hit in hits])
    page.reload()
    expect(titles(card(page, "Similar ads"))).to_have_text([hit["title"] for hit in hits])


def test_a_bad_filter_is_explained_and_can_be_taken_back(page, demo):
    visit(page, demo, "ad/1?filter=ctiy%3DLeeds")
    expect(page.get_by_role("alert")).to_contain_text("ctiy")
    press(page, "ctiy is Leeds")
    expect(titles(card(page, "Similar ads"))).to_have_count(10)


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


def test_a_double_click_votes_once(page, demo):
    visit(page, demo, "ad/1")
    press(page.locator("article"), "Like")
    first = card(page, "For you").locator(".ad").first
    liked = titles(card(page, "For you")).first.get_attribute("href")
    box = first.get_by_role("button", name="Like", exact=True).bounding_box()
    press(first, "Like")
    expect(first.locator(".title")).not_to_have_attribute("href", liked)
    second_click(page, box)
    visit(page, demo, "for-you")
    expect(card(page, "Your likes and dislikes").get_by_role("listitem")).to_have_count(2)


def test_a_second_tab_shows_the_likes_of_the_first_and_keeps_them(page, demo):
    other = page.context.new_page()
    for tab in (page, other):
        visit(tab, demo, "ad/1")
        settled(tab)
    press(page.locator("article"), "Like")
    expect(other.locator("article").get_by_role("button", pressed=True)).to_have_count(1)
    press(card(other, "Similar ads").locator(".ad").first, "Like")
    visit(page, demo, "for-you")
    expect(card(page, "Your likes and dislikes").get_by_role("listitem")).to_have_count(2)
