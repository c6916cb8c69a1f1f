"""Lookalike: similar job ads, clusters and market analysis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lookalike.recommender import Recommender
    from lookalike.search.hits import Hit, Hits

__all__ = ["Hit", "Hits", "Recommender"]

_MODULES = {"Recommender": "recommender", "Hit": "search.hits", "Hits": "search.hits"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `lookalike --help` does not wait for NumPy."""
    if name not in _MODULES:
        raise AttributeError(f"module 'lookalike' has no attribute {name!r}")
    return getattr(import_module(f"lookalike.{_MODULES[name]}"), name)
