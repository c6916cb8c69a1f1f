"""What a user can ask of a group analysis."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator

FEWEST_GROUPS = 3
MOST_GROUPS = 1000
MOST_CLUSTERS = 100
FEWEST_TARGETS = 5

Block = Literal["shape", "categories", "text"]
Period = Literal["day", "week", "month", "quarter", "year"]
Name = Annotated[str, StringConstraints(min_length=1, max_length=200)]
Seed = Annotated[int, Field(ge=0, lt=2**32, description="Drives every random step")]
Target = Annotated[float, Field(ge=-1e15, le=1e15, strict=True)] | bool | Name


class GroupOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    by: Name = Field("city", description="The field or fact whose values make the groups")
    k: Annotated[int, Field(ge=1, le=MOST_CLUSTERS)] | Literal["auto"] = Field(
        "auto", description='The number of clusters, or "auto" for the elbow'
    )
    seed: Seed = 0
    blocks: tuple[Block, ...] = Field(
        ("shape", "categories", "text"),
        min_length=1,
        max_length=3,
        description="What a profile holds: lengths and images; categories and prices; the words",
    )
    text: Literal["vectors", "topics"] = Field(
        "vectors", description="Mean projected TF-IDF vectors, or mean LDA topic mixtures"
    )
    topics: int = Field(
        30, ge=2, le=100, description='The most topics per category, with text="topics"'
    )
    scaling: Literal["blocks", "max"] = Field(
        "blocks", description="Scale block by block, or divide each feature by its maximum"
    )
    category: Name = Field("category", description="The field that holds a document's category")
    max_documents: int = Field(
        1000, ge=1, le=100_000, description="How many of a group's newest documents count"
    )
    min_documents: int = Field(
        10, ge=1, le=100_000, description="A group with fewer documents is left out"
    )
    max_groups: int = Field(
        200,
        ge=FEWEST_GROUPS,
        le=MOST_GROUPS,
        description="How many of the largest groups are compared",
    )
    runs: int = Field(100, ge=1, le=1000, description="The k-means runs behind the consensus")
    stop_words: tuple[Name, ...] = Field(
        (), max_length=10_000, description="Words and phrases to ignore, beside the groups' names"
    )
    period: Period | None = Field(None, description="Also follow the groups from period to period")
    targets: dict[Name, Target] | None = Field(
        None,
        min_length=FEWEST_TARGETS,
        max_length=10_000,
        description="A number or a label for each group, to predict from the profiles",
    )

    @field_validator("k", mode="before")
    @classmethod
    def _count_or_auto(cls, k: Any) -> Any:
        if k != "auto" and not (type(k) is int and 1 <= k <= MOST_CLUSTERS):
            raise ValueError(f'must be "auto" or a whole number from 1 to {MOST_CLUSTERS}')
        return k

    @field_validator("by")
    @classmethod
    def _not_the_text(cls, by: str) -> str:
        if by == "text":
            raise ValueError("the text cannot make groups; choose a field such as city or company")
        return by

    @field_validator("targets")
    @classmethod
    def _of_one_kind(cls, targets: dict[str, Any] | None) -> dict[str, Any] | None:
        if targets and len({isinstance(target, float) for target in targets.values()}) > 1:
            raise ValueError("must be all numbers or all labels, not a mixture")
        return targets

    @property
    def reads_facts(self) -> bool:
        return self.by.startswith("facts.") or self.category.startswith("facts.")

    @property
    def fewest_groups(self) -> int:
        return FEWEST_GROUPS if self.k == "auto" else max(FEWEST_GROUPS, self.k)
