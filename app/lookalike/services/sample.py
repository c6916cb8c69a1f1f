"""The demo's invented ads."""

from importlib.resources import files

import orjson

from lookalike.runtime.service import DEFAULT_COLLECTION, Service
from lookalike.services import documents


def load_sample(service: Service) -> str:
    """Never among other documents, whose ids it might overwrite. Returns what was done."""
    if stored := service.collection(DEFAULT_COLLECTION).documents:
        return (
            f"The collection '{DEFAULT_COLLECTION}' holds {stored:,} ads already, "
            "so no sample was added."
        )
    lines = (files("lookalike") / "sample" / "ads.jsonl").read_bytes().splitlines()
    ids = documents.add(service, DEFAULT_COLLECTION, [orjson.loads(line) for line in lines])
    return f"Loaded {len(ids)} invented sample ads."
