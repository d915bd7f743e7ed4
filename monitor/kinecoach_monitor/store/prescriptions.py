"""Prescriptions as the monitor keeps them: the coach's own TOML text, comments and all."""

from collections.abc import Sequence
from functools import lru_cache, reduce

import msgspec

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
    quoted = ["".join(f"#   {line}\n" for line in text.splitlines()) for text in texts]
    return f"{whole}\n# This was merged, with the stricter limits, from\n" + "# and\n".join(quoted)
