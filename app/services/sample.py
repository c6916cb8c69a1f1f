"""The demo's invented ads."""

from importlib.resources import files

import orjson

from app.services import documents
from app.services.service import DEFAULT_COLLECTION, Service


def load_sample(service: Service) -> str:
    """Never into a collection that has documents, whose ids it might overwrite. Returns what was done."""
    if stored := service.collection(DEFAULT_COLLECTION).documents:
        return f"The collection '{DEFAULT_COLLECTION}' holds {stored:,} ads already, so no sample was added."
    lines = (files("app") / "sample" / "ads.jsonl").read_bytes().splitlines()
    ids = documents.add(service, DEFAULT_COLLECTION, [orjson.loads(line) for line in lines])
    return f"Loaded {len(ids)} invented sample ads."
