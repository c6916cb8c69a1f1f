"""Which column is which field. A nested value is a column too, named by its path: company.name."""

import re
import unicodedata
from collections.abc import Container, Mapping, Sequence
from functools import lru_cache
from itertools import count

from lookalike.sources.options import NeedsOption

# For each field, tiers of usual names, best first. Case, spaces and punctuation do not count.
# A column whose name has a + often means something else, so it is kept under that name as well.
USUAL_NAMES = {
    "id": (
        "id",
        "jobid adid postid postingid listingid vacancyid advertid documentid uniqid uniqueid",
        "referencenumber jobreference jobref reference ref refno guid uuid",
        "requisitionid reqid externalid jobkey",
        "+matchedobjectid +objectid +shortcode +refnr",
    ),
    "title": (
        "title",
        "jobtitle businesstitle positiontitle postingtitle adtitle vacancytitle roletitle jobname"
        " positionname position headline heading titel stellentitel titre intitule titulo titolo"
        " tytul stanowisko puesto poste jobopeningname",
        "role job vacancy designation subject name",
    ),
    "text": (
        "text",
        "description",
        "body",
        "jobdescription fulldescription jobtext adtext fulltext contentencoded content jobdesc desc"
        " beschreibung stellenbeschreibung descripcion descricao descrizione omschrijving opis",
        "descriptionhtml jobdescriptionhtml contenthtml",
        "descriptiontext descriptionplain contenttext contents jobdescriptions sections",
        "details jobdetails summary jobsummary snippet excerpt",
    ),
    "company": (
        "company",
        "companyname employer employername hiringorganization organization organisation firma"
        " unternehmen entreprise empresa advertiser agency",
        "+organizationname +organisationname +subcompany +hiringcompany +arbeitgeber",
    ),
    "city": (
        "city",
        "town jobcity locality stadt ort ville ciudad miasto location joblocation",
        "+cityname +addresslocality +municipality +locations +locationname +positionlocationdisplay"
        " +areaname +office +locationstext +lieutravail +primarylocation +officelocation",
    ),
    "category": (
        "category",
        "jobcategory categoryname kategorie categorie categoria",
        "+department +departments",
    ),
    "url": (
        "url",
        "joburl link joblink adurl postingurl absoluteurl permalink redirecturl applyurl",
        "+applylink +positionuri +careersurl +webpageurl",
    ),
    "price": ("price", "rent preis prix precio"),
    "salary": ("salary", "annualsalary pay wage gehalt salaire salario"),
    "images": ("images", "imagecount numimages"),
    "posted_at": (
        "postedat",
        "dateposted posteddate postingdate postdate postedon posted publishedat published pubdate"
        " publicationdate datepublished firstpublished date datum fecha createdat created",
        "+publicationstartdate +publishedon +releaseddate +createdon +datecreation +updated"
        " +updatedat",
    ),
    "expires_at": (
        "expiresat",
        "expirationdate expirydate expires expiry expiration validthrough validuntil closingdate"
        " applicationdeadline deadline postuntil +applicationclosedate +closeat",
    ),
    "lat": ("lat", "latitude"),
    "lon": ("lon", "longitude lng +long"),
}
FIELDS = tuple(USUAL_NAMES)
# A wrong guess at these spoils every result, so a tie is put to the user.
VITAL_FIELDS = ("id", "title", "text")
# The last resort: "Working Title", "Role Description".
_ENDINGS = {"title": "title", "text": "description"}
# Inside another object these are that object's own, as in company.id and location.name.
_OUTER_FIELDS = ("id", "title", "url", "price", "images")
_OTHER_PARTY = re.compile("company|employer|contact|author|users?$|recruiter|embedded")
# As in secondaryLocations. These come after the ad's own place.
FURTHER_PLACES = re.compile("(additional|secondary|other)_?(office|location|citie)s", re.IGNORECASE)

_TIERS = {
    field: [tier.replace("+", "").split() for tier in tiers] for field, tiers in USUAL_NAMES.items()
}
_FIELD_OF = {name: field for field, tiers in _TIERS.items() for tier in tiers for name in tier}
_DOUBTFUL = frozenset(re.findall(r"\+(\w+)", str(USUAL_NAMES)))
# "Salary (EUR)", and "title.rendered" in a table that was made from JSON.
_SUFFIX = re.compile(r"\s*[(\[][^)\]]{0,12}[)\]]\s*$|\.(rendered|display_name|label)$")
_FIRST_MEMBER = re.compile(r"\.0\b|\[0?\]")


@lru_cache(maxsize=4096)
def bare(column: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    letters = unicodedata.normalize("NFKD", column.casefold().replace("ł", "l"))
    return "".join(filter(str.isalnum, letters))


def usual_field(column: str) -> str | None:
    return _FIELD_OF.get(_plain(column)) if len(column) < 80 else None


def is_vague(column: str) -> bool:
    """Whether a column such as "name" is the title or text only for want of a better one."""
    return any(_plain(column) in _TIERS[field][-1] for field in _ENDINGS)


def is_doubtful(column: str) -> bool:
    return _plain(column) in _DOUBTFUL


@lru_cache(maxsize=4096)
def may_be_field(column: str) -> bool:
    """A quick test, since every record of a JSON file may have other keys."""
    is_usual = usual_field(column) or usual_field(column.rpartition(".")[2])
    return bool(is_usual) or _plain(column).endswith(tuple(_ENDINGS.values()))


@lru_cache(maxsize=4096)
def field_name(column: str) -> str:
    """The name under which an unrecognised column is kept: one that a filter can use as it is."""
    composed = unicodedata.normalize("NFC", column)
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in composed)
    return "_".join(kept.lower().split()) or "column"


def unique_name(name: str, taken: Container[str]) -> str:
    numbered = (f"{name}_{number}" for number in count(2))
    return next(each for each in numbered if each not in taken) if name in taken else name


def find_column(columns: Sequence[str], wanted: str) -> str | None:
    """The column of that name, in any spelling."""
    if wanted in columns:
        return wanted
    spelled = bare(_FIRST_MEMBER.sub("", wanted))
    alike = [column for column in columns if bare(column) == spelled != ""]
    return alike[0] if len(alike) == 1 else None


def resolve_mapping(columns: Sequence[str], mapping: Mapping[str, str]) -> dict[str, str]:
    """The user's mapping, by names or numbers, in the file's own spelling."""
    numbered = {str(number): column for number, column in enumerate(columns, 1)}
    resolved = {}
    for field, wanted in mapping.items():
        column = wanted and (find_column(columns, wanted) or numbered.get(wanted))
        if column is None:
            cause = f"there is no column {wanted!r}. The columns are {listed(columns)}"
            raise NeedsOption(cause, "unknown_column", ("map", f"{field}=COLUMN"), choices=columns)
        resolved[field] = column
    return resolved


def candidates(field: str, columns: Sequence[str], parents: Mapping[str, str] = {}) -> list[str]:
    """The columns that have the best claim to be a field. `parents` has the nested ones."""
    outer = {column: _plain(column) for column in columns if column not in parents}
    best = _best_named(field, outer, parents)
    if field in _OUTER_FIELDS or (best and field != "city"):
        return best
    # The town within a location is better than the location's whole name.
    within = f"{best[0]}." if best and not is_doubtful(best[0]) else ""
    inner = {}
    for column in columns:
        if column in parents and column.startswith(within) and not FURTHER_PLACES.match(column):
            name = _plain(column.removeprefix(parents[column]))
            if usual_field(column) == field:
                inner[column] = bare(column)
            elif not _is_about_another(field, name, parents[column]):
                inner[column] = name
    return _best_named(field, inner, parents)[:1] or best


def flattened_parents(columns: Sequence[str]) -> dict[str, str]:
    """For a table that was made from JSON: location.city is nested, but R's Start.Date is not."""
    paths = (column for column in columns if column.islower() and not usual_field(column))
    parts = (path.rpartition(".") for path in paths)
    inner = ("company", "city", "lat", "lon")
    return {f"{parent}.{key}": parent for parent, _, key in parts if usual_field(key) in inner}


def listed(columns: Sequence[str], most: int = 60) -> str:
    names = [repr(name if len(name) <= 50 else name[:50] + "…") for name in columns[:most]]
    return ", ".join(names) + (f" and {len(columns) - most} more" if len(columns) > most else "")


@lru_cache(maxsize=4096)
def _plain(column: str) -> str:
    name = bare(_SUFFIX.sub("", column[:200]))
    # Some sources put "job" before every name: job_latitude.
    is_prefixed = name not in _FIELD_OF and _FIELD_OF.get(name[3:], "id") not in VITAL_FIELDS
    return name.removeprefix("job") if is_prefixed else name


def _is_about_another(field: str, name: str, parent: str) -> bool:
    """An employer has a city too, and anything has a description."""
    if field != "company" and _OTHER_PARTY.match(bare(parent.partition(".")[0])):
        return True
    if field == "text":
        return not name.startswith(("job", "sections"))
    owner = usual_field(parent.partition(".")[0])
    return owner not in (None, field, "title") and not (owner == "city" and field in ("lat", "lon"))


def _best_named(field: str, names: Mapping[str, str], parents: Mapping[str, str]) -> list[str]:
    if field not in _ENDINGS and field not in map(_FIELD_OF.get, names.values()):
        return []
    tiers = [
        [column for usual in tier for column, name in names.items() if name == usual]
        for tier in _TIERS[field]
    ]
    if field == "title" and tiers[0]:  # beside "Job Title", "Title" may be Mr or Ms
        tiers[0] += [column for column, name in names.items() if name == "jobtitle"]
    if ending := _ENDINGS.get(field):
        alike = [
            column
            for column, name in names.items()
            if name.endswith(ending) and not _OTHER_PARTY.match(name)
        ]
        plain = [c for c in alike if len(c.split()) <= 4 and c not in parents.values()]
        tiers.insert(-1, plain)
    return next(filter(None, tiers), [])
