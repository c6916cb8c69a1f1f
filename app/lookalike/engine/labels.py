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
            "mixed": _is_mixed(cluster, params),
            "top_terms": _weighted(cluster.top_terms),
            "from_closed": cluster.from_closed,
        }
        for label, cluster in zip(_labels(clusters, params), clusters, strict=True)
    ]


def _is_mixed(cluster: Evidence, params: Describing) -> bool:
    return cluster.roles.kindred_share < params.mixed_share


def _held(roles: list[Phrase]) -> float:
    """The share of their cluster."""
    return sum(role.score for role in roles)


def _listed_roles(roles: MainRoles) -> list[Role]:
    return [{"role": role.text, "share": role.score} for role in roles.phrases]


def _weighted(terms: list[Phrase]) -> list[WeightedTerm]:
    return [{"term": term.text, "weight": round(term.score / terms[0].score, 4)} for term in terms]


def _labels(clusters: Sequence[Evidence], params: Describing) -> list[str]:
    """They differ where the clusters' words allow it. Those that last from before come first."""
    clusters = _without_first_roles(clusters)
    leads = [_lead(cluster, params) for cluster in clusters]
    labels = [_lasting_label(cluster, params) for cluster in clusters]
    for position, (cluster, lead) in enumerate(zip(clusters, leads, strict=True)):
        if labels[position] is None:
            needs_focus = _has_rival(lead, leads, params)
            choices = list(_choices(lead, cluster.top_terms, needs_focus))
            labels[position] = next((each for each in choices if each not in labels), choices[0])
    return [label or UNNAMED for label in labels]


def _without_first_roles(clusters: Sequence[Evidence]) -> list[Evidence]:
    """As a focus, another cluster's role would mislead: "data scientist (software engineer)"."""
    taken = {role.terms for cluster in clusters for role in cluster.roles.phrases[:1]}
    return [
        cluster._replace(top_terms=[term for term in cluster.top_terms if term.terms not in taken])
        for cluster in clusters
    ]


def _candidates(cluster: Evidence) -> list[Phrase]:
    """The roles; without any, the top terms, with scores that add up to 1."""
    if cluster.roles.phrases:
        return cluster.roles.phrases
    total = sum(term.score for term in cluster.top_terms)
    return [term._replace(score=term.score / total) for term in cluster.top_terms]


def _lead(cluster: Evidence, params: Describing) -> list[Phrase]:
    """The roles that the label names."""
    candidates = _candidates(cluster)
    is_mixed = _is_mixed(cluster, params)
    lead = candidates[:1]
    for role in candidates[1 : params.label_roles]:
        is_enough = _held(lead) >= params.label_share
        is_minor = role.score < params.further_role * lead[0].score and not is_mixed
        if is_enough or is_minor or len(_joined([*lead, role])) > params.label_characters:
            break
        lead.append(role)
    return lead


def _has_rival(lead: list[Phrase], leads: list[list[Phrase]], params: Describing) -> bool:
    """Whether another cluster has nearly as good a claim to the same label."""
    terms = [role.terms for role in lead]
    return any(
        other[0].score >= params.rival_share * lead[0].score
        for other in leads
        if other and other is not lead and [role.terms for role in other] == terms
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
    candidates = _candidates(cluster)
    by_text = {phrase.text: phrase for phrase in candidates}
    lead = [by_text[text] for text in roles.split(", ") if text in by_text]
    wanted = min(_held(_lead(cluster, params)), params.label_share)
    if _joined(lead) != roles or _held(lead) < params.lasting_score * wanted:
        return None
    contests = list(zip(lead, candidates, strict=False))
    if focus:
        focuses = _focuses(lead, cluster.top_terms)
        contests += [(term, focuses[0]) for term in focuses if term.text == focus]
        if len(contests) == len(lead):
            return None
    lasts = all(part.score >= params.lasting_score * best.score for part, best in contests)
    return cluster.last_label if lasts else None
