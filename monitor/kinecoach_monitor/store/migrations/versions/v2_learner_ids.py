"""Learners get ids, lessons say whom they were taught from, and streams count their holes."""

from alembic import op
from sqlalchemy import Column, Double, Integer, Text, text

from kinecoach_monitor.store.version_1 import Names

revision = "2"
down_revision = "1"


def upgrade() -> None:
    """Make one learner of all spellings of a name."""
    db = op.get_bind()
    names = Names()
    for table, columns in (
        ("erased", "key, at"),
        ("prescriptions", "learner, text"),
        ("streams", "learner, started"),
    ):
        for row in db.execute(text(f"SELECT {columns} FROM {table}")).mappings():
            names.note(table, row)
    learners = op.create_table(
        "learners",
        Column("id", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("key", Text, nullable=False, unique=True),
        Column("created", Double, nullable=False),
        Column("prescription", Text),
        Column("prescribed", Double, nullable=False),
    )
    aliases = op.create_table(
        "aliases",
        Column("key", Text, primary_key=True),
        Column("until", Double, primary_key=True),
        Column("learner", Text),
    )
    rows = names.learners()
    op.bulk_insert(learners, list({row["id"]: row for row in rows.values()}.values()))
    op.bulk_insert(aliases, names.aliases())
    db.execute(text("DELETE FROM erased WHERE key LIKE '#%'"))
    op.drop_table("prescriptions")

    op.add_column("lessons", Column("source", Text))
    op.add_column("lessons", Column("taught_by", Text))
    op.add_column("streams", Column("learner_id", Text))
    op.add_column("streams", Column("lost", Integer, nullable=False, server_default="0"))
    for name, learner in rows.items():
        change = text("UPDATE streams SET learner_id = :id WHERE learner = :name")
        db.execute(change, {"id": learner["id"], "name": name})
    op.drop_index("streams_by_learner", "streams")
    with op.batch_alter_table("streams") as streams:
        streams.drop_column("learner")
    op.create_index("streams_by_learner", "streams", ["learner_id", "started"])
    # Opening the database works out a missing brief again, and the holes with it.
    db.execute(text("UPDATE streams SET brief = NULL"))
    holes = "SELECT count(*) FROM messages WHERE stream = streams.id AND body LIKE :lost"
    db.execute(
        text(f"UPDATE streams SET lost = ({holes}) WHERE kind <> 'session' OR last IS NULL"),
        {"lost": '{"type":"lost"%'},
    )
