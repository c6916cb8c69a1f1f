"""Invented boards with a planted truth."""

import random

from lookalike.evaluate.truths import View
from tests.support import TRADES, ads


def shuffled(documents, field="trade"):
    labels = [document[field] for document in documents]
    random.Random(0).shuffle(labels)
    return [each | {field: label} for each, label in zip(documents, labels, strict=True)]


def misleading_titles(count=480):
    """The text tells the trade, and the title names one at random."""
    documents = ads(count, tuple(TRADES))
    return shuffled(documents, "title")


def views_within_trade_and_city(documents, users=200):
    chance, views = random.Random(0), []
    for user in range(users):
        first = chance.choice(documents)
        alike = [
            each for each in documents if all(each[key] == first[key] for key in ("trade", "city"))
        ]
        for step, document in enumerate(chance.sample(alike, min(len(alike), 3))):
            views.append(View(f"u{user}", document["id"], 1.7e9 + 100 * user + step))
    return views
