"""A tiny fit and search, after which their compiled loops are in the cache on disk.

Compiling takes several seconds after an install, which the first query would otherwise wait for.
"""

import orjson

# With a repost and a place, so that every stage has work.
_ADS = [
    {"id": number, "title": title, "text": f"{title} wanted for our team", "city": "Leeds"}
    for number, title in enumerate(["Head chef", "Sous chef", "Sous chef", "Truck driver"])
]


def rehearse() -> None:
    from lookalike.documents import Change
    from lookalike.engine.params import Candidates, Params
    from lookalike.recommender import Recommender

    # So small a pool takes the search as far as a large collection does.
    recommender = Recommender.fit(_ADS, Params(candidates=Candidates(pool=2)))
    recommender.similar(0)
    recommender.reposts(1)
    recommender.search(like=[0], unlike=[3])
    written = recommender.index.extended([Change("new", orjson.dumps(_ADS[0] | {"id": "new"}))])
    _ = written.stored


if __name__ == "__main__":
    rehearse()
