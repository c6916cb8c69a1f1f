import re

from playwright.sync_api import expect

from tests.browser.pages import (
    card,
    drawn,
    expect_refusal,
    position,
    press,
    press_and_see_progress,
    series,
    titles,
    visit,
)
from tests.support import finished, ok


def test_topics_are_learnt_on_request_and_show_in_an_ad(page, demo):
    visit(page, demo, "topics")
    expect(page.locator(".topic").first).to_be_visible()
    page.get_by_label("Number of topics").fill("4")
    press(page, "Learn again")
    expect(page.locator(".topic")).to_have_count(4)
    topics = ok(demo.client.get("/topics"))["items"]
    expect(page.locator(".topic h2")).to_have_text([topic["label"] for topic in topics])

    page.locator(".topic h2 a").first.click()
    expect(page.locator("h1")).to_have_text(topics[0]["label"])
    its_ads = ok(demo.client.get(f"/topics/{topics[0]['id']}/documents"))["items"]
    expect(titles(page)).to_have_text([ad["title"] for ad in its_ads])

    visit(page, demo, "ad/1")
    press(page, "Show its mix of topics")
    heaviest = ok(demo.client.get("/documents/1/topics"))["items"][0]
    expect(card(page, "Topics").locator("li").first).to_contain_text(heaviest["label"])


def test_a_group_analysis_shows_its_plot_pairs_pseudo_clusters_and_traits(page, demo):
    visit(page, demo, "groups")
    page.get_by_label("Clusters (k)").fill("3")
    press_and_see_progress(page, "Start an analysis", "Comparing the groups")
    expect(page.get_by_text("10 groups by city, in 3 clusters")).to_be_visible()
    analysis = ok(demo.client.get(f"/group-analyses/{page.url.rpartition('/')[2]}"))
    together = [share for row in analysis["consensus"]["together"] for share in row if share]
    assert sorted(cell[2] for cell in series(drawn(card(page, "Pairs")))[0]["data"]) == sorted(
        together
    )
    expect(card(page, "Pseudo-clusters").get_by_role("listitem")).to_have_count(
        len(analysis["pseudo_clusters"])
    )

    group, plot = analysis["groups"][-1], drawn(card(page, "Scatter plot"))
    plot.click(position=position(plot, *group["tsne"]))
    page.reload()
    traits = card(page, "What sets it apart")
    expect(traits.get_by_label("Group")).to_have_value(group["name"])
    expect(traits.locator(".points li")).to_have_text(
        [trait["description"] for trait in group["traits"]]
    )
    expect(traits.get_by_role("button").first).to_contain_text(group["similar"][0]["name"])

    expect(traits).to_contain_text(group["similar"][0]["reason"])

    # The demo's own sets need not overlap, so these are put in the reply.
    sets = [["Leeds", "Cork"], ["Cork", "Dublin"]]
    page.route(
        "**/group-analyses/*",
        lambda route: route.fulfill(json=analysis | {"pseudo_clusters": sets}),
    )
    page.reload()
    members = card(page, "Pseudo-clusters").get_by_role("button")
    expect(members).to_have_text(
        ["Leeds", re.compile("Cork.*also in 2"), re.compile("Cork.*also in 1"), "Dublin"]
    )


def test_saved_analyses_can_be_told_apart(page, demo):
    for options in ({"by": "city", "k": 2}, {"by": "category", "name": "For the board"}):
        finished(demo.client, ok(demo.client.post("/group-analyses", json=options)))
    visit(page, demo, "groups")
    saved = page.get_by_label("Earlier analyses").locator("option")
    expect(saved).to_contain_text(["For the board", "By city, 2 clusters"])


def test_an_analysis_that_cannot_be_made_says_why(page, demo, errors):
    visit(page, demo, "groups")
    page.get_by_label("Group by").fill("planet")
    press(page, "Start an analysis")
    expect(page.get_by_role("alert")).to_contain_text("planet")
    expect_refusal(errors, 422)
    page.get_by_label("Group by").fill("City")
    page.get_by_label("Clusters (k)").fill("50")
    press(page, "Start an analysis")
    expect(page.get_by_role("alert")).to_contain_text("k = 50 needs as many")
    expect(page.get_by_role("alert")).not_to_contain_text("_")
    expect_refusal(errors, 422)
