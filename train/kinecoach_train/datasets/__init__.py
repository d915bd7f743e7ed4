"""Labelled recordings: a user's own, MSRC-12 and UI-PRMD."""

from pathlib import Path

from kinecoach.errors import InputError
from kinecoach_train.datasets.label_table import read_labelled_folder
from kinecoach_train.datasets.labelled import LABELS, Labelled
from kinecoach_train.datasets.msrc12 import is_msrc12, read_msrc12
from kinecoach_train.datasets.ui_prmd import is_ui_prmd, read_ui_prmd


def read_dataset(folder: Path, table: Path | None = None) -> list[Labelled]:
    """Read a folder by its label table if there is one, or else as MSRC-12 or UI-PRMD."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    if table or (folder / LABELS).exists():
        takes = read_labelled_folder(folder, table or folder / LABELS)
    elif is_msrc12(folder):
        takes = read_msrc12(folder)
    elif is_ui_prmd(folder):
        takes = list(read_ui_prmd(folder))
    else:
        raise InputError(f"{folder} has no {LABELS}, and is neither MSRC-12 nor UI-PRMD")
    if not any(take.marks for take in takes):
        raise InputError(f"no attempt is marked in {folder}")
    return takes
