"""Closed documents, keys, cluster assignments and event counts"""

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
    op.add_column("tasks", sa.Column("checkpoint", sa.JSON(none_as_null=True)))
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


def _collection_id(table: str) -> sa.Column[int]:
    owner = sa.ForeignKey("collections.id", ondelete="CASCADE", name=f"fk_{table}_collection_id")
    return sa.Column("collection_id", sa.Integer(), owner, nullable=False)
