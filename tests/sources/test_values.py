import pytest

from lookalike.sources.dates import date_readings
from lookalike.sources.numbers import number_readings
from lookalike.sources.options import NeedsOption


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("£65,000", 65000),
        ("65.000 €", 65000),
        ("1.234,5", 1234.5),
        ("1,234.5", 1234.5),
        ("1\u202f234,5 zł", 1234.5),
        ("CHF 1’200.-", 1200),
        ("₹1,44,200", 144200),
        ("12,5", 12.5),
        ("0.125", 0.125),
        ("-$3", -3),
        ("32.3k", 32300),
        ("6.5E+04", 65000),
        ("１２００", 1200),
    ],
)
def test_numbers_with_one_meaning(text, number):
    assert set(number_readings(text).values()) == {number}


@pytest.mark.parametrize(
    "text", ["10-20", "£9 an hour", "1,2,3", "12 34", "inf", "1.2.3", ".", "5 ,", "5²"]
)
def test_what_is_no_number(text):
    assert number_readings(text) == {}


@pytest.mark.parametrize(
    ("text", "date"),
    [
        *(
            (text, "2027-01-31")
            for text in ("31/01/2027", "1/31/27", "31.1.2027", "2027/01/31", "20270131")
        ),
        *(
            (text, "2027-01-31")
            for text in ("31 Jan 2027", "January 31st, 2027", "31-Jan-27", "46418")
        ),
        ("2027年1月31日", "2027-01-31"),
        ("Sun, 31 Jan 2027 09:00:00 EST", "2027-01-31T14:00:00Z"),
        ("2027-01-31T09:00:00+0100", "2027-01-31T08:00:00Z"),
        ("1/31/2027 9:05 PM", "2027-01-31T21:05:00Z"),
        ("1801386000000", "2027-01-31T09:00:00Z"),
    ],
)
def test_dates_with_one_meaning(text, date):
    assert set(date_readings(text).values()) == {date}


@pytest.mark.parametrize(
    "text",
    [
        "3 days ago",
        "January 2027",
        "31 Jan",
        "2027",
        "2027-13-01",
        "31/31/2027",
        "2 Jan 2027 9:00 IST",
    ],
)
def test_what_is_no_whole_date(text):
    assert date_readings(text) == {}


def dates(*values):
    return "title;date\n" + "".join(f"Ad {n};{value}\n" for n, value in enumerate(values))


def test_a_later_value_settles_the_order_of_day_and_month(read):
    documents = read(dates(*["01/02/2027"] * 3000, "01/13/2027")).documents
    assert documents[0]["posted_at"] == "2027-01-02"


@pytest.mark.parametrize("values", [["01/02/2027"], ["01/02/2027", "13/01/2027", "01/13/2027"]])
def test_an_unsettled_order_stops_the_import(read, values):
    with pytest.raises(
        NeedsOption, match=r"row 2: '01/02/2027' in column 'date'.*--dates day-first"
    ):
        read(dates(*values))
    assert read(dates(*values), dates="day-first").documents[0]["posted_at"] == "2027-02-01"


def test_an_unsettled_decimal_mark_stops_the_import(read):
    with pytest.raises(NeedsOption, match=r"could be 1.234 or 1234.*--decimal"):
        read("title,price\nChef,1.234\n")
    assert read("title,price\nChef,1.234\n", decimal="comma").documents[0]["price"] == 1234
    assert read("title,price\nChef,1.234\nCook,2.5\n").documents[0]["price"] == 1.234
    assert read('title,price\nChef,"65,000"\n').documents[0]["price"] == 65000
    assert read("title;lat\nChef;53,801\n").documents[0]["lat"] == 53.801


@pytest.mark.parametrize(
    ("age", "day"),
    [
        ("3 days ago", "07"),
        ("Posted 7+ days ago", "03"),
        ("vor 2 Tagen", "08"),
        ("Just posted", "10"),
    ],
)
def test_an_age_is_read_where_the_file_dates_itself(read, age, day):
    table = f"title,posted,Scraped At\nChef,{age},2027-01-10 09:30:00\n"
    reply = f'{{"generated_at": "2027-01-10", "jobs": [{{"title": "Chef", "posted": "{age}"}}]}}'
    feed = "<source><lastBuildDate>Sun, 10 Jan 2027 09:30:00 GMT</lastBuildDate>"
    feed += f"<job><title>Chef</title><date>{age}</date></job></source>"
    for content, name in ((table, "a.csv"), (reply, "a.json"), (feed, "a.xml")):
        assert read(content, name).documents[0]["posted_at"] == f"2027-01-{day}"


def test_an_age_in_an_undated_file_stays_words(read):
    [ad] = read("id,title,posted\n1,Chef,3 days ago\n").documents
    assert ad == {"id": "1", "title": "Chef", "posted": "3 days ago"}
