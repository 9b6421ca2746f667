"""What a scan's name says of its side and of whose ear it is."""

import re
import unicodedata
from typing import Literal

Side = Literal["L", "R"]
SIDE_WORDS: dict[Side, Literal["left", "right"]] = {"L": "left", "R": "right"}

# "left" or "right" as a word of its own, also in camel case or joined to "ear" or "pinna"; or a lone L or R, also
# straight after a number, but not that of l'oreille.
_SIDE = re.compile(
    r"(?:(?:(?<![^\W\d_])|(?<=ear)|(?<=pinna))(?:left|right)|Left|Right)(?:(?=ear|pinna)|(?![a-z]))"
    r"|(?:(?<![^\W\d_])|(?<=EAR)|(?<=PINNA))(?:LEFT|RIGHT)(?:(?=(?i:ear|pinna))|(?![^\W\d_]))"
    r"|(?:(?<![^\W_])|(?<=\d))[LRlr](?![^\W_]|['’])"
    r"|(?:(?<=[Ee]ar)|(?<=[Pp]inna))[LR](?![^\W_])"
)


def side_in_name(name: str) -> Side | None:
    """The side that an id such as P039_L, 12r, LeftEar or right/anna names; None for neither or both."""
    initials = {found[0].upper() for found in _SIDE.findall(_composed(name))}
    return None if len(initials) != 1 else "L" if initials == {"L"} else "R"


def person_in_name(name: str) -> str:
    """The id without its side, which the two ears of a person share."""
    if side_in_name(name) is None:
        return name
    return re.sub(r"([\W_])[\W_]+", r"\1", _SIDE.sub("", _composed(name))).strip("/_-. ") or "unnamed"


def _composed(name: str) -> str:
    """macOS stores an accent apart from its letter, which would leave the R of Řehoř standing alone."""
    return unicodedata.normalize("NFC", name)
