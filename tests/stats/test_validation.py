import numpy as np
import pytest

from auricle.stats.pca import Pca
from auricle.stats.validation import MOST_FOLDS, SAMPLES, person_folds, validate


def plain(vectors):
    return vectors


def points_of(vector):
    return vector.reshape(-1, 3)


def population(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, 90))


def strangers(count):
    return [f"person{number}" for number in range(count)]


def test_compactness_is_the_running_share_of_the_variance_and_ends_at_one():
    vectors = population(13)
    rows = validate(vectors, plain, points_of, strangers(13))
    squares = np.linalg.svd(vectors - vectors.mean(axis=0), compute_uv=False) ** 2
    assert [row.modes for row in rows] == [1, 2, 3, 4, 5, 6, 8, 10, 12]
    for row in rows:
        assert row.compactness == pytest.approx(squares[: row.modes].sum() / squares.sum())
    assert 1 - 1e-12 < rows[-1].compactness <= 1


def test_generalisation_is_the_error_of_leaving_one_out():
    vectors, roots = population(7), np.linspace(0.2, 3, 90)

    def error(row, modes):
        rest = np.delete(vectors, row, axis=0)
        axes = np.linalg.svd((rest - rest.mean(axis=0)) * roots)[2][:modes]
        offset = vectors[row] - rest.mean(axis=0)
        return np.linalg.norm(points_of(offset - (offset * roots) @ axes.T @ axes / roots), axis=1).mean()

    *rows, last = validate(vectors, lambda vectors: vectors * roots**2, points_of, strangers(7))
    assert len(rows) == 5
    for row in rows:
        assert row.generalisation == pytest.approx(np.mean([error(left_out, row.modes) for left_out in range(7)]))
    assert last.generalisation is None  # six shapes have no sixth mode


def test_a_persons_other_ear_does_not_give_the_answer_away():
    twins = np.repeat(population(5), 2, axis=0) + 0.01 * population(10, seed=1)
    together, apart = (
        {row.modes: row.generalisation for row in validate(twins, plain, points_of, people)}
        for people in (np.repeat(strangers(5), 2).tolist(), strangers(10))
    )
    assert together[4] > 1
    assert apart[4] < 0.05


@pytest.mark.parametrize("count", [1, 4, 35])
def test_every_row_is_in_one_fold_with_the_rest_of_its_person(count):
    people = np.random.default_rng(0).permutation(strangers(count) * 2 + ["person0"])
    folds = person_folds(people.tolist())
    assert len(folds) == min(count, MOST_FOLDS)
    assert sorted(np.concatenate(folds)) == list(range(len(people)))
    assert sum(len(set(people[fold])) for fold in folds) == count


@pytest.mark.parametrize("people", [["anna", "anna"], ["anna", "ben"], ["anna", "anna", "ben"]])
def test_too_few_people_leave_generalisation_empty(people):
    rows = validate(population(len(people)), plain, points_of, people)
    assert [row.generalisation for row in rows] == [None] * (len(people) - 1)


def test_specificity_is_the_distance_from_a_random_shape_to_the_nearest_real_one():
    vectors = np.outer([-1, 1], np.tile([0.6, 0, 0.8], 30))  # every point is 1 mm to either side of its mean
    along = Pca.of(vectors, plain).draw_scores(SAMPLES, seed=3) / np.sqrt(30)
    (row,) = validate(vectors, plain, points_of, strangers(2), seed=3)
    assert row.specificity == pytest.approx(np.abs(np.abs(along) - 1).mean())


@pytest.mark.parametrize("dimension", [2, 3])
def test_specificity_searches_all_of_many_shapes(dimension):
    vectors = population(300)[:, :12]
    pca = Pca.of(vectors, plain)
    offsets = pca.rebuild(pca.draw_scores(SAMPLES, seed=0))[:, None] - vectors
    errors = np.linalg.norm(offsets.reshape(SAMPLES, 300, -1, dimension), axis=3).mean(axis=2)
    rows = validate(vectors, plain, lambda vector: vector.reshape(-1, dimension), strangers(300))
    assert rows[-1].specificity == pytest.approx(errors.min(axis=1).mean())
