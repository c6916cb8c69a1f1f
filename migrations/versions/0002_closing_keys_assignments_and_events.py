"""Closed documents, keys, cluster assignments and event counts"""

import json

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("documents", sa.Column("added", sa.BigInteger()))
    op.add_column("documents", sa.Column("closed_at", sa.Double()))
    closed = sa.text("closed_at IS NOT NULL")
    op.create_index(
        "ix_documents_closed",
        "documents",
        ["collection_id", "closed_at"],
        sqlite_where=closed,
        postgresql_where=closed,
    )
    op.create_index("ix_feedback_document", "feedback", ["collection_id", "document_id"])
    op.add_column(
        "collections",
        sa.Column("pruned_revision", sa.BigInteger(), nullable=False, server_default="0"),
    )
    with op.batch_alter_table("tasks") as tasks:
        tasks.add_column(sa.Column("checkpoint", sa.JSON(none_as_null=True)))
        tasks.alter_column("collection_id", existing_type=sa.Integer(), nullable=True)
    op.create_table(
        "model_folder",
        sa.Column("id", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("folder_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_model_folder"),
    )
    op.create_table(
        "assignments",
        _collection_id("assignments"),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("collection_id", name="pk_assignments"),
    )
    op.create_table(
        "keys",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("scope", sa.JSON(), nullable=False),
        sa.Column("expires_at", sa.Double()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_keys"),
        sa.UniqueConstraint("digest", name="uq_keys_digest"),
    )
    op.create_table(
        "event_counts",
        _collection_id("event_counts"),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("profile", NAME, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint(
            "collection_id", "day", "profile", "kind", "position", name="pk_event_counts"
        ),
    )
    _keep_english()
    _keep_open_through_closing_day()
    _forget_deleted_documents()


def _keep_english() -> None:
    """It used to be the default language, which was not stored."""
    connection = op.get_bind()
    table = sa.table("collections", sa.column("id"), sa.column("settings", sa.JSON()))
    for collection_id, settings in connection.execute(sa.select(table)).all():
        english = {"language": "en"} | settings
        connection.execute(table.update().where(table.c.id == collection_id), {"settings": english})


def _keep_open_through_closing_day() -> None:
    """An expires_at without a time used to mean the start of that day."""
    connection = op.get_bind()
    at_midnight = sa.text(
        "SELECT collection_id, id, body FROM documents WHERE expires_at IS NOT NULL"
        " AND CAST(expires_at AS BIGINT) % 86400 = 0"
    )
    rows = connection.execute(at_midnight, execution_options={"yield_per": 500})
    dated = [
        {"collection": collection_id, "id": document_id}
        for collection_id, document_id, body in rows
        if len(json.loads(bytes(body))["expires_at"]) == len("2027-01-31")
    ]
    if dated:
        postpone = sa.text(
            "UPDATE documents SET expires_at = expires_at + 86400"
            " WHERE collection_id = :collection AND id = :id"
        )
        connection.execute(postpone, dated)


def _forget_deleted_documents() -> None:
    """Feedback used to outlive its document, and the report of an import may quote one."""
    op.execute(
        "DELETE FROM feedback WHERE NOT EXISTS (SELECT 1 FROM documents"
        " WHERE documents.collection_id = feedback.collection_id"
        " AND documents.id = feedback.document_id AND documents.digest IS NOT NULL)"
    )
    op.execute("DELETE FROM tasks WHERE kind = 'import' AND status IN ('succeeded', 'failed')")


def _collection_id(table: str) -> sa.Column[int]:
    owner = sa.ForeignKey("collections.id", ondelete="CASCADE", name=f"fk_{table}_collection_id")
    return sa.Column("collection_id", sa.Integer(), owner, nullable=False)
