from itertools import combinations

import numpy as np
import pytest

from auricle.core import InputError
from auricle.stats.agreement import adjusted_rand, best_overlaps


def test_the_index_is_that_of_counting_pairs():
    random = np.random.default_rng(0)
    first = random.integers(3, size=60)
    second = np.where(random.random(60) < 0.6, first, random.integers(5, size=60))
    together = [2 * (first[i] == first[j]) + (second[i] == second[j]) for i, j in combinations(range(60), 2)]
    d, c, b, a = np.bincount(together)
    assert adjusted_rand(first, second) == pytest.approx(2 * (a * d - b * c) / ((a + b) * (b + d) + (a + c) * (c + d)))


@pytest.mark.parametrize("labels", ["aabbc", "aaa", "abc", "a"])
def test_the_same_groups_agree_under_any_names(labels):
    assert adjusted_rand(list(labels), [-ord(label) for label in labels]) == 1


def test_by_hand():
    assert adjusted_rand([0, 0, 1, 1], [0, 1, 0, 1]) == pytest.approx(-0.5)
    assert best_overlaps([0, 0, 0, 1, 1], [5, 5, 7, 7, 7]) == pytest.approx([2 / 3, 2 / 3])
    with pytest.raises(InputError, match="every row"):
        adjusted_rand([0, 1], [0])
