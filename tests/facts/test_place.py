import json
from collections import Counter
from dataclasses import asdict

import pytest

from lookalike.facts import gazetteer
from lookalike.facts.place import (
    Geography,
    Location,
    find_place,
    fold_name,
    is_remote,
    locate,
    location_of,
    place_names,
)

ANYWHERE = Geography()


def towns(document, geography=ANYWHERE):
    if isinstance(document, str):
        document = {"location": document}
    places = locate(location_of(document), geography)
    return "; ".join(f"{place.name}/{place.region}/{place.country}" for place in places)


def board(*locations):
    return Geography.learn(Counter(Location((text,)) for text in locations))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Austin, TX", "Austin/Texas/US"),
        ("austin tx 78701", "Austin/Texas/US"),
        ("Malaga", "Málaga/Andalusia/ES"),
        ("Kochi, Kerala", "Kochi/Kerala/IN"),
        ("Kochi, Japan", "Kochi/Kochi/JP"),
        ("Warszawa, mazowieckie", "Warsaw/Mazovia/PL"),
        ("Lodz", "Łódź/Łódź Voivodeship/PL"),
        ("80807 München", "Munich/Bavaria/DE"),
        ("Казань", "Kazan/Tatarstan Republic/RU"),
        ("北京市朝阳区", "Beijing/Beijing/CN"),
        ("广东深圳", "Shenzhen/Guangdong/CN"),
        ("Portland", "Portland/Oregon/US"),
        ("Portland, ME", "Portland/Maine/US"),
        ("Cambridge, MA", "Cambridge/Massachusetts/US"),
        ("Cambridge (UK)", "Cambridge/England/GB"),
        ("London, ON", "London/Ontario/CA"),
        ("Toronto, CA", "Toronto/Ontario/CA"),
        ("Ontario, CA", "Ontario/California/US"),
        ("Amsterdam, NY", "Amsterdam/New York/US"),
        ("Long Beach", "Long Beach/California/US"),
        ("Saint Louis, MO", "St. Louis/Missouri/US"),
        ("Frankfurt (Oder)", "Frankfurt (Oder)/Brandenburg/DE"),
        ("Greater London", "London/England/GB"),
        ("sandiego", "San Diego/California/US"),
        ("Singapore", "Singapore/None/SG"),
        ("12 London Road, Headingley, Leeds LS6 1AA", "Leeds/England/GB"),
        ("Leeds General Infirmary", "Leeds/England/GB"),
        ("Roseberry Park Hospital, Middlesbrough", "Middlesbrough/England/GB"),
        ("Oxford Science Network, Oxford", "Oxford/England/GB"),
        ("Leeds or remote", "Leeds/England/GB"),
        ("Leeds &amp; York", "Leeds/England/GB; York/England/GB"),
        ("Portland, OR or Raleigh, NC", "Portland/Oregon/US; Raleigh/North Carolina/US"),
        ("Amsterdam, New York", "Amsterdam/North Holland/NL; New York City/New York/US"),
        ("Boston / Cambridge", "Boston/Massachusetts/US; Cambridge/Massachusetts/US"),
    ],
)
def test_a_location_gives_its_towns(text, expected):
    assert towns(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("Remote", "Remote (US)", "Anywhere", "Home", "Europe", "N/A", "TBD", "", "Head Office"),
        *("Germany", "Mexico", "Texas", "Ontario", "California, USA", "mazowieckie", "Wales"),
        *("Virginia", "Washington State", "Galway, NY", "Trinidad and Tobago"),
        *("22 Cortlandt Street", "233 Broadway", "Office of the CEO", "York, TX", "Various"),
    ],
)
def test_what_is_no_known_town_gives_none(text):
    assert towns(text) == ""


@pytest.mark.parametrize(
    "document",
    [
        {"city": "Portland", "state": "Maine"},
        {"city": "Portland", "location": "Portland, ME"},
        {"location": {"city": "Portland", "region": "ME", "country": "US"}},
        {"locations": [{"name": "Portland, Maine"}]},
        {"jobLocation": {"address": {"addressLocality": "Portland", "addressRegion": "ME"}}},
        {"city": "Portland", "lat": 43.66, "lon": -70.26},
        {"location": {"latitude": "43.6574", "longitude": "-70.2589"}},
        {"city": "Portland, ME", "lat": 0, "lon": 0, "state": "published"},
    ],
)
def test_the_place_is_read_from_any_shape(document):
    assert towns(document) == "Portland/Maine/US"
    location = location_of(document)
    assert Location.from_bytes(location.to_bytes()) == location


def test_own_coordinates_win():
    [place] = locate(location_of({"city": "Leeds", "lat": 48.8566, "lon": 2.3522}), ANYWHERE)
    assert (place.country, place.lat, place.lon) == ("FR", 48.8566, 2.3522)
    assert locate(Location(points=((10.0, -40.0),)), ANYWHERE) == ((None, None, None, 10, -40),)


def test_one_country_beside_several_places_does_not_rule_out_the_others():
    document = {"cities": ["Cambridge", "Lyon"], "country": "US"}
    assert towns(document) == "Cambridge/Massachusetts/US; Lyon/Auvergne-Rhône-Alpes/FR"


def test_namesakes_go_to_where_the_other_ads_are():
    maine = board("Bangor, ME", "Lewiston, ME", *["Portland"] * 50)
    britain = board("Leeds", "Hull", "Sheffield", "Nottingham", *["Boston"] * 9)
    assert towns("Portland", maine) == "Portland/Maine/US"
    assert towns("Portland, OR", maine) == "Portland/Oregon/US"
    assert towns("Boston", britain) == "Boston/England/GB"
    assert find_place("Newcastle", britain).country == "GB"
    assert find_place("Nowhereville", britain) is None


def test_a_foreign_code_does_not_rule_out_a_local_town():
    assert towns("Modena, MO", board("Milano", "Bologna")) == "Modena/Emilia-Romagna/IT"
    assert towns("York, TX", board("Austin, TX", "Pittsburgh, PA")) == ""


def test_a_world_city_is_not_lost_to_a_local_village():
    assert find_place("Paris", board("Austin, TX", "Dallas, TX", "Houston, TX")).country == "FR"


def test_a_geography_is_plain_data_and_ignores_order():
    places = ["Leeds", "Portland", "Bangor, ME", "Paris", "Leeds"]
    geography = board(*places)
    assert geography == board(*reversed(places)) != ANYWHERE
    assert Geography(**json.loads(json.dumps(asdict(geography)))) == geography


@pytest.mark.parametrize(
    ("text", "found_by", "not_by"),
    [
        ("Austin, TX", ["Austin", "austin, tx"], ["TX"]),
        ("Dallas, TX; Austin, TX", ["Dallas", "Austin", "Austin, TX"], ["TX"]),
        ("Málaga", ["Malaga", "MÁLAGA"], []),
        ("Łódź (łódzkie)", ["Lodz"], ["lodzkie"]),
        ("Buffalo, New York", ["Buffalo"], ["New York", "York"]),
        ("5 London Road, Leeds", ["Leeds"], ["London"]),
        ("Nowhereville, TX", ["Nowhereville"], []),
    ],
)
def test_a_filter_finds_a_place_by_its_town(text, found_by, not_by):
    names = place_names(text)
    assert [name for name in found_by + not_by if fold_name(name) in names] == found_by


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ({"location": "Remote"}, True),
        ({"location": "Leeds or remote"}, True),
        ({"title": "Acme | Engineer | ONSITE or REMOTE"}, True),
        ({"title": "Agent (work from home)"}, True),
        ({"title": "Programista, praca zdalna"}, True),
        ({"text": "This is a fully remote position."}, True),
        ({"jobLocationType": "TELECOMMUTE"}, True),
        ({"remote": True, "title": "No remote"}, True),
        ({"remote": False, "location": "Remote"}, False),
        ({"workplaceType": "hybrid"}, False),
        ({"location": "Leeds (hybrid)"}, False),
        ({"location": "Hybrid remote in Leeds"}, False),
        ({"title": "Engineer, no remote"}, False),
        ({"text": "This is not a remote position."}, False),
        ({"title": "Remote sensing analyst"}, None),
        ({"title": "Hybrid cloud architect"}, None),
        ({"location": "Home Office, Croydon"}, None),
        ({"text": "You will support our remote clients."}, None),
    ],
)
def test_remote(document, expected):
    assert is_remote(document) is expected


def test_the_gazetteer_is_small():
    assert sum(path.stat().st_size for path in gazetteer.FOLDER.iterdir()) < 20_000_000
