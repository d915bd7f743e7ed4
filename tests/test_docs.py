"""The manual's examples: `sh` and `python` blocks are run, and `console` blocks are parsed."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from kinecoach.cli import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
IN_ORDER = "getting-started", "training", "teaching", "running", "robots", "formats", "api"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), flags=re.M | re.S)


def test_the_examples_work(tmp_path):
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    assert {page.stem for page in PAGES if {"sh", "python"} & dict(blocks(page)).keys()} == {
        *IN_ORDER
    }
    for name in IN_ORDER:
        for kind, text in blocks(ROOT / f"docs/{name}.md"):
            if named := re.match(r"# (\w+\.(toml|csv))", text):
                (tmp_path / named[1]).write_text(text)
            elif kind in ("sh", "python"):
                command = ["sh", "-ec", text] if kind == "sh" else [sys.executable, "-c", text]
                result = subprocess.run(
                    command, cwd=tmp_path, env=os.environ | path, capture_output=True, text=True
                )
                assert (result.returncode, result.stderr) == (0, ""), text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_lead_somewhere(page):
    lines = [line for kind, text in blocks(page) if kind == "console" for line in text.splitlines()]
    for words in (
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("kinecoach ")
    ):
        command = cli
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(None, words.pop(0))
        command.make_context(command.name, words)
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        assert (linked := page.parent / target if target else page).exists()
        if anchor:
            assert anchor in [
                h.lower().replace(" ", "-")
                for h in re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            ]
