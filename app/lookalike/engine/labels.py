"""What is said of a cluster: its label, roles and top terms."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

from lookalike.engine.cluster_params import Describing
from lookalike.engine.phrases import Phrase
from lookalike.engine.roles import MainRoles

UNNAMED = "other"


class WeightedTerm(TypedDict):
    term: str
    weight: float


class Role(TypedDict):
    role: str
    share: float  # of the cluster's documents


class Description(TypedDict):
    label: str
    roles: list[Role]
    mixed: bool
    top_terms: list[WeightedTerm]
    from_closed: bool  # The cluster had no open document, so not everyone may read this.


class Evidence(NamedTuple):
    """What was found of one cluster."""

    roles: MainRoles
    top_terms: list[Phrase]
    from_closed: bool
    last_label: str | None


def describe(clusters: Sequence[Evidence], params: Describing) -> list[Description]:
    return [
        {
            "label": label,
            "roles": _listed_roles(cluster.roles),
            "mixed": cluster.roles.kindred_share < params.mixed_share,
            "top_terms": _weighted(cluster.top_terms),
            "from_closed": cluster.from_closed,
        }
        for label, cluster in zip(_labels(clusters, params), clusters, strict=True)
    ]


def _listed_roles(roles: MainRoles) -> list[Role]:
    return [{"role": role.text, "share": role.score} for role in roles.phrases]


def _weighted(terms: list[Phrase]) -> list[WeightedTerm]:
    return [{"term": term.text, "weight": round(term.score / terms[0].score, 4)} for term in terms]


def _labels(clusters: Sequence[Evidence], params: Describing) -> list[str]:
    """They differ where the clusters' words allow it. Those that last from before come first."""
    leads = [_lead(cluster, params) for cluster in clusters]
    labels = [_lasting_label(cluster, params) for cluster in clusters]
    for position, (cluster, lead) in enumerate(zip(clusters, leads, strict=True)):
        if labels[position] is None:
            needs_focus = _has_rival(lead, leads, params)
            choices = list(_choices(lead, cluster.top_terms, needs_focus))
            labels[position] = next((each for each in choices if each not in labels), choices[0])
    return [label or UNNAMED for label in labels]


def _candidates(cluster: Evidence, params: Describing) -> list[Phrase]:
    """The roles; where these say too little, the top terms, with scores that add up to 1."""
    roles = cluster.roles.phrases
    if sum(role.score for role in roles) >= params.least_label_share:
        return roles
    total = sum(term.score for term in cluster.top_terms)
    return [term._replace(score=term.score / total) for term in cluster.top_terms]


def _lead(cluster: Evidence, params: Describing) -> list[Phrase]:
    """The roles that the label names."""
    candidates = _candidates(cluster, params)
    lead = candidates[:1]
    for role in candidates[1 : params.label_roles]:
        is_enough = sum(each.score for each in lead) >= params.label_share
        is_minor = role.score < params.further_role * lead[0].score
        if is_enough or is_minor or len(_joined([*lead, role])) > params.label_characters:
            break
        lead.append(role)
    return lead


def _has_rival(lead: list[Phrase], leads: list[list[Phrase]], params: Describing) -> bool:
    """Whether another cluster has nearly as good a claim to the same label."""
    return any(
        _joined(other) == _joined(lead) and other[0].score >= params.rival_share * lead[0].score
        for other in leads
        if other and other is not lead
    )


def _choices(lead: list[Phrase], top_terms: list[Phrase], needs_focus: bool) -> Iterator[str]:
    """Labels, best first. A focus tells clusters of one role apart: "nurse (theatres)"."""
    plain = _joined(lead) or UNNAMED
    if not needs_focus:
        yield plain
    for focus in _focuses(lead, top_terms):
        yield f"{plain} ({focus.text})"
    yield plain


def _focuses(lead: list[Phrase], top_terms: list[Phrase]) -> list[Phrase]:
    said = frozenset().union(*(role.terms for role in lead))
    return [term for term in top_terms if not term.terms & said]


def _joined(roles: list[Phrase]) -> str:
    return ", ".join(role.text for role in roles)


def _lasting_label(cluster: Evidence, params: Describing) -> str | None:
    """The last label, if each of its parts is still found and is nearly as good as any."""
    if cluster.last_label is None:
        return None
    roles, _, focus = cluster.last_label.removesuffix(")").partition(" (")
    candidates = _candidates(cluster, params)
    by_text = {phrase.text: phrase for phrase in candidates}
    lead = [by_text[text] for text in roles.split(", ") if text in by_text]
    if _joined(lead) != roles:
        return None
    contests = list(zip(lead, candidates, strict=False))
    if focus:
        focuses = _focuses(lead, cluster.top_terms)
        contests += [(term, focuses[0]) for term in focuses if term.text == focus]
        if len(contests) == len(lead):
            return None
    lasts = all(part.score >= params.lasting_score * best.score for part, best in contests)
    return cluster.last_label if lasts else None
