"""Real recordings, coached through the commands, against the events that they gave before.

After a change that is meant to alter them, run `pytest tests/replays --accept` and read the diff.
"""

import json
from pathlib import Path

import pytest

from tests.support import events_in

# By name: what `teach` is given, or a built-in lesson; and the learner's recording.
REPLAYS = {
    "kinect_squats": (["azure-kinect/squats_12.csv"], "azure-kinect/squats_12.csv"),
    "other_person": (["ui-prmd-vicon/m01_s01.csv.gz"], "ui-prmd-vicon/m01_s02_inc.csv.gz"),
    "wheelchair": (
        ["intellirehab/101_g5_stand_1.csv.gz"],
        "intellirehab/209_g5_wheelchair_1.csv.gz",
    ),
    "patient": (["intellirehab/101_g4_stand_1.csv.gz"], "intellirehab/215_g4_stand_1.csv.gz"),
    "pushups": (["floor/pushups_4_side.csv.gz"], "floor/pushups_4_side.csv.gz"),
    "walk": (
        ["--rhythm", "azure-kinect/walk_b.json"],
        "azure-kinect/walk_b_stiff_right_knee.json",
    ),
    "running": ("running", "treadmill/runner01_35.csv"),
}
BULKY = {"session", "checksum", "measures", "curves", "expert_curves", "best", "weakest"}


def essentials(value):
    """Without what changes from run to run, or is too long for anybody to read in a diff."""
    if isinstance(value, dict):
        return {key: essentials(one) for key, one in value.items() if key not in BULKY}
    return [essentials(one) for one in value] if isinstance(value, list) else value


def roughly(value):
    """Processors differ in their last bits, which can tip a figure that was rounded to 0.1."""
    if isinstance(value, dict):
        return {key: roughly(one) for key, one in value.items()}
    if isinstance(value, list):
        return [roughly(one) for one in value]
    return pytest.approx(value, abs=0.11) if isinstance(value, float) else value


@pytest.mark.parametrize("name", REPLAYS)
def test_a_recording_gives_its_stored_events(name, data, kinecoach, unpacked, tmp_path, request):
    lesson, learner = REPLAYS[name]
    if isinstance(lesson, list):
        given = [word if word.startswith("--") else unpacked(data / word) for word in lesson]
        kinecoach("teach", *given, "-o", lesson := tmp_path / f"{name}.lesson")
    printed = kinecoach("run", lesson, "--source", unpacked(data / learner), "--fast", "--json")
    events, stored = (
        essentials(events_in(printed.stdout)),
        Path(__file__).with_name(f"{name}.jsonl"),
    )
    if request.config.getoption("--accept"):
        stored.write_text("".join(json.dumps(event) + "\n" for event in events))
    assert events == roughly(events_in(stored.read_text()))
