"""Prometheus metrics. Workers share timings through files; the rest comes from the database."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from prometheus_client import CollectorRegistry, Histogram, generate_latest, multiprocess
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from lookalike.errors import Unavailable
from lookalike.runtime.service import Service
from lookalike.services import models

_REQUESTS = Histogram(
    "lookalike_request_seconds",
    "Time to answer a request",
    ("method", "route", "status"),
    buckets=(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30),
    registry=None,
)


@cache
def request_timer(method: str, route: str, status: int) -> Histogram:
    return _REQUESTS.labels(method, route, status)


class _Collections(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        by = ["collection"]
        documents = GaugeMetricFamily("lookalike_documents", "Stored documents", labels=by)
        pending = GaugeMetricFamily(
            "lookalike_pending_writes", "Writes that no fit has seen", labels=by
        )
        version = GaugeMetricFamily(
            "lookalike_model_version", "Version of the published model", labels=by
        )
        age = GaugeMetricFamily(
            "lookalike_model_age_seconds", "Time since the last fit ended", labels=by
        )
        took = GaugeMetricFamily("lookalike_fit_seconds", "Time that the last fit took", labels=by)
        failures = CounterMetricFamily("lookalike_fit_failures", "Fits that failed", labels=by)
        reachable = 0
        with suppress(Unavailable):
            for each in models.list_collections(self._service):
                documents.add_metric([each.name], each.documents)
                pending.add_metric([each.name], each.pending)
                version.add_metric([each.name], each.model_version)
                failures.add_metric([each.name], each.failures)
                if each.fitted_at is not None and each.model_summary:
                    age.add_metric([each.name], time.time() - each.fitted_at)
                    took.add_metric([each.name], each.model_summary["fit_seconds"])
            reachable = 1
        yield from (documents, pending, version, age, took, failures)
        yield GaugeMetricFamily("lookalike_database_up", "Whether the database answers", reachable)


def exposition(service: Service) -> bytes:
    registry = CollectorRegistry()
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_REQUESTS)
    registry.register(_Collections(service))
    return generate_latest(registry)
