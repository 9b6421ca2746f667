"""What alignment may change. Every model stores this, so it needs none of the ways to align."""

from dataclasses import dataclass
from typing import Literal, get_args

from auricle.core import InputError

Group = Literal["rigid", "similarity", "affine"]


@dataclass(frozen=True)
class Placement:
    """A map of `group`, and with `mirror` the side, since the shapes are ears."""

    group: Group = "similarity"
    mirror: bool = True

    def __post_init__(self) -> None:
        if self.group not in get_args(Group):
            raise InputError(f"the alignment must be rigid, similarity or affine, not {self.group!r}")
