import math
import re

import pytest
from playwright.sync_api import expect

from tests.browser.pages import (
    card,
    drawn,
    hold,
    position,
    press,
    press_and_see_progress,
    series,
    titles,
    until,
    visit,
)
from tests.support import TRADES, ads, eventually, ok, refit


def loneliest(points):
    def room(a):
        return min(math.hypot(a["x"] - b["x"], a["y"] - b["y"]) for b in points if b is not a)

    return max(points[:200], key=room)


def test_the_bare_address_shows_every_cluster_with_its_size_roles_and_trend(page, demo):
    page.goto(demo.url)
    clusters = ok(demo.client.get("/clusters"))["items"]
    rows = card(page, "Clusters").get_by_role("link")
    expect(rows.locator(".named")).to_have_text([cluster["label"] for cluster in clusters])
    expect(rows.locator(".figure")).to_have_text([str(cluster["size"]) for cluster in clusters])
    expect(rows.first).to_contain_text("{role} {count}".format(**clusters[0]["roles"][0]))
    rising = [
        each["label"]
        for each in ok(demo.client.get("/trends"))["items"]
        if each["trend"] == "rising"
    ]
    marked = rows.filter(has=page.get_by_role("img", name="rising")).locator(".named")
    assert rising and sorted(marked.all_inner_texts()) == sorted(rising)
    assert page.url.endswith("#/overview")

    elbow = ok(demo.client.get("/model"))["elbow"]
    assert len(series(drawn(card(page, "Elbow curve")))[0]["data"]) == len(elbow) > 1


@pytest.mark.parametrize("collection", ["default", "crowded"])
def test_the_map_shows_an_ad_on_hover_and_opens_it_on_click(page, demo, collection):
    if collection == "crowded":  # which is drawn in another way
        ok(demo.client.post("/documents?collection=crowded", json=ads(1100)))
    visit(page, demo, f"overview?collection={collection}&layout=pca")
    chart = drawn(card(page, "Map"))
    points = ok(demo.client.get("/map", params={"collection": collection, "method": "pca"}))[
        "items"
    ]
    *dots, _labels = series(chart)
    assert sum(len(each["data"]) for each in dots) == len(points)
    assert len({each["itemStyle"]["color"] for each in dots}) == len(
        {point["cluster"] for point in points}
    )

    ad = loneliest(points)
    chart.hover(position=position(chart, ad["x"], ad["y"]))
    expect(page.locator(".tip")).to_contain_text(ad["title"])
    chart.click(position=position(chart, ad["x"], ad["y"]))
    expect(page.locator("h1")).to_have_text(ad["title"])


def test_the_map_zooms_by_button_and_by_wheel(page, demo):
    visit(page, demo, "overview")
    chart = drawn(card(page, "Map"))

    def scale():
        return position(chart, 1, 0)["x"] - position(chart, 0, 0)["x"]

    whole = scale()
    press(page, "Zoom in")
    card(page, "Clusters").get_by_role("link").first.hover()  # dims the others, and keeps the zoom
    assert [each["itemStyle"]["opacity"] < 0.5 for each in series(chart)[:2]] == [False, True]
    assert scale() > 1.5 * whole
    press(page, "Show everything")
    assert scale() == pytest.approx(whole)
    chart.hover()
    page.mouse.wheel(0, -300)
    assert eventually(lambda: scale() > 1.05 * whole)


def test_changing_k_and_stop_words_refits_with_progress(page, demo):
    ok(demo.client.post("/documents?collection=tuned", json=ads(60)))
    visit(page, demo, "overview?collection=tuned")
    clusters = card(page, "Clusters")
    expect(clusters).to_contain_text("nurse")
    page.get_by_label("Number of clusters (k)").fill("2")
    page.get_by_label("Stop words").fill("nurse, busy ward")
    press_and_see_progress(page, "Save and refit", "Refitting")
    expect(page.get_by_text("60 ads in 2 clusters")).to_be_visible()
    expect(clusters).not_to_contain_text("nurse")
    assert ok(demo.client.get("/settings?collection=tuned"))["stop_words"] == ["nurse", "busy ward"]


def test_saving_keeps_the_settings_that_another_tab_changed(page, demo):
    ok(demo.client.post("/documents?collection=shared", json=ads(30)))
    ok(demo.client.patch("/settings?collection=shared", json={"stop_words": ["busy"]}))
    visit(page, demo, "overview?collection=shared")
    expect(page.get_by_label("Stop words")).to_have_value("busy")
    others = {"k": 2, "stop_words": ["busy", "team"]}
    ok(demo.client.patch("/settings?collection=shared", json=others))
    page.get_by_label("Stop words").fill("ward")
    press(page, "Save and refit")
    expect(page.get_by_label("Stop words")).to_have_value("team, ward")
    expect(page.get_by_label("Number of clusters (k)")).to_have_value("2")


def test_a_refit_that_began_before_the_page_opened_is_followed(page, demo):
    ok(demo.client.post("/documents?collection=reloaded", json=ads(30)))
    refit(demo.client, collection="reloaded")
    fit = ok(demo.client.get("/tasks?collection=reloaded"))["items"][0]
    running = {"items": [fit | {"status": "running", "finished_at": None}]}
    page.route("**/tasks?*", lambda route: route.fulfill(json=running))
    polls = hold(page, "**/tasks/*")
    visit(page, demo, "overview?collection=reloaded&layout=pca")
    expect(page.get_by_role("progressbar", name="Refitting")).to_be_visible()
    expect(page.get_by_text("30 ads in 3 clusters")).to_be_visible()
    ok(demo.client.patch("/settings?collection=reloaded", json={"k": 2}))
    refit(demo.client, collection="reloaded")
    until(page, lambda: polls)[0].continue_()
    expect(page.get_by_text("30 ads in 2 clusters")).to_be_visible()


def test_a_cluster_shows_its_typical_ads_and_takes_a_new_label(page, demo):
    ok(demo.client.post("/documents?collection=named", json=ads(30)))
    visit(page, demo, "overview?collection=named")
    card(page, "Clusters").get_by_role("link", name="nurse").click()
    expect(titles(card(page, "Typical ads"))).to_have_text([re.compile("Nurse")] * 5)
    expect(page.get_by_text("No trend")).to_be_visible()
    page.get_by_label("New label").fill("Care")
    press(page, "Rename")
    expect(page.locator("h1")).to_have_text("Care")
    page.get_by_role("link", name="Browse its ads").click()
    expect(titles(page)).to_have_text([re.compile("Nurse")] * 10)


def test_a_mixed_cluster_says_so_and_a_name_that_fits_none_waits(page, demo):
    query = {"collection": "waiting"}
    ok(demo.client.post("/documents", params=query, json=ads(60, tuple(TRADES))))
    refit(demo.client, **query)
    first = ok(demo.client.get("/clusters", params=query))["items"][0]
    ok(demo.client.patch(f"/clusters/{first['id']}", params=query, json={"label": "My own"}))
    ok(demo.client.patch("/settings", params=query, json={"k": 1}))
    refit(demo.client, **query)
    visit(page, demo, "overview?collection=waiting&layout=pca")
    clusters = card(page, "Clusters")
    expect(clusters.locator(".waiting")).to_contain_text("My own")
    press(page, "Forget My own")
    expect(clusters.locator(".waiting")).to_have_count(0)
    clusters.get_by_text("mixed", exact=True).click()
    roles = ok(demo.client.get("/clusters", params=query))["items"][0]["roles"]
    listed = ["{role}{count}".format(**each) for each in roles]
    listed.append(f"Other roles{60 - sum(each['count'] for each in roles)}")
    expect(card(page, "Main roles").get_by_role("listitem")).to_have_text(listed)


def test_a_trend_takes_an_interval_and_tells_what_it_leaves_out(page, demo):
    dated = [ad | {"posted_at": f"2026-12-{at % 28 + 1:02}"} for at, ad in enumerate(ads(200))]
    dated[0]["posted_at"], dated[1]["posted_at"] = "2026-06-01", None
    ok(demo.client.post("/documents?collection=dated", json=dated))
    cluster = ok(demo.client.get("/documents/0/cluster?collection=dated"))["id"]
    visit(page, demo, f"cluster/{cluster}?collection=dated")
    trend = card(page, "Share of all ads over time")
    page.get_by_label("Interval").select_option("week")
    page.reload()
    expect(trend).to_contain_text("By week. The share is steady.")
    expect(trend).to_contain_text("1 ad without a date")
    expect(trend).to_contain_text(re.compile("1 ad (from before it|in weeks with too few)"))
    assert max(share or 0 for share in series(drawn(trend))[0]["data"]) < 0.5
