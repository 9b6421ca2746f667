import numpy as np
import pytest

from auricle import InputError, Landmarks
from auricle.align.naming import rows_in


def named(names):
    return Landmarks(np.zeros((len(names), 3)), tuple(names))


@pytest.mark.parametrize(
    ("given", "wanted", "rows"),
    [
        ("cxa", "abc", {"a": 2, "c": 0}),
        ("123", "abc", {"a": 0, "b": 1, "c": 2}),
        ("cab", "123", {"1": 0, "2": 1, "3": 2}),
        ("312", "123", {"1": 1, "2": 2, "3": 0}),
        ("412", "1234", {"1": 1, "2": 2, "4": 0}),
        ("1234", "42", {"4": 3, "2": 1}),
    ],
)
def test_landmarks_pair_by_name_or_else_in_order(given, wanted, rows):
    assert list(rows_in(named(given), named(wanted)).items()) == list(rows.items())


@pytest.mark.parametrize(("given", "wanted"), [("123", "1234"), ("1234", "123"), ("123", "abcd"), ("abcd", "123")])
def test_sets_of_different_lengths_are_never_paired_in_order(given, wanted):
    with pytest.raises(InputError, match=f"it has {len(given)} landmarks and the model {len(wanted)}"):
        rows_in(named(given), named(wanted))
