import pytest

from lookalike.facts.pay import pay_of, stated_pay_of


@pytest.mark.parametrize(
    ("salary", "pay"),
    [
        ("$110-140k", (110_000, 140_000, "USD", "year", 125_000)),
        ("$95,000 - $105,000", (95_000, 105_000, "USD", "year", 100_000)),
        ("£9 to £11 an hour", (9, 11, "GBP", "hour", 20_800)),
        ("$20/hr - $25/hr", (20, 25, "USD", "hour", 46_800)),
        ("$18-$25 Per Hour(Glassdoor est.)", (18, 25, "USD", "hour", 44_720)),
        ("£450 per day", (450, 450, "GBP", "day", 117_000)),
        ("$1,000 a week", (1000, 1000, "USD", "week", 52_000)),
        ("£42,000 per annum plus bonus", (42_000, 42_000, "GBP", "year", 42_000)),
        ("$88,000+", (88_000, None, "USD", "year", 88_000)),
        ("Up to £30k + bonus", (None, 30_000, "GBP", "year", 30_000)),
        ("$90,000 CAD", (90_000, 90_000, "CAD", "year", 90_000)),
        ("£50-60,000", (50_000, 60_000, "GBP", "year", 55_000)),
        ("Band 5, £24,907 - £30,615", (24_907, 30_615, "GBP", "year", 27_761)),
        ("37.5 hours per week, £25,000", (25_000, 25_000, "GBP", "year", 25_000)),
        ("4-5 Lacs PA", (400_000, 500_000, "INR", "year", 450_000)),
        ("4.5 LPA", (450_000, 450_000, "INR", "year", 450_000)),
        ("12,00,000", (1_200_000, 1_200_000, None, "year", 1_200_000)),
        ("45.000 - 55.000 € brutto pro Jahr", (45_000, 55_000, "EUR", "year", 50_000)),
        ("2\u202f500 € par mois", (2500, 2500, "EUR", "month", 30_000)),
        ("13,50 €/Std.", (13.5, 13.5, "EUR", "hour", 28_080)),
        ("CHF 90'000", (90_000, 90_000, "CHF", "year", 90_000)),
        ("od 4 000 do 5 000 zł", (4000, 5000, "PLN", "month", 54_000)),
        ("от 70 000 руб.", (70_000, None, "RUB", "month", 840_000)),
        ("1.5-2万元/月", (15_000, 20_000, "CNY", "month", 210_000)),
        ("$22.1154 hourly", (22.12, 22.12, "USD", "hour", 46_009.6)),
        ("35 000 kr", (35_000, 35_000, None, None, None)),
        ("tussen €5000 en €6500 per maand", (5000, 6500, "EUR", "month", 69_000)),
        ("INR 300000 475000 PA", (300_000, 475_000, "INR", "year", 387_500)),
        ("$3,000", (3000, 3000, "USD", None, None)),
        ("$40 per session", (40, 40, "USD", None, None)),
        (70_000, (70_000, 70_000, None, "year", 70_000)),
    ],
)
def test_a_salary_in_words(salary, pay):
    assert pay_of({"salary": salary}) == pay


@pytest.mark.parametrize(
    "salary",
    ["Negotiable", "", "-1", -1, 0, "0", True, "Band 5", "Competitive + 401k", {}, [], None],
)
def test_no_pay_is_none(salary):
    assert pay_of({"salary": salary}) is None


@pytest.mark.parametrize(
    "document",
    [
        {
            "baseSalary": {
                "currency": "GBP",
                "value": {"minValue": 20, "maxValue": 24, "unitText": "HOUR"},
            }
        },
        {"salaryRange": {"currency": "GBP", "interval": "per-hour-wage", "min": 20, "max": 24}},
        {"min_amount": 20.0, "max_amount": 24.0, "interval": "hourly", "currency": "GBP"},
        {"salary_min": "20", "salary_max": "24", "salary_currency": "£", "salary_period": "Hour"},
        {"salary": {"from": 20, "to": 24, "currency": "gbp"}},
        {"Salary Range From": 20, "Salary Range To": 24, "currency": "GBP", "from": "Acme"},
        {"hourly_rate": "£20-24"},
        {
            "PositionRemuneration": [
                {"MinimumRange": "20", "MaximumRange": "24", "RateIntervalCode": "PH"}
            ],
            "currency": "GBP",
        },
    ],
)
def test_structured_forms(document):
    assert pay_of(document) == (20, 24, "GBP", "hour", 45_760)


def test_the_country_explains_a_sign_and_a_missing_period():
    assert pay_of({"salary": "$80k", "city": "Calgary, AB"}).currency == "CAD"
    assert pay_of({"salary": "15k-25k", "city": "上海"}) == (15e3, 25e3, None, "month", 240e3)
    assert pay_of({"salary": {"from": 70_000, "to": None, "currency": "RUR"}}).period == "month"


@pytest.mark.parametrize(
    ("text", "pay"),
    [
        ("Job Type: Full-timeSalary: $65,000.00 to $75,000.00 /yearExperience", (65e3, 75e3)),
        ("Salary – £31,365 to £37,890\n\nHours per week – 37.5", (31_365, 37_890)),
        ("Minimum Salary: $28.20 Maximum Salary: $48.45", (28.2, 48.45)),
        ("We raised $20M. A $5,000 signing bonus. The pay is $30 an hour.", (30, 30)),
        ("Wynagrodzenie brutto: od 3 160 PLN, umowa na cały etat", (3160, None)),
        ("<p>SALARY RANGE: <b>$55,000</b> - <b>$57,000</b></p>", (55e3, 57e3)),
    ],
)
def test_a_clearly_marked_salary_in_the_text(text, pay):
    assert pay_of({"text": text})[:2] == pay
    assert stated_pay_of({"text": text}) is None


@pytest.mark.parametrize(
    "document",
    [
        {"title": "Sofa", "price": 50_000},
        {"title": "Two-bedroom flat, $1,800/month"},
        {"title": "Nurse - $20,000 sign-on bonus"},
        {"text": "Competitive salary and 401k."},
        {"text": "You will manage a budget of $300,000 a year."},
        {"text": "Good salary, and relocation of up to £8,000."},
        {"text": "Rental rates from $1,800 per month."},
        {"text": "Meals cost $10-15."},
    ],
)
def test_other_sums_are_not_pay(document):
    assert pay_of(document) is None


def test_the_fields_come_before_the_title_and_the_title_before_the_text():
    document = {"title": "Tutor $18-20/hr", "text": "Salary: $50,000"}
    assert pay_of(document).max == 20
    assert pay_of(document | {"salary": "$60k"}).max == 60_000


@pytest.mark.parametrize(
    "fields",
    [
        {"salaryInformation": {"min": 2000, "max": 3000, "type": "monthly"}},
        {"salaryinformation_min": 2000, "salaryinformation_max": 3000, "salary_period": "month"},
        {"job_min_salary": 2000, "job_max_salary": 3000, "job_salary_period": "MONTH"},
        {"monthlySalaryMin": "2000", "monthlySalaryMax": "3000"},
        {"min-salary": 2000, "max-salary": 3000, "salary-time-unit": "monthly"},
        {"salaire": {"libelle": "Mensuel de 2000 Euros à 3000 Euros"}},
    ],
)
def test_the_names_that_feeds_give_to_pay(fields):
    assert stated_pay_of(fields).yearly == 30_000
