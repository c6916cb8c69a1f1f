"""Evaluating and tuning a collection's lists, on a private model that has not seen the truth."""

from collections.abc import Iterator
from typing import Any, Self

import orjson
from pydantic import BaseModel, ConfigDict, Field, model_validator

from lookalike.documents import Document
from lookalike.engine.marks import key_of
from lookalike.engine.settings import FieldName, ProfileName
from lookalike.errors import NotFound
from lookalike.evaluate import evaluation, tuning
from lookalike.evaluate.bench import Bench, Progress, ranking_options, silent
from lookalike.evaluate.evaluation import Evaluation
from lookalike.evaluate.truths import Labels, NextViews, Truth, View, hidden_with, labels_of
from lookalike.runtime import queue, title_vectors
from lookalike.runtime.service import Service
from lookalike.search.options import Options
from lookalike.services import analyses, documents, models
from lookalike.services.grants import Grant
from lookalike.store import collections, evaluations
from lookalike.store.collections import Collection
from lookalike.store.tasks import Task

KIND = "evaluation"
MAX_SEEDS = 10_000
# The private model is held in memory with its documents, so a larger collection is sampled.
MOST_DOCUMENTS = 100_000
_MOST_FEEDBACK = 100_000
_FITTING_SHARE = 0.3  # of the progress


class EvaluationRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    label: FieldName | None = Field(None, description="A field whose value good hits share")
    feedback: bool = Field(False, description="Judge by what users opened next, instead")
    profile: ProfileName | None = Field(None, description="Saved options to evaluate")
    options: dict[str, Any] = Field({}, description="Options of /similar, over the profile's")
    seeds: int | None = Field(None, ge=1, le=MAX_SEEDS, description="The most lists to score")

    @model_validator(mode="after")
    def _one_truth(self) -> Self:
        if self.feedback == (self.label is not None):
            raise ValueError("give either a label, such as category, or feedback")
        return self

    @property
    def list_options(self) -> dict[str, Any]:
        return self.options | ({"profile": self.profile} if self.profile else {})


def start(service: Service, name: str, request: EvaluationRequest) -> Task:
    _check(service.collection(name), request)
    return queue.start(service, name, KIND, request.model_dump(mode="json"))


def run(running: queue.RunningTask) -> dict[str, Any]:
    """The stored result names ads by their ids alone, so a deleted ad leaves no words in it."""
    request = EvaluationRequest(**running.task.params)
    result = _evaluate(running.service, running.collection, request, running.progress)
    return result.model_dump(mode="json")


def get(service: Service, task_id: str, grant: Grant) -> Task:
    task = queue.get(service, task_id)
    with service.db.read() as connection:
        collection = collections.by_id(connection, task.collection_id or 0)
    if task.kind != KIND or collection is None:
        raise NotFound(
            f"The task '{task_id}' is not an evaluation; see GET /tasks/{task_id}", "task_not_found"
        )
    grant.require("admin", collection.name)
    return task


def result_of(service: Service, task: Task) -> Evaluation:
    result = Evaluation(**queue.result(service, task))
    return _with_titles(service, task.collection_id or 0, result)


def evaluate(
    service: Service, name: str, request: EvaluationRequest, progress: Progress = silent
) -> Evaluation:
    collection = service.collection(name)
    return _with_titles(service, collection.id, _evaluate(service, collection, request, progress))


def tune(
    service: Service,
    name: str,
    request: EvaluationRequest,
    apply: bool = False,
    progress: Progress = silent,
) -> tuning.Tuning:
    bench = _bench(service, service.collection(name), request, progress)
    result = tuning.tune(bench, request.seeds or tuning.DEFAULT_SEEDS, _after_fitting(progress))
    if apply and result.better:
        models.change_settings(service, name, {"weights": result.weights})
        result.applied = True
    return result


def _check(collection: Collection, request: EvaluationRequest) -> None:
    """Raises for the faults that show without reading the documents."""
    analyses.require_documents(collection)
    ranking_options(Options.checked(request.list_options), collection.settings.get("profiles", {}))
    if request.label is not None:
        hidden_with(request.label)


def _evaluate(
    service: Service, collection: Collection, request: EvaluationRequest, progress: Progress
) -> Evaluation:
    bench = _bench(service, collection, request, progress)
    seeds = request.seeds or evaluation.DEFAULT_SEEDS
    return evaluation.evaluate(bench, seeds, _after_fitting(progress))


def _bench(
    service: Service, collection: Collection, request: EvaluationRequest, progress: Progress
) -> Bench:
    _check(collection, request)
    progress(0, "Reading the ads")
    truth: Truth
    if request.label is None:
        with service.db.read() as connection:
            rows = evaluations.openings(connection, collection.id, _MOST_FEEDBACK)
        views = [View(*row) for row in rows]
        truth = NextViews(_sample(service, collection, {view.id for view in views}), views)
    else:
        truth = Labels(_sample(service, collection, set()), request.label)
    if collection.documents > MOST_DOCUMENTS:
        truth.notes.append(f"This is a sample of the collection's {collection.documents:,} ads.")
    progress(_FITTING_SHARE / 3, "Fitting a model")
    encoder = title_vectors.stored(service, collection.id)
    with analyses.spreading(len(truth.documents)) as call:
        return Bench.fit(
            truth, request.list_options, encoder=encoder, call=call, **collection.settings
        )


def _sample(service: Service, collection: Collection, needed: set[str]) -> Iterator[Document]:
    for batch in documents.scan(service, collection.id):
        for key, body in batch:
            if key in needed or key_of(key) % collection.documents < MOST_DOCUMENTS:
                yield orjson.loads(body)


def _after_fitting(progress: Progress) -> Progress:
    return lambda done, message: progress(_FITTING_SHARE + (1 - _FITTING_SHARE) * done, message)


def _with_titles(service: Service, collection_id: int, result: Evaluation) -> Evaluation:
    ads = [ad for judged in result.worst for ad in judged.ads]
    stored = {each["id"]: each for each in service.read(collection_id, [ad.id for ad in ads])}
    for ad in ads:
        document = stored.get(ad.id, {})
        ad.title = document.get("title")
        ad.label = (", ".join(labels_of(document, result.label)) or None) if result.label else None
    return result
