"""Fixtures for all tests."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("KINECOACH_DATA", Path(__file__).parents[2] / "shared" / "data"))


def _absent(reason):
    """Skip on a developer's machine; in CI everything must be there."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    if not DATA.is_dir():
        _absent(f"the real recordings are not in {DATA}; set KINECOACH_DATA")
    return DATA


@pytest.fixture(scope="session")
def program():
    """program("mosquitto") is the path of an installed program."""

    def find(name):
        path = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
        return path or _absent(f"{name} is not installed")

    return find


@pytest.fixture(scope="session")
def kinecoach():
    """Run the command as a user does, and check its exit status."""

    def run(*arguments, status=0):
        command = [sys.executable, "-m", "kinecoach", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=600)
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run
