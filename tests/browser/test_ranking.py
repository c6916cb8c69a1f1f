from playwright.sync_api import expect

from tests.browser.pages import card, press, titles, visit
from tests.support import ok, sample_ads


def test_a_list_is_tuned_beside_the_current_one_and_saved_as_a_profile(page, demo):
    def listed(**options):
        reply = demo.client.get(
            f"/similar/{nurse['id']}", params={"collection": "ranked", **options}
        )
        return [hit["title"] for hit in ok(reply)["items"]]

    ok(demo.client.post("/documents?collection=ranked", json=sample_ads()))
    base = {"limit": 6, "boost": "city=York:0.1", "prefer": "place,fresh", "weights": "fresh:0.5"}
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
    press(page, "Remove the boost city is York")
    page.get_by_label("Field", exact=True).fill("city")
    page.get_by_label("Value", exact=True).fill("Dublin")
    press(page, "Boost")
    page.get_by_role("slider", name="city is Dublin").fill("4")
    wanted = listed(limit=6, prefer="fresh", weights="fresh:0.5", boost="city=Dublin:4")
    assert wanted != listed(profile="base")
    expect(titles(changed)).to_have_text(wanted)
    expect(changed.locator(".ad").first).to_contain_text("boost ×4")
    expect(titles(now)).to_have_text(listed(profile="base"))

    meanwhile = {"profiles": {"base": base, "other": {"limit": 2}}}
    ok(demo.client.patch("/settings?collection=ranked", json=meanwhile))
    page.get_by_label("Profile name").fill("irish")
    press(page, "Save as a profile")
    expect(page.get_by_text("Saved as “irish”")).to_be_visible()
    expect(titles(now)).to_have_text(wanted)
    assert listed(profile="irish") == wanted and len(listed(profile="other")) == 2
