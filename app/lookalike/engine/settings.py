"""What a user can set about a collection's model."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator

from lookalike.text.languages import LANGUAGES
from lookalike.text.tokens import Tokeniser, tokeniser_for

MAX_K = 500


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    k: Annotated[int, Field(ge=1, le=MAX_K)] | Literal["auto"] = Field(
        "auto", description='The number of clusters, or "auto" for the elbow'
    )
    language: str = Field("en", description="ISO 639-1", json_schema_extra={"enum": [*LANGUAGES]})
    stop_words: tuple[Annotated[str, StringConstraints(max_length=200)], ...] = Field(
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

    @field_validator("k", mode="before")
    @classmethod
    def _count_or_auto(cls, k: Any) -> Any:
        if k != "auto" and not (type(k) in (int, float) and 1 <= k <= MAX_K):
            raise ValueError(f'must be "auto" or a number from 1 to {MAX_K}')
        return k

    @field_validator("language")
    @classmethod
    def _known_language(cls, language: str) -> str:
        if language.lower() not in LANGUAGES:
            raise ValueError(f"must be one of {', '.join(LANGUAGES)}")
        return language.lower()

    @field_validator("ngram_range")
    @classmethod
    def _ascending(cls, sizes: tuple[int, ...]) -> tuple[int, ...]:
        if sizes[0] > sizes[1]:
            raise ValueError("the shortest run comes first, as in [1, 2]")
        return sizes

    @property
    def tokeniser(self) -> Tokeniser:
        return tokeniser_for(self.language, self.stop_words)

    def reads_like(self, other: "Settings") -> bool:
        """Whether both turn a text into the same terms."""
        names = ("language", "stop_words", "ngram_range")
        return all(getattr(self, name) == getattr(other, name) for name in names)

    def weighs_like(self, other: "Settings") -> bool:
        return self.model_copy(update={"k": other.k}) == other
