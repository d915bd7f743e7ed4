import pytest

from kinecoach.lesson.built_in import BUILT_IN
from kinecoach.sources.simulated import SimulatedLearner
from tests.support import saved


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    take = saved(SimulatedLearner().stand(1).exercise("squat").record(), folder / "take.csv")
    contents = {
        "empty.csv": b"",
        "empty.lesson": b"",
        "cut.csv": take.read_bytes()[:2800],
        "cut.json": b'{"frames": [{"timestamp_usec": 1, "bodies": [',
        "cut.amc": b":DEGREES\n1\nroot 0 0 0 0 0 0\nhead 0 0 0\n2\nroot 0 0",
        "cut.lesson": BUILT_IN["running"].read_bytes()[:5000],
        "other.json": b'{"name": "x"}',
        "other.csv": b"name,age\nanna,31\n",
        "binary.csv": bytes(range(256)),
        "photo.png": b"\x89PNG",
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("convert absent.csv -o out", "No such file"),
        ("convert empty.csv -o out", "empty"),
        ("convert cut.csv -o out", "cut off"),
        ("convert cut.json -o out", "cut off"),
        ("convert cut.amc -o out", "cut off"),
        ("convert other.json -o out", "offline_processor"),
        ("convert other.csv -o out", "pelvis_x"),
        ("convert binary.csv -o out", "not UTF-8"),
        ("convert photo.png -o out", "not a kind of recording"),
        ("convert . -o out", "folder"),
        ("convert take.csv -o take.csv", "is an input"),
        ("convert take.csv -o absent/out", "cannot write"),
        ("convert take.csv -o .", "folder"),
        ("teach absent.csv -o out", "No such file"),
        ("teach take.csv --pose squat -o out", "squat@3.2"),
        ("teach take.csv --pose squat@nan -o out", "outside"),
        ("teach take.csv --model photo.png -o out", "not a key-pose model"),
        ("teach --rhythm take.csv -o out", "no whole cycle"),
        ("teach take.csv", "--output"),
        ("run absent.lesson --source take.csv", "No such file"),
        ("run empty.lesson --source take.csv", "empty"),
        ("run cut.lesson --source take.csv", "cut off"),
        ("run take.csv --source take.csv", "not a lesson"),
        ("run running --source cut.lesson", "not a kind of recording"),
        ("run running --source kinect", "Kinect"),
        ("run running --source take.csv --broker localhost", "mqtt://HOST:PORT"),
    ],
)
def test_one_line_names_the_cause(kinecoach, folder, monkeypatch, command, cause):
    monkeypatch.chdir(folder)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = kinecoach(*command.split(), status=2)
    (line,) = result.stderr.splitlines()
    assert cause in line
    assert result.stdout == ""
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
