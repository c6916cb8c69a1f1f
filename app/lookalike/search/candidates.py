"""Stage 1: how far a query looks for the rows that are worth scoring in full.

They come from the cells nearest to the seed's vector and from the postings of its features, and
`kernels` chooses among them by a rough similarity times their preferences' factors.
"""

from lookalike.search.kernels import Budget
from lookalike.search.plan import Plan


def budgets(plan: Plan, reach: int, has_encoder: bool) -> list[Budget]:
    """For each part. A small one holds few of the hits, and less of it is read."""
    params, parts = plan.params.candidates, plan.index.parts
    usual_rows = min(params.usual_rows, parts[0].size)
    for_encoder = params.scan_for_encoder if has_encoder else 1
    found = []
    for part in parts:
        breadth = reach * (part.size / usual_rows) ** params.size_power
        depth = max(breadth, reach)
        if plan.options.since:  # The later parts may hold all of an alert's hits.
            breadth = depth
        shortlist = int(depth * params.shortlist * for_encoder)
        posted_rows = int(depth * params.posted_rows * for_encoder)
        budget = Budget(
            # Fewer could pass for all that there is.
            scanned_rows=max(int(breadth * params.scanned_rows * for_encoder), shortlist),
            postings=int(breadth * params.postings),
            # A boost can lift any related row to the top.
            posted_rows=part.size if plan.options.boosts else posted_rows,
            shortlist=shortlist,
            pool=int(depth * params.pool),
            vector_stress=params.vector_stress,
            least_estimate=params.least_estimate,
        )
        found.append(budget)
    return found
