"""The tables as they are now. A change here needs a migration in migrations/versions."""

from sqlalchemy import Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text

METADATA = MetaData()

devices = Table(
    "devices",
    METADATA,
    Column("id", Text, primary_key=True),
    Column("seen", Double, nullable=False),  # Unix time, as are all times here
)

# Sessions and recordings.
streams = Table(
    "streams",
    METADATA,
    Column("id", Text, primary_key=True),
    Column("device", Text, nullable=False),
    Column("kind", Text, nullable=False),  # session or recording
    Column("started", Double, nullable=False),  # by the monitor's clock
    Column("title", Text, nullable=False),  # the lesson's or demonstration's name
    Column("checksum", Text, nullable=False),
    Column("learner_id", Text),
    Column("is_moved", Boolean, nullable=False),  # the coach chose the learner
    Column("shows", Text),  # for a recording, its session
    Column("stored", Integer, nullable=False),  # the highest unbroken seq
    Column("lost", Integer, nullable=False, server_default="0"),  # messages that are holes
    Column("last", Integer),  # the seq that ends it, once that has come
    Column("brief", Text),  # JSON: the summary's few numbers that lists and charts need
    Index("streams_by_time", "kind", "started"),
    Index("streams_by_learner", "learner_id", "started"),
    Index("streams_by_title", "title", "started"),
    Index("streams_by_device", "device", "started"),
    Index("streams_by_shown", "shows"),
)

messages = Table(
    "messages",
    METADATA,
    Column("stream", Text, primary_key=True),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("body", Text, nullable=False),  # JSON, as the device sent it
)

lessons = Table(
    "lessons",
    METADATA,
    Column("checksum", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("added", Double, nullable=False),
    Column("content", LargeBinary, nullable=False),
    Column("source", Text),  # the recording that it was taught from
    Column("taught_by", Text),  # the learner in that recording, who may have been deleted since
)

learners = Table(
    "learners",
    METADATA,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("key", Text, nullable=False, unique=True),  # what all spellings of the name share
    Column("created", Double, nullable=False),
    Column("prescription", Text),  # TOML
    Column("prescribed", Double, nullable=False),  # when that was saved; 0 if that is not known
)

# Learners' former ids and the hashes of their former names, as in `kinecoach.learners.roster`.
aliases = Table(
    "aliases",
    METADATA,
    Column("key", Text, primary_key=True),
    Column("until", Double, primary_key=True),
    Column("learner", Text),  # none if they were deleted
)

# The streams and lessons that were deleted, so that no replay or backup brings them back.
erased = Table(
    "erased",
    METADATA,
    Column("key", Text, primary_key=True),
    Column("at", Double, nullable=False),
)
