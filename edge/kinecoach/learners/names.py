"""How learners' names are written and compared. Nothing else compares two names."""

from hashlib import sha256
from unicodedata import normalize

LONGEST_NAME = 100


def tidy(name: str) -> str:
    """Return a name as it is stored and shown: composed, printable and with single spaces."""
    return _printable(normalize("NFC", name)).rstrip()


def name_key(name: str) -> str:
    """Return what all spellings of a name share, whatever their letter case or Unicode form."""
    return normalize("NFKC", normalize("NFKD", tidy(name)).casefold())


def name_hash(name: str) -> str:
    """Return a key by which a name is recognised once the name itself is no longer kept."""
    return f"name#{sha256(name_key(name).encode()).hexdigest()}"


def spelling_hash(name: str) -> str:
    """Return the hash of one exact spelling, which is all that 0.1.0 kept of a deleted learner."""
    return f"#{sha256(_printable(name).encode()).hexdigest()}"


def is_named_in(name: str, text: str) -> bool:
    """Tell whether a text, such as the title of a lesson, has the name among its words."""
    wanted = _words(name)
    return bool(wanted) and f" {wanted} " in f" {_words(text)} "


def _printable(name: str) -> str:
    spaced = " ".join(name.split())[:LONGEST_NAME]
    return "".join(letter if letter.isprintable() else "?" for letter in spaced)


def _words(text: str) -> str:
    return " ".join("".join(one if one.isalnum() else " " for one in name_key(text)).split())
