import pytest
from playwright.sync_api import expect

from tests.browser.pages import card, drawn, press, series, titles, visit
from tests.support import ads, ok, sample_ads


def test_a_list_is_tuned_beside_the_current_one_and_saved_as_a_profile(page, demo):
    def listed(**options):
        reply = demo.client.get(
            f"/similar/{nurse['id']}", params={"collection": "ranked", **options}
        )
        return [hit["title"] for hit in ok(reply)["items"]]

    ok(demo.client.post("/documents?collection=ranked", json=sample_ads()))
    base = {"limit": 6, "boost": "city=London:0.1", "prefer": "place,fresh", "weights": "fresh:0.5"}
    ok(demo.client.patch("/settings?collection=ranked", json={"profiles": {"base": base}}))
    nurse = ok(demo.client.get("/documents?collection=ranked&filter=title~nurse"))["items"][0]
    visit(page, demo, "ranking?collection=ranked&profile=base")
    page.get_by_label("Find another ad").fill("nurse")
    page.keyboard.press("Enter")
    card(page, "The ad").get_by_role("button").first.click()
    now, changed = card(page, "Now"), card(page, "With your changes")
    for each in (now, changed):
        expect(titles(each)).to_have_text(listed(profile="base"))

    page.get_by_role("slider", name="Nearby", exact=True).fill("0")
    press(page, "Remove the boost city is London")
    page.get_by_label("Field", exact=True).fill("city")
    page.get_by_label("Value", exact=True).fill("Leeds")
    press(page, "Boost")
    page.get_by_role("slider", name="city is Leeds").fill("4")
    wanted = listed(limit=6, prefer="fresh", weights="fresh:0.5", boost="city=Leeds:4")
    assert wanted != listed(profile="base")
    expect(titles(changed)).to_have_text(wanted)
    expect(changed.locator(".ad", has_text="Leeds").first).to_contain_text("boost ×4")
    expect(titles(now)).to_have_text(listed(profile="base"))

    meanwhile = {"profiles": {"base": base, "other": {"limit": 2}}}
    ok(demo.client.patch("/settings?collection=ranked", json=meanwhile))
    page.get_by_label("Profile name").fill("leeds")
    press(page, "Save as a profile")
    expect(page.get_by_text("Saved as “leeds”")).to_be_visible()
    expect(titles(now)).to_have_text(wanted)
    assert listed(profile="leeds") == wanted and len(listed(profile="other")) == 2


def test_an_evaluation_scores_the_list_beside_the_baseline(page, demo):
    visit(page, demo, "ranking")
    page.get_by_role("slider", name="Nearby", exact=True).fill("0")
    press(page, "Run an evaluation")
    figures = card(page, "Evaluation").locator(".figures div")
    expect(figures).to_contain_text(["Now", "With your changes", "Plain TF-IDF"])
    changed = next(
        each for each in ok(demo.client.get("/tasks"))["items"] if "eval" in each["kind"]
    )
    result = ok(demo.client.get(f"/evaluations/{changed['id']}"))
    assert result["label"] == "category" and result["options"]["weights"]
    shown = [float(text.split("\n")[1].removesuffix("%")) for text in figures.all_inner_texts()]
    measured = [result["precision"] * 100, result["baseline"]["precision"] * 100]
    assert shown[1:] == pytest.approx(measured, abs=0.06)


def test_the_click_report_is_drawn_for_each_profile(page, demo):
    ok(demo.client.post("/documents?collection=clicked", json=ads(6)))
    ok(demo.client.patch("/settings?collection=clicked", json={"profiles": {"a": {}, "b": {}}}))
    counts = {("a", "shown"): 20, ("a", "click"): 5, ("b", "shown"): 10, ("b", "click"): 1}
    events = [
        {"kind": kind, "profile": profile, "seed": "0", "id": "3", "position": 1}
        for (profile, kind), count in counts.items()
        for _ in range(count)
    ]
    ok(demo.client.post("/events?collection=clicked", json=events))
    visit(page, demo, "ranking?collection=clicked")
    clicks = card(page, "Clicks")
    expect(clicks.get_by_role("row").nth(1).get_by_role("cell")).to_contain_text(
        ["a", "20", "5", "0", "25 ("]
    )
    by_day = drawn(clicks).first
    assert [[rate for rate in line["data"] if rate] for line in series(by_day)] == [[0.25], [0.1]]
