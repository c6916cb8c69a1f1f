"""The shapes of replies."""

from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from lookalike.analyses.trends import Direction, Interval

Item = TypeVar("Item")


class Items(BaseModel, Generic[Item]):
    items: list[Item]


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


class Ids(BaseModel):
    ids: list[str]


class Deleted(BaseModel):
    deleted: int


class Recorded(BaseModel):
    recorded: int


class Term(BaseModel):
    term: str
    weight: float


class ClusterName(BaseModel):
    id: int
    label: str


class Cluster(ClusterName):
    size: int
    top_terms: list[Term]


class Membership(ClusterName):
    probability: float


class DocumentCluster(Cluster):
    memberships: list[Membership]


class Card(BaseModel):
    """With `title`, `company`, `city` and `url`, or the `fields` that were asked for."""

    model_config = ConfigDict(extra="allow")

    id: str
    score: float = Field(ge=0, le=1)


class Neighbour(ClusterName):
    similarity: float


class ClusterDetail(Cluster):
    typical_documents: list[Card]
    neighbours: list[Neighbour]


class Hit(Card):
    cluster: int
    shared_terms: list[str] | None = Field(None, description="With `explain=true`")


class Similar(BaseModel):
    cluster: ClusterName | None
    widened: bool = Field(description="Whether the list was topped up from other clusters")
    items: list[Hit]


class Recommended(Similar):
    missing: list[str] = Field(description="Ids in `like` and `unlike` that no document has")


class ClusterTrend(ClusterName):
    sizes: list[int]
    shares: list[float]
    trend: Direction
    change: float = Field(
        description="Of the share, from the first period to the last, along a fitted line"
    )


class Trends(Items[ClusterTrend]):
    interval: Interval
    periods: list[str] = Field(description="The first day of each period")
    totals: list[int]
    undated: int = Field(
        description="Documents left out for want of a `posted_at`, or with one over five years ahead"
    )


class ElbowPoint(BaseModel):
    k: int
    inertia: float


class ModelState(BaseModel):
    version: int = Field(description="0 before the first fit")
    documents: int = Field(description="That the fit saw")
    pending: int = Field(description="Writes that no fit has seen")
    k: int
    fitted_at: str | None
    fit_seconds: float | None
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
