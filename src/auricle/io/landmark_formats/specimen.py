"""A specimen as one file gives it, before it is matched with the others."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from auricle.core import Floats


@dataclass(frozen=True)
class Specimen:
    """`points` is (k, 2) or (k, 3). Without `names`, only their order tells which landmark is which."""

    points: Floats
    names: tuple[str, ...] = ()
    id: str = ""
    line: int = 0
    unit: str = ""  # where the format tells, since sizes in different units cannot be compared


def own_names(labels: Sequence[str]) -> tuple[str, ...]:
    """Different names from the labels: a blank one gets its position, and a repeat its count."""
    if len(labels) > 1 and len(set(labels)) == 1:
        return ()
    seen: Counter[str] = Counter()
    names = []
    for position, label in enumerate(labels, 1):
        label = label.strip() or str(position)
        seen[label] += 1
        names.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return tuple(names)


def numbered_by_slicer(labels: Sequence[str]) -> bool:
    """Whether each label is the list's name and a count, such as F-1, which says nothing of anatomy."""
    # Points that were copied between lists bring such names as F_1-3 with them.
    matches = [re.fullmatch(r"(.+?)(_\d+)?-\d+", label) for label in labels]
    return all(matches) and len({match[1] for match in matches if match}) <= 1
