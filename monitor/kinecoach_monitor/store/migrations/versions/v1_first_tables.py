"""The first tables."""

from alembic import op
from sqlalchemy import Boolean, Column, Double, Integer, LargeBinary, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    """Make the tables of release 0.1.0."""
    op.create_table(
        "devices", Column("id", Text, primary_key=True), Column("seen", Double, nullable=False)
    )
    op.create_table(
        "streams",
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("device", "kind", "title", "checksum")),
        *(Column(name, Text) for name in ("learner", "shows", "brief")),
        Column("started", Double, nullable=False),
        Column("is_moved", Boolean, nullable=False),
        Column("stored", Integer, nullable=False),
        Column("last", Integer),
    )
    op.create_index("streams_by_time", "streams", ["kind", "started"])
    for name in ("learner", "title", "device"):
        op.create_index(f"streams_by_{name}", "streams", [name, "started"])
    op.create_index("streams_by_shown", "streams", ["shows"])
    op.create_table(
        "messages",
        Column("stream", Text, primary_key=True),
        Column("seq", Integer, primary_key=True, autoincrement=False),
        Column("body", Text, nullable=False),
    )
    op.create_table(
        "lessons",
        Column("checksum", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("added", Double, nullable=False),
        Column("content", LargeBinary, nullable=False),
    )
    op.create_table(
        "prescriptions",
        Column("learner", Text, primary_key=True),
        Column("text", Text, nullable=False),
    )
    op.create_table(
        "erased", Column("key", Text, primary_key=True), Column("at", Double, nullable=False)
    )
