"""The restores that a collection has been through"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column(
        "collections", sa.Column("restores", sa.JSON(), nullable=False, server_default="[]")
    )
