"""Putting the sentences of phrases.toml together."""

import tomllib
from importlib.resources import files

from kinecoach.motion.findings import Finding
from kinecoach.motion.parts import side_and_rest

LANGUAGES = ("en", "de")
PHRASES = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8"))


class Wording:
    """Speaks in one language."""

    def __init__(self, language: str = "en") -> None:
        self.language, self._column = language, LANGUAGES.index(language)

    def say(self, key: str, side: str = "", /, **values: object) -> str:
        """Return a sentence. `side` is left, right or both, if it names a part of the body."""
        text: str = PHRASES["sentences"][key][self._column]
        return text.format(**self._parts(side) | values)

    def about(self, key: str, angle: str, is_both: bool = False, /, **values: object) -> str:
        """Return a sentence with the part that an angle belongs to as its subject."""
        side, rest = side_and_rest(angle)
        parts = self._parts("both" if is_both else side)
        return self.say(key, "", subject=parts[PHRASES["subjects"].get(rest, "trunk")], **values)

    def correction(self, fault: Finding, is_both: bool = False) -> str:
        """Return what to do about a fault, in words that fit its moment or the posture."""
        side, rest = side_and_rest(fault.angle)
        side, rest = "both" if is_both else side, _HEIGHT if fault.moment == "raised" else rest
        key = f"{rest} {'less' if fault.degrees > 0 else 'more'}"
        is_sideways_lying = rest == "trunk_side_bend" and fault.moment in ("supine", "curling")
        if (own := f"{key} {'prone' if is_sideways_lying else fault.moment}") in PHRASES[
            "sentences"
        ]:
            key = own
        return self.say(key, side, moment=self._parts(side).get(fault.moment, ""))

    def _parts(self, side: str) -> dict[str, str]:
        word = PHRASES["sides"][side][self._column] if side in PHRASES["sides"] else ""
        return {
            name: forms[-1 if side == "both" else 0][self._column].format(side=word)
            for name, forms in PHRASES["parts"].items()
        }


# What a fault is about when an arm near shoulder height or above moves in its own plane.
_HEIGHT = "shoulder_elevation"
