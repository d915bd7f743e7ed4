"""How long a video file says that it is, so that one that is cut off can be told at once."""

from pathlib import Path
from typing import BinaryIO

_MOST_BOXES = 100_000
_MATROSKA, _SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
_BOXES = {b"ftyp", b"moov", b"mdat", b"moof", b"free", b"skip", b"wide", b"uuid", b"sidx", b"meta"}


def declared_size(path: Path) -> int:
    """Return the bytes that an MP4, QuickTime, AVI or Matroska file claims; 0 if it does not."""
    with path.open("rb") as file:
        start = file.read(8)
        if start.startswith(b"RIFF"):
            return 8 + int.from_bytes(start[4:], "little")
        return _end_of_segment(file) if start.startswith(_MATROSKA) else _end_of_boxes(file)


def _end_of_boxes(file: BinaryIO) -> int:
    """Stop at anything unknown, since phones append data of their own."""
    end = 0
    for _ in range(_MOST_BOXES):
        file.seek(min(end, 1 << 40))
        head = file.read(16)
        size = int.from_bytes(head[:4])
        size = int.from_bytes(head[8:]) if size == 1 else size
        if head[4:8] not in _BOXES or size < 8:
            break
        end += size
    return end


def _end_of_segment(file: BinaryIO) -> int:
    file.seek(0)
    header, found, rest = file.read(256).partition(_SEGMENT)
    if not rest:
        return 0
    width = 9 - rest[0].bit_length()  # the leading zeros give the number's length in bytes
    unknown = (1 << 7 * width) - 1  # as a live stream has it
    size = int.from_bytes(rest[:width]) & unknown
    return 0 if size == unknown else len(header + found) + width + size
