"""Opening files with errors that users can read, and writing them whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from kinecoach.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` only once it is whole and on disk."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is a device or a pipe")
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        file = draft.open("wb")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong while the block reads `path` into one InputError that names it."""
    try:
        if path.is_dir():
            raise InputError("this is a folder, not a file")
        if path.stat().st_size == 0:
            raise InputError("the file is empty")
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text") from error


def self_contained(model: bytes) -> bytes:
    """Return an ONNX model, but refuse one with a tensor in another file, which loading reads."""
    if b"location" in model:  # the key of every such reference
        raise InputError("this ONNX model points at other files")
    return model
