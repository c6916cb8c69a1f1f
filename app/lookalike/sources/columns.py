"""Which column is which field."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from lookalike.sources.options import NeedsOption

# For each field, tiers of usual names, best first. Letter case, spaces and punctuation do not count.
USUAL_NAMES = {
    "id": (
        "id",
        "jobid adid postid postingid listingid vacancyid advertid documentid uniqid uniqueid",
        "referencenumber jobreference jobref reference ref refno guid uuid",
        "requisitionid reqid externalid jobkey",
    ),
    "title": (
        "title",
        "jobtitle businesstitle positiontitle postingtitle adtitle vacancytitle roletitle jobname"
        " positionname position headline heading titel stellentitel titre intitule titulo titolo tytul"
        " stanowisko puesto poste",
        "role job vacancy designation subject name",
    ),
    "text": (
        "text",
        "description",
        "body",
        "jobdescription fulldescription jobtext adtext fulltext contentencoded content jobdesc desc"
        " beschreibung stellenbeschreibung descripcion descricao descrizione omschrijving opis",
        "descriptionhtml jobdescriptionhtml contenthtml",
        "descriptiontext descriptionplain contenttext",
        "details jobdetails summary jobsummary snippet",
    ),
    "company": (
        "company",
        "companyname employer employername hiringorganization organization organisation firma unternehmen"
        " entreprise empresa advertiser agency",
    ),
    "city": ("city", "town jobcity locality stadt ort ville ciudad miasto location joblocation"),
    "category": ("category", "jobcategory categoryname kategorie categorie categoria"),
    "url": (
        "url",
        "joburl link joblink adurl postingurl absoluteurl permalink redirecturl applyurl",
    ),
    "price": (
        "price",
        "salary annualsalary pay wage rent preis gehalt prix salaire precio salario",
    ),
    "images": ("images", "imagecount numimages"),
    "posted_at": (
        "postedat",
        "dateposted posteddate postingdate postdate postedon posted publishedat published pubdate"
        " publicationdate datepublished date datum fecha createdat created",
    ),
    "expires_at": (
        "expiresat",
        "expirationdate expirydate expires expiry expiration validthrough validuntil closingdate"
        " applicationdeadline deadline postuntil",
    ),
    "lat": ("lat", "latitude"),
    "lon": ("lon", "longitude lng"),
}
FIELDS = tuple(USUAL_NAMES)
# A wrong guess at these spoils every result, so a tie is put to the user. For the rest the order decides.
VITAL_FIELDS = ("id", "title", "text")
_ENDINGS = {
    "title": "title",
    "text": "description",
}  # the last resort: "Working Title", "Role Description"

_TIERS = {name: [tier.split() for tier in tiers] for name, tiers in USUAL_NAMES.items()}
_FIELD_OF = {usual: name for name, tiers in _TIERS.items() for tier in tiers for usual in tier}
_UNIT = re.compile(r"\s*[(\[][^)\]]{0,12}[)\]]\s*$")  # "Salary (EUR)"


@lru_cache(maxsize=4096)
def bare(column: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return "".join(
        filter(str.isalnum, unicodedata.normalize("NFKD", column.casefold().replace("ł", "l")))
    )


def usual_field(column: str) -> str | None:
    """The field that a column of this name usually is."""
    return _FIELD_OF.get(_plain(column)) if len(column) < 80 else None


def is_vague(column: str) -> bool:
    """Whether a column such as "name" or "summary" is the title or text only for want of a better one."""
    return any(_plain(column) in _TIERS[name][-1] for name in _ENDINGS)


def field_name(column: str) -> str:
    """The name under which an unrecognised column is kept: one that a filter can use as it is."""
    kept = (
        c if unicodedata.category(c)[0] in "LMN" else " "
        for c in unicodedata.normalize("NFC", column)
    )
    return "_".join("".join(kept).lower().split()) or "column"


def unique_name(name: str, taken: Iterable[str]) -> str:
    used = set(taken)
    candidates = (f"{name}_{number}" if number > 1 else name for number in range(1, len(used) + 2))
    return next(candidate for candidate in candidates if candidate not in used)


def find_column(columns: Sequence[str], wanted: str) -> str | None:
    """The column of that name, in any spelling."""
    if wanted in columns:
        return wanted
    alike = [column for column in columns if bare(column) == bare(wanted) != ""]
    return alike[0] if len(alike) == 1 else None


def resolve_mapping(columns: Sequence[str], mapping: Mapping[str, str]) -> dict[str, str]:
    """The user's mapping in the file's own spelling. Raises if it names a column that is not there."""
    resolved = {}
    for name, wanted in mapping.items():
        column = find_column(columns, wanted) if wanted else ""
        if (
            column is None
            and wanted.isdecimal()
            and len(wanted) < 6
            and 1 <= int(wanted) <= len(columns)
        ):
            column = columns[int(wanted) - 1]
        if column is None:
            detail = f"there is no column {wanted!r} to take as the {name}. The columns are {listed(columns)}"
            raise NeedsOption(detail, "unknown_column", "map", columns)
        resolved[name] = column
    return resolved


def recognise(columns: Sequence[str], settled: Mapping[str, str]) -> dict[str, str]:
    """{field: column}: what the user `settled`, and the usual names for the rest."""
    free = [column for column in columns if column not in settled.values()]
    found = {}
    for name in FIELDS:
        if name not in settled and (fitting := candidates(name, free)):
            if len(fitting) > 1 and name in VITAL_FIELDS:
                remedy = f"choose with --map '{name}={fitting[0]}'"
                detail = f"more than one column could be the {name}: {listed(fitting)}; {remedy}"
                raise NeedsOption(detail, "ambiguous_column", "map", fitting)
            found[name] = fitting[0]
    return found | {name: column for name, column in settled.items() if column}


def no_title_or_text(columns: Sequence[str], hint: str = "") -> NeedsOption:
    detail = f"no column is named like a title or a text. The columns are {listed(columns)}. "
    detail += f"Say which with --map title=COLUMN and --map text=COLUMN, by name or number{hint}"
    return NeedsOption(detail, "unknown_columns", "map", columns)


def listed(columns: Sequence[str], most: int = 60) -> str:
    names = ", ".join(
        repr(column if len(column) <= 50 else column[:50] + "…") for column in columns[:most]
    )
    return names + (f" and {len(columns) - most} more" if len(columns) > most else "")


def _plain(column: str) -> str:
    return bare(_UNIT.sub("", column[:200]))


def candidates(name: str, columns: Sequence[str]) -> list[str]:
    """The columns that have the best claim to be a field."""
    plain = {column: _plain(column) for column in columns}
    tiers = [
        [column for usual in tier for column in columns if plain[column] == usual]
        for tier in _TIERS[name]
    ]
    if name == "title" and tiers[0]:  # beside "Job Title", "Title" may be Mr or Ms, or a headline
        tiers[0] += [column for column in columns if plain[column] == "jobtitle"]
    if ending := _ENDINGS.get(name):
        # Better than a vague name such as "name" or "summary", unless it is about the employer or is prose.
        alike = [c for c in columns if plain[c].endswith(ending) and len(c.split()) <= 4]
        tiers.insert(
            -1, [c for c in alike if not plain[c].startswith(("company", "employer", "contact"))]
        )
    return next((tier for tier in tiers if tier), [])
