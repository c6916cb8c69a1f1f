"""The query that only evaluations need."""

from sqlalchemy import Connection, select

from lookalike.store.tables import feedback


def openings(connection: Connection, collection_id: int, most: int) -> list[tuple[str, str, float]]:
    """The newest feedback but dislikes: each a user, a document's id and a time."""
    query = select(*feedback.c["user_id", "document_id", "at"]).where(
        feedback.c.collection_id == collection_id, feedback.c.kind != "dislike"
    )
    order = (feedback.c.at.desc(), feedback.c.user_id, feedback.c.document_id)
    return [tuple(row) for row in connection.execute(query.order_by(*order).limit(most))]
