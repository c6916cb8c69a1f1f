"""The schema. Times are seconds since 1970."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
    }
)

# Byte order on both databases, so that lists come alike.
Name = Text().with_variant(Text(collation="C"), "postgresql")


def _collection_id(*, primary_key: bool) -> Column[int]:
    owner = ForeignKey("collections.id", ondelete="CASCADE")
    return Column(
        "collection_id", Integer, owner, primary_key=primary_key, nullable=not primary_key
    )


collections = Table(
    "collections",
    metadata,
    Column("id", Integer, primary_key=True),  # never reused, so it can key files and caches
    Column("name", Name, nullable=False, unique=True),
    Column("stamp", BigInteger, nullable=False),  # moves with every change of this row
    Column("revision", BigInteger, nullable=False),  # moves with each document and setting written
    Column("documents", BigInteger, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("labels", JSON, nullable=False),
    Column("changed_at", Double, nullable=False),
    Column("pending_since", Double, nullable=False),
    Column("model_version", Integer, nullable=False),
    Column("model_revision", BigInteger, nullable=False),
    Column("model_file", Text),
    Column("model_checksum", Text),
    Column("model_summary", JSON, nullable=False),
    Column("next_cluster_id", Integer, nullable=False),
    Column("fitted_at", Double),
    Column("fit_error", Text),
    Column("failures_in_a_row", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("retry_at", Double, nullable=False),
    # An index that is older than this revision cannot learn of every deletion since.
    Column("pruned_revision", BigInteger, nullable=False, server_default="0"),
    Column("restores", JSON, nullable=False, server_default="[]"),  # See `Collection.era`.
    sqlite_autoincrement=True,
)

# A row without a body is a tombstone: it tells of a deletion until a model has taken that in.
documents = Table(
    "documents",
    metadata,
    _collection_id(primary_key=True),
    Column("id", Name, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("digest", BigInteger),
    Column("expires_at", Double),
    Column("feed", Name),
    Column("body", LargeBinary),
    Column("added", BigInteger),  # the revision that first stored it
    Column("closed_at", Double),  # when it left its feed
    Index("ix_documents_revision", "collection_id", "revision", unique=True),
    *(
        Index(name, "collection_id", column, sqlite_where=text(where), postgresql_where=text(where))
        for name, column, where in (
            ("ix_documents_expiry", "expires_at", "expires_at IS NOT NULL"),
            ("ix_documents_closed", "closed_at", "closed_at IS NOT NULL"),
            ("ix_documents_feed", "feed", "feed IS NOT NULL"),
            ("ix_documents_tombstones", "digest", "digest IS NULL"),
        )
    ),
)

feedback = Table(
    "feedback",
    metadata,
    _collection_id(primary_key=True),
    Column("user_id", Name, primary_key=True),
    Column("document_id", Name, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("at", Double, nullable=False),
    Index("ix_feedback_document", "collection_id", "document_id"),
)

tasks = Table(
    "tasks",
    metadata,
    Column("id", Text, primary_key=True),
    _collection_id(primary_key=False),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("params", JSON, nullable=False),
    Column("progress", Double, nullable=False),
    Column("message", Text),
    Column("error", JSON(none_as_null=True)),
    Column("attempts", Integer, nullable=False),
    Column("lease", Text),
    Column("lease_until", Double),
    Column("created_at", Double, nullable=False),
    Column("finished_at", Double),
    Column("result", LargeBinary),
    Column("checkpoint", JSON(none_as_null=True)),  # where a task that is run again goes on from
    Index("ix_tasks_status", "status"),
    Index("ix_tasks_kind", "collection_id", "kind", "created_at"),
)

# Which cluster each document was last in, so that ids outlive the model's file.
assignments = Table(
    "assignments",
    metadata,
    _collection_id(primary_key=True),
    Column("body", LargeBinary, nullable=False),
)

# It has one row, which names the data folder that has the models.
model_folder = Table(
    "model_folder",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("folder_id", Text, nullable=False),
)

keys = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),  # the key itself is never stored
    Column("name", Text, nullable=False),
    Column("scope", JSON, nullable=False),
    Column("expires_at", Double),
    Column("created_at", Double, nullable=False),
)

event_counts = Table(
    "event_counts",
    metadata,
    _collection_id(primary_key=True),
    Column("day", Integer, primary_key=True),  # since 1970, in UTC
    Column("profile", Name, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("count", BigInteger, nullable=False),
)
