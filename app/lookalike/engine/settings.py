"""What a user can set about a collection's model."""

from dataclasses import astuple
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_serializer,
    model_validator,
)
from xxhash import xxh3_64_intdigest

from lookalike.engine.analyser import DEFAULT_LANGUAGE, Analyser
from lookalike.text.languages import LANGUAGES

MAX_K = 500
PROFILE_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,39}$"

Phrase = Annotated[str, StringConstraints(max_length=200)]
FieldName = Annotated[str, StringConstraints(min_length=1, max_length=200)]
ProfileName = Annotated[str, StringConstraints(pattern=PROFILE_PATTERN)]
Multiple = Annotated[float, Field(ge=0, le=100)]
Strength = Annotated[float, Field(ge=0, le=0.99)]


class RankingWeights(BaseModel):
    """Each that is not given has its usual value."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    vector: Multiple | None = Field(None, description="Times the signal's usual share")
    terms: Multiple | None = Field(None, description="Times the signal's usual share")
    letters: Multiple | None = Field(None, description="Times the signal's usual share")
    encoder: Multiple | None = Field(None, description="Times the signal's usual share")
    cluster: Strength | None = Field(
        None, description="The most that a hit from another cluster loses"
    )
    place: Strength | None = Field(None, description="What a distant hit loses")
    level: Strength | None = Field(None, description="What a hit of another level loses")
    fresh: Strength | None = Field(None, description="What an old hit loses")
    distance_km: float | None = Field(
        None, ge=1, le=20_000, description="Where a hit has lost half of `place`"
    )
    age_days: float | None = Field(
        None, ge=1, le=10_000, description="When a hit has lost half of `fresh`"
    )

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        """In a query string they are written `place:0.5,distance_km:20`."""
        if not isinstance(value, str):
            return value
        pairs = (member.replace("=", ":").partition(":") for member in _members(value))
        return {name.strip(): number.strip() for name, _, number in pairs}

    @model_serializer
    def _given(self) -> dict[str, float]:
        return {name: value for name, value in self if value is not None}


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    k: Annotated[int, Field(ge=1, le=MAX_K)] | Literal["auto"] = Field(
        "auto", description='The number of clusters, or "auto" for the elbow'
    )
    language: str = Field(
        "auto",
        description='ISO 639-1, or "auto" to find that of each document',
        json_schema_extra={"enum": ["auto", *LANGUAGES]},
    )
    stop_words: tuple[Phrase, ...] = Field(
        (), max_length=10_000, description="Words and phrases to ignore, beside the language's own"
    )
    weighting: Literal["auto", "titles", "plain"] = Field(
        "auto", description="Whether titles teach which words matter"
    )
    ngram_range: tuple[Annotated[int, Field(ge=1, le=3)], ...] = Field(
        (1, 1),
        min_length=2,
        max_length=2,
        description="The shortest and longest runs of words that count as terms of the text",
    )
    max_features: int = Field(
        50_000, ge=10, le=500_000, description="The most terms of the text to keep"
    )
    synonyms: tuple[Annotated[tuple[Phrase, ...], Field(min_length=2, max_length=100)], ...] = (
        Field((), max_length=5000, description='Groups that mean the same: [["HGV", "lorry"]]')
    )
    text_fields: dict[FieldName, Annotated[float, Field(gt=0, le=10)]] = Field(
        {}, max_length=20, description='Fields that count beside title and text: {"skills": 1}'
    )
    weights: RankingWeights = Field(
        RankingWeights(), description="The signals' and preferences' weights"
    )
    profiles: dict[ProfileName, dict[str, Any]] = Field(
        {}, max_length=50, description='Options of lists, by name: {"sidebar": {"limit": 3}}'
    )

    @field_validator("synonyms", mode="before")
    @classmethod
    def _as_groups(cls, value: Any) -> Any:
        """A group may also be "HGV, lorry", or an entry of an object: {"HGV": ["lorry"]}."""
        if isinstance(value, dict):
            return [[word, *_members(others)] for word, others in value.items()]
        return list(map(_members, value)) if isinstance(value, list | tuple) else value

    @field_validator("text_fields")
    @classmethod
    def _beside_title_and_text(cls, weights: dict[str, float]) -> dict[str, float]:
        if weights.keys() & {"title", "text"}:
            raise ValueError("the title and the text always count; name only other fields")
        return weights

    @field_validator("k", mode="before")
    @classmethod
    def _count_or_auto(cls, k: Any) -> Any:
        if k != "auto" and not (type(k) in (int, float) and 1 <= k <= MAX_K):
            raise ValueError(f'must be "auto" or a number from 1 to {MAX_K}')
        return k

    @field_validator("language")
    @classmethod
    def _known_language(cls, language: str) -> str:
        if language.lower() not in ("auto", *LANGUAGES):
            raise ValueError(f"must be auto or one of {', '.join(LANGUAGES)}")
        return language.lower()

    @field_validator("ngram_range")
    @classmethod
    def _ascending(cls, sizes: tuple[int, ...]) -> tuple[int, ...]:
        if sizes[0] > sizes[1]:
            raise ValueError("the shortest run comes first, as in [1, 2]")
        return sizes

    @property
    def analyser(self) -> Analyser:
        """Under "auto", its main language is still to be found."""
        detects = self.language == "auto"
        return Analyser(
            language=DEFAULT_LANGUAGE if detects else self.language,
            detects=detects,
            stop_words=self.stop_words,
            synonyms=self.synonyms,
            text_fields=tuple(sorted(self.text_fields.items())),
            ngram_range=self.ngram_range,
        )

    def for_fitting(self) -> "Settings":
        """Without those that only queries read, which take effect with no fit."""
        return self.model_copy(update={"weights": RankingWeights(), "profiles": {}})

    def reads_like(self, other: "Settings") -> bool:
        """Whether both turn a text into the same terms."""
        return self.analyser == other.analyser

    def weighting_key(self) -> int:
        """The same for settings that give documents the same vectors."""
        shaping = (astuple(self.analyser), self.weighting, self.max_features)
        return xxh3_64_intdigest(repr(shaping).encode()) >> 1


def _members(group: Any) -> list[Any]:
    if isinstance(group, str):
        return [member.strip() for member in group.split(",") if member.strip()]
    return list(group) if isinstance(group, list | tuple) else [group]
