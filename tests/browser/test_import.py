from playwright.sync_api import expect

from tests.browser.pages import card, press, press_and_see_progress, visit
from tests.support import ads, ok

DROP = """(zone, text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "ads.csv"));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
}"""


def choose_file(page, text):
    page.locator("[type=file]").set_input_files(
        {"name": "ads.csv", "mimeType": "", "buffer": text.encode()}
    )


def test_an_empty_service_opens_on_the_import_which_leads_to_clusters(start_server, page):
    server = start_server()  # its fixture comes before `page`, so the page closes first
    page.goto(server.url)
    expect(page.locator("h1")).to_have_text("Welcome to Lookalike")
    rows = [f"{ad['id']},{ad['title']},{ad['text']},{ad['company']}" for ad in ads(12)]
    page.locator(".drop").evaluate(
        DROP, "\n".join(["Job ID,Position,Description,Who", *rows, "99,,,Nobody"])
    )
    expect(page.get_by_label("Title", exact=True)).to_have_value("Position")
    expect(page.get_by_role("cell", name=ads(1)[0]["title"], exact=True).first).to_be_visible()
    assert ok(server.client.get("/documents"))["total"] == 0

    page.get_by_label("Company", exact=True).select_option("Who")
    press(page, "Check again")
    press_and_see_progress(page, "Import 12 ads", "Importing")
    report = card(page, "Report")
    expect(report.locator(".figures div")).to_contain_text(["Rows read13", "Added12", "Rejected1"])
    expect(report.get_by_role("row").last).to_contain_text("14")
    assert ok(server.client.get("/documents/3"))["company"] == "Firm 3"

    page.get_by_role("link", name="Explore the clusters").click()
    expect(page.get_by_text("12 ads in 3 clusters")).to_be_visible()


def test_an_unclear_file_asks_until_it_can_be_read(page, demo):
    visit(page, demo, "import")
    choose_file(
        page, "A,B,Posted\nChef,Cook our meals,01/02/2026\nNurse,Care for patients,03/04/2026\n"
    )
    expect(page.get_by_role("alert")).to_contain_text("no column is named like a title")
    expect(page.get_by_role("alert")).not_to_contain_text("map=")
    page.get_by_label("Into the collection").fill("asked")
    page.get_by_label("Title", exact=True).select_option("A")
    page.get_by_label("Text", exact=True).select_option("B")
    press(page, "Check again")
    page.get_by_label("Order of dates").select_option("day-first")
    press(page, "Check again")
    press(page, "Import 2 ads")
    expect(page.get_by_text("“asked” holds 2 ads")).to_be_visible()
    stored = ok(demo.client.get("/documents?collection=asked"))["items"]
    assert {ad["title"]: ad["posted_at"][:10] for ad in stored} == {
        "Chef": "2026-02-01",
        "Nurse": "2026-04-03",
    }


def test_the_check_says_when_stored_ads_would_be_replaced(page, demo):
    visit(page, demo, "import")
    choose_file(page, "id,title\n1,Lion tamer\nnew,Juggler\n")
    expect(page.get_by_text("1 stored ad with the same id will be replaced")).to_be_visible()
    assert ok(demo.client.get("/documents/1"))["title"] != "Lion tamer"


def test_a_guessed_encoding_can_be_corrected(page, demo):
    visit(page, demo, "import")
    content = "title,text\nCafé chef,Make crème brûlée and pâté for the café\n".encode("cp1252")
    page.locator("input[type=file]").set_input_files(
        {"name": "ads.csv", "mimeType": "text/csv", "buffer": content}
    )
    page.get_by_label("Encoding").select_option("cp1251")
    expect(page.get_by_role("main")).not_to_contain_text("`")
    press(page, "Check again")
    expect(page.get_by_role("cell", name="Cafй chef")).to_be_visible()
