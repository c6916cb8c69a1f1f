import os

import openpyxl
from playwright.sync_api import expect

from tests.browser.pages import (
    card,
    hold,
    press,
    press_and_see_progress,
    second_click,
    until,
    visit,
)
from tests.support import ads, ok

DROP = """(target, files) => {
    const dataTransfer = new DataTransfer();
    Object.entries(files).forEach(([name, text]) => dataTransfer.items.add(new File([text], name)));
    target.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true, bubbles: true }));
}"""
UNCLEAR = "A,B,Posted\nChef,Cook our meals,01/02/2026\nNurse,Care for patients,03/04/2026\n"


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
        DROP, {"ads.csv": "\n".join(["Job ID,Position,Description,Who", *rows, "99,,,Nobody"])}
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
    choose_file(page, UNCLEAR)
    expect(page.get_by_role("alert")).to_contain_text("named like a title")
    expect(page.get_by_role("alert")).not_to_contain_text("map=")
    page.get_by_label("Into the collection").fill("asked")
    page.get_by_label("Title", exact=True).select_option("A")
    page.get_by_label("Text", exact=True).select_option("B")
    press(page, "Check again")
    for answer, day in (("month-first", "2026-01-02"), ("day-first", "2026-02-01")):
        page.get_by_label("Order of dates").select_option(answer)
        press(page, "Check again")
        expect(page.get_by_role("cell", name=day)).to_be_visible()
    page.get_by_role("link", name="Browse").click()
    expect(page.locator("h1")).to_have_text("Browse")
    page.go_back()
    expect(page.get_by_label("Text", exact=True)).to_have_value("B")
    press(page, "Import 2 ads")
    expect(page.get_by_text("“asked” holds 2 ads")).to_be_visible()
    stored = ok(demo.client.get("/documents?collection=asked"))["items"]
    assert {ad["title"]: ad["posted_at"][:10] for ad in stored} == {
        "Chef": "2026-02-01",
        "Nurse": "2026-04-03",
    }


def test_the_check_says_what_it_would_replace_even_if_the_collection_changes_meanwhile(page, demo):
    visit(page, demo, "import?collection=unused")
    uploads = hold(page, "**/imports?collection=unused*")
    choose_file(page, "id,title\n1,Lion tamer\nnew,Juggler\n")
    upload = until(page, lambda: uploads)[0]
    page.get_by_label("Into the collection").fill("default")
    upload.continue_()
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


def test_a_file_corrected_on_disk_is_asked_for_again_and_keeps_its_mapping(page, demo, tmp_path):
    file = tmp_path / "ads.csv"
    file.write_text("A,B\nChef,Cook our meals\n")
    visit(page, demo, "import")
    page.locator("[type=file]").set_input_files(file)
    page.get_by_label("Title", exact=True).select_option("A")
    file.write_text("A,B\nHead chef,Cook our meals\n")
    os.utime(file, (0, file.stat().st_mtime + 60))
    press(page, "Check again")
    expect(page.get_by_role("alert")).to_contain_text("“ads.csv” has changed")
    page.get_by_label("Choose another file").set_input_files(file)
    expect(page.get_by_role("button", name="Import 1 ad")).to_be_visible()
    expect(page.get_by_role("cell", name="Head chef")).to_be_visible()


def test_the_sheet_can_be_changed(page, demo, tmp_path):
    book = openpyxl.Workbook()
    for trade in ("Chef", "Nurse"):
        sheet = book.create_sheet(f"{trade}s")
        sheet.append(["title", "text"])
        sheet.append([trade, "Join us"])
    book.save(tmp_path / "ads.xlsx")
    visit(page, demo, "import")
    page.locator("[type=file]").set_input_files(tmp_path / "ads.xlsx")
    for trade in ("Chef", "Nurse"):
        page.get_by_label("Sheet").select_option(f"{trade}s")
        expect(page.get_by_role("cell", name=trade)).to_be_visible()


def test_every_dropped_file_gets_its_turn_and_is_imported_once(page, demo):
    files = {f"{trade}.csv": f"title\n{trade}\n" for trade in ("chef", "nurse", "driver")}
    visit(page, demo, "import?collection=dropped")
    page.locator(".drop").evaluate(DROP, {"driver.csv": files.pop("driver.csv")})
    expect(page.get_by_role("cell", name="driver")).to_be_visible()
    page.locator("h1").evaluate(DROP, files)
    expect(page.get_by_role("cell", name="chef")).to_be_visible()

    uploads = hold(page, "**/imports?collection=dropped")
    box = page.get_by_role("button", name="Import 1 ad").bounding_box()
    press(page, "Import 1 ad")
    second_click(page, box)
    press(page, "Import 1 ad")
    until(page, lambda: uploads)[0].continue_()
    page.get_by_role("link", name="Go on with nurse.csv").click()
    expect(page.get_by_role("cell", name="nurse")).to_be_visible()
    assert len(uploads) == 1


def test_a_collection_is_deleted_after_a_question(page, demo):
    ok(demo.client.post("/documents?collection=doomed", json=ads(3)))
    visit(page, demo, "import")
    press(page, "Delete doomed")
    expect(page.get_by_role("dialog")).to_contain_text("Its 3 ads")
    press(page, "Cancel")
    assert ok(demo.client.get("/documents?collection=doomed"))["total"] == 3
    press(page, "Delete doomed")
    press(page, "Delete")
    expect(page.get_by_role("link", name="doomed")).to_have_count(0)
    assert ok(demo.client.get("/documents?collection=doomed"))["total"] == 0


def test_a_file_with_many_bad_rows_is_imported_only_on_request(page, demo):
    visit(page, demo, "import?collection=ragged")
    choose_file(page, "id,title,company\n1,Chef,A\n2,,B\n3,,C\n4,,D\n")
    expect(page.get_by_role("alert")).to_contain_text("3 of 4 rows were rejected")
    page.get_by_label("Import the other rows").check()
    press(page, "Check again")
    press(page, "Import 1 ad")
    expect(page.get_by_text("“ragged” holds 1 ad")).to_be_visible()
