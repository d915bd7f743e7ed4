"""Putting the sentences of phrases.toml together."""

import tomllib
from importlib.resources import files

from kinecoach.motion.findings import Finding
from kinecoach.motion.parts import side_and_rest

LANGUAGES = ("en", "de")
PHRASES = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8"))


class Wording:
    def __init__(self, language: str = "en") -> None:
        self.language, self._column = language, LANGUAGES.index(language)

    def say(self, key: str, side: str = "", **values: object) -> str:
        """`side` is left, right or both, for a sentence that names a part of the body."""
        text: str = PHRASES["sentences"][key][self._column]
        return text.format(**self._parts(side) | values)

    def about(self, key: str, angle: str, is_both: bool = False) -> str:
        """A sentence with the part that an angle belongs to as its subject."""
        side, rest = side_and_rest(angle)
        parts = self._parts("both" if is_both else side)
        return self.say(key, subject=parts[PHRASES["subjects"].get(rest, "trunk")])

    def correction(self, fault: Finding, is_both: bool = False) -> str:
        side, rest = side_and_rest(fault.angle)
        side, rest = "both" if is_both else side, _HEIGHT if fault.moment == "raised" else rest
        key = f"{rest} {'less' if fault.degrees > 0 else 'more'}"
        if f"{key} {fault.moment}" in PHRASES["sentences"]:
            key = f"{key} {fault.moment}"
        return self.say(key, side, moment=self._parts(side).get(fault.moment, ""))

    def _parts(self, side: str) -> dict[str, str]:
        word = PHRASES["sides"][side][self._column] if side in PHRASES["sides"] else ""
        return {
            name: forms[-1 if side == "both" else 0][self._column].format(side=word)
            for name, forms in PHRASES["parts"].items()
        }


# What a fault is about when an arm near shoulder height or above moves in its own plane.
_HEIGHT = "shoulder_elevation"
