"""Write the files in this folder. Run it with the source of release 0.1.0 (commit beaa5f5).

Every learner is simulated. The files pin what that release stored, so they are never made again
with later code.
"""

import os
import sys
import time
from pathlib import Path

import msgspec
from kinecoach.device.shelf import Shelf
from msgspec.structs import replace

from kinecoach.coaching.coach import Coach
from kinecoach.events import Cycle
from kinecoach.formats.writing import SkeletonCsv
from kinecoach.lesson.file import lesson_bytes, load_lesson
from kinecoach.lesson.prescription import Prescription
from kinecoach.lesson.rhythms import Demonstration, lesson_of_rhythm
from kinecoach.lesson.text import from_text
from kinecoach.link.journal import Journal, Message
from kinecoach.link.messages import Chunk, Opening
from kinecoach.link.outbox import Outbox
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach_monitor.store import learners
from kinecoach_monitor.store.backup import write_backup
from kinecoach_monitor.store.database import opened
from kinecoach_monitor.store.intake import Envelope, Intake, Numbered
from kinecoach_monitor.store.library import Library

FOLDER, TAKE = Path(sys.argv[1]), SimulatedLearner().run(6).record()
LESSON = lesson_of_rhythm("running Anna", [Demonstration("the teacher", "running", TAKE)])
PRESCRIPTIONS = {
    "Anna": "sets = 2\n[limits]\nleft_knee_flexion = { max = 60 }",
    "anna": "[limits]\nknee_flexion = { max = 70 }\ntrunk_flexion = { max = 40 }",
    "Ben": "limits.right_knee_flexion.max = 80",
    "Cleo": "limits.trunk_flexion.max = 30",
}
encode = msgspec.json.encode


def session(name, learner, is_cut=False):
    """The opening, the events and the summary; a cut one has its checkpoint of the first cycle."""
    prescription = from_text(PRESCRIPTIONS.get(learner, ""), Prescription)
    coach = Coach(load_lesson("running"), name, "simulated", learner, prescription)
    opening = Opening(
        session=name, title="running", checksum=coach.lesson.checksum, learner=learner
    )
    if not is_cut:
        *events, summary = coach.replay(TAKE)
        return opening, events, summary
    events, checkpoint = [], None
    for frame in TAKE:
        events += coach.step(frame)
        cycles = sum(isinstance(event, Cycle) for event in events)
        checkpoint = checkpoint or (cycles and coach.summary())
        if cycles == 5:
            return opening, events, replace(checkpoint, interrupted=True, seq=len(events) + 1)
    raise AssertionError("the take is too short")


def store(database, opening, messages):
    bodies = [encode(one) for one in messages]
    items = [Numbered(msgspec.json.decode(body, type=Envelope), body.decode()) for body in bodies]
    with database.writing() as db:
        Intake(db, [("gym", item) for item in (opening, *items)])


def store_session(database, *arguments):
    opening, events, summary = session(*arguments)
    store(database, opening, [*events, summary])


def write_device():
    shelf = Shelf(FOLDER / "state")
    shelf.install(lesson_bytes(LESSON))
    for name, text in (PRESCRIPTIONS | {"Dora": "limits.hip_flexion.max = 45"}).items():
        shelf.prescribe(name, from_text(text, Prescription))
    outbox = Outbox(Journal(FOLDER / "state/gym.journal"))
    for name, learner, is_cut in (
        ("waiting", "ANNA", False),
        ("waiting-cleo", "Cleo", False),
        ("waiting-cut", "Dora", True),
    ):
        opening, events, summary = session(name, learner, is_cut)
        outbox.open(opening, encode(summary))
        for event in events:
            outbox.add(Message(name, event.seq, "events", encode(event)), False)
        if not is_cut:
            outbox.add(Message(name, summary.seq, "summary", encode(summary)), True)
    outbox.save()
    return outbox


def write_monitor():
    with opened(str(FOLDER / "monitor.sqlite")) as database:
        for name in ("Ben", "Cleo"):
            store_session(database, f"deleted-{name}", name)
            with database.writing() as db:
                learners.erase_learner(db, name)
        time.sleep(0.1)
        with database.writing() as db:
            for name in ("Anna", "anna", "Ben"):
                learners.prescribe(db, name, PRESCRIPTIONS[name])
        store_session(database, "anna", "Anna")
        store_session(database, "ben", "Ben")
        store_session(database, "cut", "Zo\N{LATIN SMALL LETTER E WITH DIAERESIS}", True)
        opening, events, summary = session("holes", "Zoe\N{COMBINING DIAERESIS}")
        lost = [{"type": "lost", "session": "holes", "seq": seq, "t": 0} for seq in (1, 2)]
        store(database, opening, [*lost, *events[2:], summary])
        layout = SkeletonCsv("simulated")
        text = layout.header + layout.line(next(iter(TAKE)))
        store(
            database,
            Opening(session="take", kind="recording", title="running", learner="Anna", of="anna"),
            [Chunk(session="take", seq=1, text=text, is_last=True)],
        )
        Library(database).add(LESSON)
        with (FOLDER / "monitor.backup").open("wb") as file:
            write_backup(database, file)


still_open = write_device()
write_monitor()
os._exit(0)  # as in a power cut, which leaves the journal's content in its write-ahead log
