"""What a scan's name says of its side and of whose ear it is."""

import re
from typing import Literal

Side = Literal["L", "R"]

# "left" or "right" as a word of its own, also in camel case; or a lone L or R, also straight after a number.
_SIDE = re.compile(
    r"(?:(?<![^\W\d_])(?:left|LEFT|right|RIGHT)|Left|Right)(?:(?=ear|EAR)|(?![a-z]))"
    r"|(?:(?<![^\W_])|(?<=\d))[LRlr](?![^\W_])"
    r"|(?:(?<=[Ee]ar)|(?<=[Pp]inna))[LR](?![^\W_])"
)


def side_in_name(name: str) -> Side | None:
    """The side that an id such as P039_L, 12r, LeftEar or right/anna names; None for neither or both."""
    initials = {found[0].upper() for found in _SIDE.findall(name)}
    return None if len(initials) != 1 else "L" if initials == {"L"} else "R"


def person_in_name(name: str) -> str:
    """The id without its side, which the two ears of a person share."""
    if side_in_name(name) is None:
        return name
    return re.sub(r"([\W_])[\W_]+", r"\1", _SIDE.sub("", name)).strip("/_-. ") or "unnamed"
