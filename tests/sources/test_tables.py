import gzip
import io
import zipfile
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow.parquet
import pytest

from lookalike.documents import check_document
from lookalike.errors import InvalidInput
from lookalike.sources.options import NeedsOption

CLEAN = (
    "id,title,company,price,posted_at,remote,text\n"
    '1,Café chef,Crème et Pâté,65000.5,2027-01-02,true,"Cook, serve\nand smile"\n'
    "2,Van driver,Acme,1200,2027-01-25,false,Drive\n"
)
CHEF = {"id": "1", "title": "Café chef", "company": "Crème et Pâté", "price": 65000.5}
DRIVER = {"id": "2", "title": "Van driver", "company": "Acme", "price": 1200}
DOCUMENTS = [
    CHEF | {"posted_at": "2027-01-02", "remote": True, "text": "Cook, serve\nand smile"},
    DRIVER | {"posted_at": "2027-01-25", "remote": False, "text": "Drive"},
]
GERMAN = (
    "Job ID;Job Title;Employer;Price (EUR);Date Posted;Remote;Job Description\r\n"
    '1;Café  chef;Crème et Pâté;65.000,50 €;02.01.2027;TRUE;"Cook, serve\r\nand smile"\r\n'
    "2.0;Van driver ;Acme;1.200;25.01.2027;FALSE;Drive\r\n"
)
SAVED_AS = {
    "clean": CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "german excel": GERMAN.encode("cp1252"),
    "separator hint": "sep=;\n" + GERMAN,
    "tabs": GERMAN.replace(";", "\t"),
    "title above": "Our vacancies\n\nTitle,January export\n,,,,,,\n" + CLEAN,
    "group names above": "Ad,Ad,Who,Pay,When,How,What\n" + CLEAN,
    "empty rows": CLEAN.replace("\n2,", "\n\n  \n,,,,,,\n2,"),
    "two files joined": CLEAN.replace("\n2,", "\n" + CLEAN.partition("\n")[0] + "\n2,"),
    "trailing separator": CLEAN.replace("Drive\n", "Drive,\n"),
    "american": CLEAN.replace("65000.5", '"$65,000.50"')
    .replace("2027-01-02", "1/2/27")
    .replace("2027-01-25", "1/25/27"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_gives_the_same_documents_however_it_was_saved(read, form):
    result = read(SAVED_AS[form])
    assert result.documents == DOCUMENTS
    assert (result.report.read, result.report.rejected) == (2, 0)


def test_the_report_gives_the_mapping_and_the_columns(read):
    report = read(GERMAN).report
    assert report.mapping["title"] == "Job Title"
    assert report.mapping["price"] == "Price (EUR)"
    assert report.columns[:2] == ["Job ID", "Job Title"]
    assert report.sample_rows[1]["Price (EUR)"] == "1.200"


def test_an_encoding_shows_in_the_first_accent_however_late(read):
    filler = "".join(f"{n},Driver,Drive the van\n" for n in range(20_000))
    last = "x,Ingénieur système,Vous êtes à l’aise en équipe\n"
    assert read(f"id,title,text\n{filler}{last}".encode("cp1252")).titles[-1] == "Ingénieur système"


def test_an_encoding_is_never_guessed_from_too_little(read):
    content = "id,title,company,city,price,description\n1,Nurse,NHS,York,£30000,Care\n".encode(
        "cp1252"
    )
    with pytest.raises(NeedsOption, match="--encoding cp1252"):
        read(content)
    assert read(content, encoding="cp1252").documents[0]["price"] == 30000
    with pytest.raises(NeedsOption, match="not all in utf-8"):
        read(content, encoding="utf-8")


def test_a_table_written_by_r(read):
    content = '"Title"\t"Description"\t"Type"\n'
    content += '"1"\t"Chef"\t"A 12\\" pan, and\\or a wok"\tNA\n"2"\t"Cook"\t"Soup"\t"Temp"\n'
    chef, cook = read(content, "jobs.txt").documents
    assert (chef["title"], chef["text"], "type" in chef) == (
        "Chef",
        'A 12" pan, and\\or a wok',
        False,
    )
    assert cook["type"] == "Temp"


def test_one_column_of_titles(read):
    assert read("title\nChef, nights\nDriver\nNurse\n").titles == [
        "Chef, nights",
        "Driver",
        "Nurse",
    ]


@pytest.mark.parametrize(
    "header", ["Job Title,Position", "title,title", "Job Title,Title", "Working Title,Grade Title"]
)
def test_a_tie_for_the_title_is_put_to_the_user(read, header):
    with pytest.raises(NeedsOption, match=r"could be the title.*--map") as raised:
        read(f"{header}\nChef,Grade 2\n")
    assert len(raised.value.choices) == 2
    assert read(f"{header}\nChef,Grade 2\n", map=["title=1"]).titles == ["Chef"]


def test_unknown_columns_are_listed_and_can_be_mapped(read):
    content = (
        "职位,公司,岗位信息\n['销售经理   大数据'],['北京公司'],负责公司产品的市场拓展\n".encode(
            "gb18030"
        )
    )
    with pytest.raises(NeedsOption, match=r"'职位', '公司', '岗位信息'.*--map title="):
        read(content)
    with pytest.raises(NeedsOption, match="no column 'Name'"):
        read(content, map=["title=Name"])
    [document] = read(content, map=["title=职位", "text=岗位信息"]).documents
    assert (document["title"], document["公司"]) == ("销售经理 大数据", "北京公司")


def test_a_file_without_a_header(read):
    content = "7;Acme;Chef, nights\n8;Zed;Driver\n"
    with pytest.raises(NeedsOption, match="--no-header"):
        read(content)
    assert read(content, no_header=True, map=["title=3", "id=1"]).documents == [
        {"id": "7", "2": "Acme", "title": "Chef, nights"},
        {"id": "8", "2": "Zed", "title": "Driver"},
    ]


def test_a_column_that_loses_its_field_is_kept(read):
    [document] = read("id,title,Role,Salary\n1,Mr,Chef,9\n", map=["title=role", "price="]).documents
    assert document == {"id": "1", "title_2": "Mr", "title": "Chef", "salary": 9}


def test_other_columns_are_typed_only_where_nothing_is_lost(read):
    content = 'id,title,Beds,Zip,Room,Country,Skills\n1,Flat,3,60615,007,NA,"[""a""]"\n'
    [document] = read(content).documents
    assert list(document.values())[2:] == [3, "60615", "007", "NA", ["a"]]


def test_addresses_of_images_do_not_cost_the_ad(read):
    assert read("id,title,images\n1,Flat,a.jpg\n2,Room,3\n").documents == [
        {"id": "1", "title": "Flat", "images_text": "a.jpg"},
        {"id": "2", "title": "Room", "images": 3},
    ]


def test_an_odd_value_never_costs_the_ad(read):
    result = read("id,title,price,lat,Closing Date\n1,Sofa,Gratuit,538,Until filled\n")
    odd = {"price_text": "Gratuit", "lat_text": "538", "closing_date": "Until filled"}
    assert result.documents == [{"id": "1", "title": "Sofa"} | odd]
    assert all(repr(value) in result.warnings for value in odd.values())
    sent = '{"id": 1, "title": 7, "price": "Gratuit", "expires_at": "soon", "images": ["a", "b"]}'
    odd = {"price_text": "Gratuit", "expires_at_text": "soon", "images_text": ["a", "b"]}
    assert read(sent, "a.json").documents == [{"id": "1", "title": "7"} | odd]


@pytest.mark.parametrize(
    ("columns", "price"),
    [("Annual Salary,x", 9000), ("Salary (monthly),x", 108000), ("Salary,Salary Period", None)],
)
def test_the_period_of_a_salary_may_stand_beside_it(read, columns, price):
    assert read(f"title,{columns}\nChef,9000,biweekly\n").documents[0].get("price") == price


def test_another_mapping_gives_a_row_the_same_id(read):
    content = "A,B,C\nChef,Cook soup,Leeds\nChef,Cook soup,York\n"
    first = read(content, map=["title=A"]).documents
    second = read(content, map=["title=A", "text=B", "city=C"]).documents
    assert [ad["id"] for ad in first] == [ad["id"] for ad in second]
    assert len(first) == 2


def test_plain_columns_give_the_id_that_posting_would(read):
    [ad] = read("title,description,price\nChef,Cook,5\n").documents
    assert ad["id"] == check_document({"title": "Chef", "text": "Cook", "price": 5}).id


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("2,Cook, nights,x", "4 cells under 3"),
        ('2,"The "best" cook",x', "double quote"),
        ('2,Cook,"cut sh', "double quote"),
        ("2,NA,", "needs a 'title' or a 'text'"),
        ("1.23E+15,Cook,x", "rounded"),
        (",Total,", "totals"),
    ],
)
def test_a_bad_row_is_rejected_with_its_number_and_reason(read, row, reason):
    result = read(f"id,title,text\n1,Chef,x\n{row}\n")
    assert result.titles == ["Chef"]
    [rejection] = result.report.rejections
    assert rejection["row"] == 3
    assert reason in rejection["reason"]


def test_a_file_that_stops_within_a_row_is_incomplete(read):
    assert read("id,title,text\n1,Chef,x\n2,Co").report.incomplete
    assert not read("id,title,text\n2,Cook\n1,Chef,x\n").report.incomplete


def test_the_first_of_repeated_ids_is_kept_across_batches(read):
    result = read("id,title\n" + "".join(f"{n % 2500},Ad {n}\n" for n in range(6000)))
    assert result.titles == [f"Ad {n}" for n in range(2500)]
    assert result.report.repeated == 3500


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_workbook_keeps_its_types(read):
    rows = [
        ["Vacancies"],
        [],
        ["ID", "Title", "Price", "Date"],
        [7, 2027, 1.234, datetime(2027, 1, 2)],
    ]
    result = read(workbook(Notes=[["Read me"]], Ads=rows), "ads.xlsx")
    assert result.documents == [
        {"id": "7", "title": "2027", "price": 1.234, "posted_at": "2027-01-02"}
    ]
    assert "not 'Notes'" in result.warnings
    [about] = result.report.sources
    assert (about["sheet"], about["sheets"]) == ("Ads", ["Notes", "Ads"])


def test_a_stray_cell_in_the_far_corner_is_only_a_rejected_row(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Ads=[["id", "title"], [7, "Chef"]])))
    book["Ads"]["XFD100000"] = "x"
    book.save(file := io.BytesIO())
    result = read(file.getvalue(), "ads.xlsx")
    assert result.documents == [{"id": "7", "title": "Chef"}]
    assert [rejection["row"] for rejection in result.report.rejections] == [100_000]


ODS_CELL = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
ODS_EMPTY_CELLS = '<table:table-cell table:number-columns-repeated="16000"/>'


def ods_row(*texts, end=""):
    return f"<table:table-row>{''.join(map(ODS_CELL.format, texts))}{end}</table:table-row>"


def ods(*rows):
    table = f'<table:table table:name="Ads">{"".join(rows)}</table:table>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:spreadsheet>{table}</office:spreadsheet>")
    return file.getvalue()


def test_an_opendocument_spreadsheet(read):
    gap = '<table:table-row table:number-rows-repeated="1000000">'
    gap += "<table:table-cell/></table:table-row>"
    rows = [ods_row("id", "title"), ods_row("7", "Café", end=ODS_EMPTY_CELLS * 2), gap]
    file = ods(*rows, ods_row(*[""] * 200, "stray"))
    assert read(file, "ads.ods").documents == [{"id": "7", "title": "Café"}]


def test_an_opendocument_cell_beyond_the_last_column_is_refused(read):
    far_right = ODS_EMPTY_CELLS + ODS_CELL.format("x")
    with pytest.raises(InvalidInput, match="filled cell beyond column 1,000"):
        read(ods(ods_row("id", "title"), ods_row("7", "Café", end=far_right)), "ads.ods")


def test_parquet(read):
    ad = {"job_id": 7, "Job Title": "Chef", "price": Decimal("9.50"), "date": date(2027, 1, 2)}
    ad |= {"company": {"name": "Acme"}, "lat": float("nan")}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([ad]), file := io.BytesIO())
    expected = {"id": "7", "title": "Chef", "company": "Acme", "price": 9.5}
    for content in (file.getvalue(), gzip.compress(file.getvalue())):
        assert read(content, "upload").documents == [expected | {"posted_at": "2027-01-02"}]
    with pytest.raises(InvalidInput, match="damaged or cut short"):
        read(file.getvalue()[:-20], "ads.parquet")


def test_two_sheets_of_ads_are_put_to_the_user(read):
    content = workbook(Open=[["id", "title"], [1, "Chef"]], Filled=[["id", "title"], [2, "Cook"]])
    with pytest.raises(NeedsOption, match="--sheet"):
        read(content, "ads.xlsx")
    assert read(content, "ads.xlsx", sheet="filled").titles == ["Cook"]
    with pytest.raises(InvalidInput, match="damaged or cut short"):
        read(content[:-200], "ads.xlsx")


@pytest.mark.parametrize("row", ["-----,----", " :---: , --- ", "\x1a", "(1 row affected)", "NA,"])
def test_rules_footers_and_end_marks_are_no_ads(read, row):
    assert read(f"title,text\nChef,Cook\n{row}\n").titles == ["Chef"]


def test_a_page_named_like_a_table_is_not_taken_for_one_ad(read):
    with pytest.raises(InvalidInput, match="web page"):
        read("<html><table><tr><th>Title</th></tr><tr><td>Chef</td></tr></table></html>", "ads.xls")
