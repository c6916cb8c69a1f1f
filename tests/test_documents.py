import pytest

from lookalike.documents import closing_time, name_of, to_iso


@pytest.mark.parametrize(
    ("expires_at", "closes"),
    [
        ("2027-01-31", "2027-02-01T00:00:00Z"),
        ("2027-01-31T00:00:00Z", "2027-01-31T00:00:00Z"),
        ("2027-01-31T17:00:00+01:00", "2027-01-31T16:00:00Z"),
    ],
)
def test_an_ad_is_open_all_through_its_closing_day(expires_at, closes):
    assert to_iso(closing_time({"expires_at": expires_at})) == closes


@pytest.mark.parametrize("document", [{}, {"expires_at": None}, {"expires_at": "soon"}])
def test_an_ad_without_a_date_never_closes(document):
    assert closing_time(document) is None


@pytest.mark.parametrize(
    ("value", "name"),
    [
        (" Acme ", "Acme"),
        ({"id": "7", "name": "Acme"}, "Acme"),
        ({"displayName": "Acme", "label": "Other"}, "Acme"),
        ({"name": "", "display_name": "Acme"}, "Acme"),
        ({"name": {"@value": "Acme", "@language": "en"}}, "Acme"),
        ([{"id": 1}, {"name": "Acme"}, "Other"], "Acme"),
        ({"id": "7"}, None),
        ("", None),
        (7, None),
        (None, None),
    ],
)
def test_the_name_is_taken_out_of_an_object(value, name):
    assert name_of(value) == name
