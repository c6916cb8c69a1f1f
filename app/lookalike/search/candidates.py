"""Stage 1: how far a query looks for the rows that are worth scoring in full.

They come from the cells nearest to the seed's vector and from the postings of its features, and
`kernels` chooses among them by a rough similarity times their preferences' factors.
"""

from lookalike.engine.params import Candidates
from lookalike.search.index import Index
from lookalike.search.kernels import Budget


def budgets(index: Index, params: Candidates, reach: int, has_encoder: bool) -> list[Budget]:
    """For each part. A small one holds few of the hits, and gets less."""
    usual_rows = min(params.usual_rows, index.parts[0].size)
    for_encoder = params.scan_for_encoder if has_encoder else 1
    found = []
    for part in index.parts:
        breadth = reach * (part.size / usual_rows) ** 0.5
        budget = Budget(
            scanned_rows=int(breadth * params.scanned_rows * for_encoder),
            postings=int(breadth * params.postings),
            shortlist=int(max(breadth, reach) * params.shortlist * for_encoder),
            pool=reach * params.pool,
            vector_stress=params.vector_stress,
            least_estimate=params.least_estimate,
        )
        found.append(budget)
    return found
