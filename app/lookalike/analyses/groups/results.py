"""What a group analysis finds."""

from typing import Literal

from pydantic import BaseModel, Field

from lookalike.analyses.groups.options import Block


class NearGroup(BaseModel):
    name: str
    distance: float
    reason: str = Field("", description="Why the two are alike, as a sentence")
    shared_traits: list[str] = Field([], description="What sets both apart, such as high price")
    shared_words: list[str] = Field([], description="Words that both use more than others do")


class Trait(BaseModel):
    feature: str
    value: float
    average: float = Field(description="Of all the groups")
    description: str


class Stay(BaseModel):
    period: str
    documents: int
    cluster: int


class Group(BaseModel):
    name: str
    documents: int = Field(description="The documents behind its profile")
    total_documents: int
    cluster: int
    features: dict[str, float] = Field(description="In their own units, before scaling")
    similar: list[NearGroup]
    traits: list[Trait] = Field(description="The features that set it apart")
    words: list[str] = Field(description="The words that it uses more than other groups do")
    pca: tuple[float, float]
    tsne: tuple[float, float]
    periods: list[Stay] = Field(
        description="The nearest cluster in each period, if periods were asked for"
    )


class GroupCluster(BaseModel):
    id: int
    groups: list[str]
    traits: list[Trait]
    words: list[str]


class CurvePoint(BaseModel):
    k: int
    mean_distance: float


class Shift(BaseModel):
    bandwidth: float
    clusters: list[list[str]] = Field(description="Those of more than one group")
    singletons: int


class MeanShift(BaseModel):
    found_clusters: bool = Field(
        description="False if it only ever finds one cluster and singletons"
    )
    runs: list[Shift]


class Consensus(BaseModel):
    runs: int
    together: list[list[float]] = Field(
        description="For each pair, in the order of `groups`, the share of runs that joined it"
    )


class Move(BaseModel):
    name: str
    period: str
    from_cluster: int
    to_cluster: int


class BlockCost(BaseModel):
    block: Block
    score: float
    cost: float = Field(description="How much worse the score is without the block")


class Prediction(BaseModel):
    metric: Literal["mean_absolute_error", "accuracy"]
    groups: int
    score: float
    baseline: float = Field(description="Of always guessing the mean, or the commonest label")
    without: list[BlockCost]


class LeftOut(BaseModel):
    name: str
    documents: int
    reason: Literal["min_documents", "max_groups"]


class Analysis(BaseModel):
    by: str
    k: int
    knee: int | None
    notes: list[str] = Field(description="What a reader should know before trusting the rest")
    blocks: dict[Block, int] = Field(description="The number of features in each block that varies")
    groups: list[Group]
    clusters: list[GroupCluster]
    pseudo_clusters: list[list[str]] = Field(
        description="Sets whose every pair is together in most runs; they may overlap"
    )
    elbow: list[CurvePoint]
    mean_shift: MeanShift
    consensus: Consensus
    moves: list[Move]
    prediction: Prediction | None
    left_out: list[LeftOut] = Field(description="The largest thousand")
    left_out_total: int


class WitnessedAnalysis(Analysis):
    """As it is stored. See `lookalike.analyses.witnesses`."""

    witnesses: list[list[str]]
    left_out_witnesses: list[list[str]]
