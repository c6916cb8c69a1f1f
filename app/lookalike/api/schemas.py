"""The shapes of replies."""

from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

Item = TypeVar("Item")


class Items(BaseModel, Generic[Item]):
    items: list[Item]

    @classmethod
    def model_parametrized_name(cls, params: tuple[Any, ...]) -> str:
        """Generated clients name their classes by it."""
        return f"{params[0].__name__}List"


class StoredDocument(BaseModel):
    """Any other field is returned as it was sent."""

    model_config = ConfigDict(extra="allow")

    id: str
    title: str | None = None
    text: str | None = None


class DocumentPage(Items[StoredDocument]):
    total: int
    limit: int
    offset: int
    warnings: list[str] = []


class Ids(BaseModel):
    ids: list[str]


class Deleted(BaseModel):
    deleted: int


class Recorded(BaseModel):
    recorded: int
    missing: list[str] = Field(description="Ids that no document has; their items were left out")


class StoredFeedback(BaseModel):
    id: str
    kind: Literal["view", "like", "apply", "dislike"]
    at: str


class Place(BaseModel):
    name: str | None = None
    region: str | None = None
    country: str | None = Field(None, description="ISO 3166-1")
    lat: float
    lon: float


class Pay(BaseModel):
    min: float | None = None
    max: float | None = None
    currency: str | None = Field(None, description="ISO 4217")
    period: str | None = None
    yearly: float | None = Field(None, description="The middle of the range, for a year")


class Facts(BaseModel):
    """Each part is null if it is not known."""

    level: Literal["intern", "junior", "mid", "senior", "lead", "executive"] | None
    remote: bool | None
    language: str | None
    places: list[Place] | None
    pay: Pay | None


class Term(BaseModel):
    term: str
    weight: float


class ClusterName(BaseModel):
    id: int
    label: str


class Card(BaseModel):
    """With `title`, `company`, `city` and `url`, or the `fields` that were asked for."""

    model_config = ConfigDict(extra="allow")

    id: str
    title: str | None = None
    company: Any = None
    city: Any = None
    url: Any = None


class Hit(Card):
    similarity: float = Field(ge=0, le=1, description="Its likeness to the seed")
    score: float = Field(ge=0, description="The similarity times the factors; it orders the list")
    cluster: int
    distance_km: float | None = Field(None, description="Where both places are known")
    factors: dict[str, float] | None = Field(None, description="With `explain=true`")
    shared_terms: list[str] | None = Field(None, description="With `explain=true`")


class ValueShare(BaseModel):
    value: Any
    share: float


class FieldSummary(BaseModel):
    """`values` for a field of texts, and the rest for one of numbers."""

    values: list[ValueShare] | None = None
    count: int | None = None
    p25: float | None = None
    median: float | None = None
    p75: float | None = None
    currency: str | None = None


class Similar(BaseModel):
    cluster: ClusterName | None
    widened: bool = Field(description="Whether a hit was let in from another cluster")
    items: list[Hit]
    cursor: str = Field(description="For `since`")
    summary: dict[str, FieldSummary] | None = None
    warnings: list[str] = Field([], description="Such as of a field that no document has yet")


class Recommended(Similar):
    missing: list[str] = Field(description="Ids in `like` and `unlike` that no document has")


class ElbowPoint(BaseModel):
    k: int
    inertia: float


class ModelState(BaseModel):
    version: int = Field(description="0 before the first fit")
    documents: int = Field(description="That the fit saw")
    pending: int = Field(description="Writes that no fit has seen, and titles to be encoded")
    k: int
    fitted_at: str | None
    fit_seconds: float | None
    encoder: str | None = Field(None, description="The pretrained model that it includes")
    unencoded: int = Field(0, description="Titles that the encoder has still to read")
    language: str | None = Field(None, description="The collection's main one")
    elbow: list[ElbowPoint]
    error: str | None = Field(
        description="Why the last fit failed; it is tried again with back-off"
    )


class TaskError(BaseModel, extra="allow"):  # a failed import adds its columns and report
    code: str
    detail: str


class TaskState(BaseModel):
    id: str
    kind: str
    status: Literal["queued", "running", "succeeded", "failed"]
    progress: float = Field(ge=0, le=1)
    message: str | None
    result: Any
    error: TaskError | None
    created_at: str
    finished_at: str | None


class CollectionState(BaseModel):
    name: str
    documents: int
    pending: int
    model_version: int


class Status(BaseModel):
    status: Literal["ok"] = "ok"
