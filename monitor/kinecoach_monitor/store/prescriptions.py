"""Prescriptions as the monitor keeps them: the coach's own TOML text, comments and all."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, reduce

import msgspec
from msgspec.structs import replace

from kinecoach.errors import InputError
from kinecoach.learners.merging import merged
from kinecoach.lesson.prescription import Prescription
from kinecoach.lesson.text import from_text


@lru_cache(maxsize=10_000)
def prescription_in(text: str | None) -> Prescription | None:
    """Read a stored prescription."""
    return None if text is None else from_text(text, Prescription)


def merged_text(texts: Sequence[str]) -> str | None:
    """Return one text with the stricter limits of all, which keeps the originals as comments."""
    if len(texts := list(dict.fromkeys(texts))) < 2:
        return texts[0] if texts else None
    # Cues stay on unless every one of them turned cues off.
    each = sorted(filter(None, map(prescription_in, texts)), key=lambda one: one.measure_only)
    whole = msgspec.toml.encode(reduce(merged, each, None)).decode()
    quoted = "# and\n".join(map(_quoted, texts))
    return f"{whole}\n# This was merged, with the stricter limits, from\n{quoted}"


def with_goals(text: str, goals: Mapping[str, float]) -> str:
    """Return a prescription's text with these goals, and all else as the coach wrote it."""
    before = prescription_in(text) or Prescription()
    others = {name: aim for name, aim in before.goals.items() if name not in goals}
    wanted = replace(before, goals=others | dict(goals))  # of two for one angle, the later holds
    lines = "".join(f"goals.{name} = {aim:g}\n" for name, aim in wanted.goals.items())
    edited = lines + re.sub(r"(?m)^goals\.\w+ *=[^#\n]*(\n|$)", "", text)
    with suppress(InputError):
        if prescription_in(edited) == wanted:
            return edited
    return f"{msgspec.toml.encode(wanted).decode()}\n# Before, this was\n{_quoted(text)}"


def _quoted(text: str) -> str:
    return "".join(f"#   {line}\n" for line in text.splitlines())
