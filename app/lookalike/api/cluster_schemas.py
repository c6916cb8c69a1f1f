"""The shapes of replies about clusters and their trends."""

from pydantic import BaseModel, Field

from lookalike.analyses.trends import Direction, Interval
from lookalike.api.schemas import ClusterName, Hit, Items, Term


class Role(BaseModel):
    role: str
    count: int = Field(description="Open documents whose titles name it; each counts for one role")


class Cluster(ClusterName):
    named: bool = Field(description="Whether the label is a user's")
    size: int = Field(description="Open documents")
    roles: list[Role] = Field(description="The main ones, largest first")
    mixed: bool = Field(description="Whether most of it is other work than its first role")
    top_terms: list[Term]


class Membership(ClusterName):
    probability: float


class DocumentCluster(Cluster):
    memberships: list[Membership]


class WaitingName(BaseModel):
    label: str


class ClusterList(Items[Cluster]):
    waiting_names: list[WaitingName] = Field(description="Users' names that no cluster fits now")


class NeighbouringCluster(ClusterName):
    similarity: float


class ClusterDetail(Cluster):
    typical_documents: list[Hit]
    neighbours: list[NeighbouringCluster]


class ClusterTrend(ClusterName):
    sizes: list[int]
    shares: list[float]
    trend: Direction
    change: float = Field(
        description="Of the share, along a line fitted to the periods that are not thin"
    )


class Trends(Items[ClusterTrend]):
    interval: Interval
    periods: list[str] = Field(description="The first day of each period")
    totals: list[int]
    thin: list[bool] = Field(description="Whether each period has too few documents to count")
    earlier: int = Field(description="Documents from before the first period")
    later: int = Field(description="Documents dated after the last period")
    undated: int = Field(
        description="Documents without a `posted_at`, or with one over five years ahead"
    )
