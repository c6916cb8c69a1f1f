"""What a caller can ask of a list of hits."""

import math
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from lookalike.documents import check_id, to_number
from lookalike.engine.settings import PROFILE_PATTERN, RankingWeights
from lookalike.errors import InvalidInput, describe_validation
from lookalike.facts.place import Geography, find_place
from lookalike.search.access import Access
from lookalike.search.conditions import Condition, parse_filter
from lookalike.search.filters import Filters, FilterTexts
from lookalike.search.places import coordinates

MAX_LIMIT = 100
MAX_OFFSET = 1000
MAX_BOOSTS = 10
MAX_TEXT_CHARACTERS = 200_000
MAX_USER_BYTES = 256
COLLECTION_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$"
_TEXT_OR_INTEGER = WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "integer"}]})
_WEIGHTS = WithJsonSchema(
    {"anyOf": [{"type": "string"}, {"type": "object", "additionalProperties": {"type": "number"}}]}
)


def check_user(value: object) -> str:
    if len((user := check_id(value)).encode()) > MAX_USER_BYTES:
        raise ValueError(f"is longer than {MAX_USER_BYTES} bytes")
    return user


def _split_on_commas(value: object) -> object:
    """A list's members are taken as they are; only one string is split."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return [value] if isinstance(value, int) else value


def _split_each(value: object) -> object:
    if isinstance(value, list) and all(isinstance(member, str) for member in value):
        value = ",".join(value)
    return _split_on_commas(value)


def _whole_and_split(value: object) -> object:
    """An id may hold a comma, and excluding one that no document has does no harm."""
    given = [value] if isinstance(value, str | int) else value
    if not isinstance(given, list):
        return given
    texts = [member for member in given if isinstance(member, str) and "," in member]
    parts = [part.strip() for text in texts for part in text.split(",")]
    whole = [member for member in given if member not in texts or len(member) <= 200]
    return [member for member in (*whole, *parts) if member != ""]


DocumentId = Annotated[str, BeforeValidator(check_id), _TEXT_OR_INTEGER]
UserName = Annotated[str, BeforeValidator(check_user), _TEXT_OR_INTEGER]
DocumentIds = Annotated[list[DocumentId], BeforeValidator(_split_on_commas)]
FieldNames = Annotated[
    list[Annotated[str, StringConstraints(max_length=1000)]], BeforeValidator(_split_each)
]
Preferred = Annotated[
    list[Literal["place", "level", "fresh", "none"]], BeforeValidator(_split_each)
]


class Boost(NamedTuple):
    condition: Condition
    factor: float


class Options(Filters):
    limit: int = Field(10, ge=1, le=MAX_LIMIT)
    offset: int = Field(0, ge=0, le=MAX_OFFSET)
    scope: Literal["auto", "cluster", "all"] = Field(
        "auto",
        description="`auto` favours the seed's cluster, `cluster` keeps to it, `all` favours none",
    )
    prefer: Preferred = Field(
        ["place", "level", "fresh"], max_length=10, description="Soft preferences, or `none`"
    )
    weights: Annotated[RankingWeights | None, _WEIGHTS] = Field(
        None, description="Strengths and distances, as in `place:0.5,distance_km:20`"
    )
    boost: FilterTexts = Field(
        [], max_length=MAX_BOOSTS, description="A filter and a factor: `sponsored=true:1.5`"
    )
    min_score: float | None = Field(
        None, ge=0, le=1, description="The least similarity; by default, that of a related ad"
    )
    collapse: bool = Field(
        True, description="Leave out reposts of the seed; show reposts of a hit once"
    )
    per_company: int = Field(
        3, ge=0, description="Most hits from one company while others can fill the list; 0: any"
    )
    distinct: FieldNames = Field(
        [], max_length=10, description="One hit for each combination of these fields' values"
    )
    exclude: Annotated[list[DocumentId], BeforeValidator(_whole_and_split)] = Field(
        [], max_length=1000, description="Ids that are no hits, nor are their reposts"
    )
    exclude_seen_by: UserName | None = Field(None, description="Exclude this user's history")
    since: str | None = Field(
        None,
        pattern=r"^\d{1,18}-\d{1,18}$",
        description="Only documents added after this `cursor` of an earlier reply",
    )
    seed_collection: str | None = Field(
        None, pattern=COLLECTION_PATTERN, description="Where the seed, `like` and `unlike` are"
    )
    summary: FieldNames = Field(
        [], max_length=10, description="Fields to sum up over the close neighbours"
    )
    profile: str | None = Field(
        None, pattern=PROFILE_PATTERN, description="Options saved in the setting `profiles`"
    )
    explain: bool = Field(False, description="Add each hit's shared terms and factors")
    fields: FieldNames | None = Field(
        None,
        max_length=200,
        description="The fields of each hit, instead of title, company, city and url",
    )

    @model_validator(mode="before")
    @classmethod
    def _null_is_unsaid(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        known = cls.model_fields
        return {
            name: each for name, each in values.items() if each is not None or name not in known
        }

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.boosts and math.prod(max(boost.factor, 1) for boost in self.boosts) > 1e6:
            raise ValueError("the factors of the boosts multiply to over a million")
        if self.since and self.offset:
            raise ValueError("since takes no offset; ask again with the reply's cursor")
        return self

    @cached_property
    def boosts(self) -> list[Boost]:
        return list(map(_parse_boost, self.boost))

    @cached_property
    def key(self) -> str:
        """The same for options that share a plan."""
        each_query = {"limit", "offset", "exclude", "exclude_seen_by", "explain"}
        return self.model_dump_json(include=Options.model_fields.keys() - each_query)

    @property
    def shown_fields(self) -> list[str]:
        """Those that the reply tells of, by name or in effect."""
        return [*(self.fields or ()), *self.distinct, *self.summary]

    def require(self, access: Access) -> None:
        super().require(access)
        access.require([*self.shown_fields, *(boost.condition.field for boost in self.boosts)])

    def with_profile(self, profiles: dict[str, dict[str, Any]]) -> Self:
        """These options over those of their profile, or else of the one called `default`."""
        name = self.profile or "default"
        if name not in profiles:
            if name == "default":
                return self
            raise InvalidInput(f"There is no profile {name!r}", "unknown_profile")
        own = {option: getattr(self, option) for option in self.model_fields_set}
        return type(self).checked(profiles[name] | own)

    @classmethod
    def checked(cls, values: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InvalidInput(describe_validation(error.errors())) from None


class Examples(Options):
    text: str | None = Field(
        None, max_length=MAX_TEXT_CHARACTERS, description="A pasted CV, ad or search"
    )
    like: DocumentIds = Field([], max_length=200, description="Oldest first")
    unlike: DocumentIds = Field([], max_length=200, description="Oldest first")
    user: UserName | None = Field(None, description="Add this user's feedback")


def check_profiles(profiles: dict[str, dict[str, Any]]) -> None:
    """Raises unless each holds options that suit any request."""
    for name, values in profiles.items():
        try:
            if own := sorted(values.keys() & {"profile", "since", "exclude_seen_by"}):
                raise InvalidInput(f"{own[0]} belongs to a request, not to a profile")
            near = Options.checked(values).near
            if near and not (coordinates(near) or find_place(near, Geography())):
                raise InvalidInput(f"near: no town is known as {near!r}")
        except InvalidInput as error:
            raise InvalidInput(f"profiles.{name}: {error.detail}", "invalid_settings") from None


def _parse_boost(text: str) -> Boost:
    condition, _, number = text.rpartition(":")
    factor = to_number(number.strip())
    if not condition or factor is None or not 0.001 <= factor <= 1000:
        raise InvalidInput(
            f"The boost {text!r} must be a filter, a colon and a factor from 0.001 to 1000, "
            "as in sponsored=true:1.5",
            "invalid_filter",
        )
    return Boost(parse_filter(condition), factor)
