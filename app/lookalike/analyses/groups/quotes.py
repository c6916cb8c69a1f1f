"""The witnesses of all that an analysis quotes from documents: names, amounts and words."""

import re
from collections.abc import Iterator

import numpy as np

from lookalike.analyses.groups.measures import OTHER, Measures
from lookalike.analyses.groups.profiles import Profiles
from lookalike.analyses.groups.results import Group, GroupCluster
from lookalike.analyses.groups.selection import Selection
from lookalike.analyses.witnesses import witnesses_among, witnesses_of_mean

_TOPIC_WORD = re.compile(r'[^\s",]+')


def witnesses(
    selection: Selection,
    measures: Measures,
    profiles: Profiles,
    groups: list[Group],
    clusters: list[GroupCluster],
) -> Iterator[list[str]]:
    ids = selection.ids
    for group in range(len(groups)):
        yield from witnesses_of_mean(selection.rows_of(group), ids)
    for category, name in enumerate(measures.category_names):
        if name != OTHER:
            yield witnesses_among(np.flatnonzero(measures.categories == category), ids)
    for prices in profiles.prices:
        members = prices.members
        for own in np.split(members.indices, members.indptr[1:-1])[: len(groups)]:
            yield from witnesses_of_mean(np.sort(prices.rows[own]), ids)
    if measures.bags is not None:
        for rows in measures.bags.rows_using(_words(groups, clusters)):
            yield witnesses_among(rows, ids)


def _words(groups: list[Group], clusters: list[GroupCluster]) -> Iterator[str]:
    described: list[Group | GroupCluster] = [*groups, *clusters]
    headings = []
    for each in described:
        yield from each.words
        headings += [trait.description for trait in each.traits]
    for group in groups:
        for other in group.similar:
            yield from other.shared_words
            headings += other.shared_traits
    for heading in headings:
        # A topic is named by its words, in quotation marks.
        yield from _TOPIC_WORD.findall(heading.partition('"')[2].rpartition('"')[0])
