"""Random arrays: their distributions, and that only the seed decides them."""

import itertools

import garray as ga
import numpy as np
import pytest
from support import assert_like_numpy, assert_same

DISTRIBUTIONS = {
    "beta": (2, 3), "binomial": (9, 0.3), "chisquare": (3,), "exponential": (2,), "f": (5, 9),
    "gamma": (2, 3), "geometric": (0.3,), "gumbel": (1, 2), "hypergeometric": (9, 5, 4),
    "laplace": (1, 2), "logistic": (1, 2), "lognormal": (1, 0.5), "logseries": (0.7,),
    "negative_binomial": (3, 0.4), "noncentral_chisquare": (3, 2), "noncentral_f": (5, 9, 2),
    "normal": (1, 2), "pareto": (3,), "poisson": (4,), "power": (3,), "rayleigh": (2,),
    "standard_cauchy": (), "standard_t": (4,), "triangular": (0, 1, 4), "uniform": (2, 5),
    "vonmises": (1, 2), "wald": (1, 2), "weibull": (2,), "zipf": (2,), "integers": (3, 9),
    "random": (), "standard_normal": (), "standard_exponential": (), "standard_gamma": (2,),
    "dirichlet": ([1, 2, 3],), "multinomial": (9, [0.2, 0.8]),
    "multivariate_normal": ([1, 5], [[4, 1], [1, 1]]),
}  # fmt: skip


def test_distributions_are_numpys():
    rng, theirs = ga.random.default_rng(3), np.random.default_rng(3)
    for name, parameters in DISTRIBUTIONS.items():
        ours = np.asarray(getattr(rng, name)(*parameters, size=(40, 100)))
        model = getattr(theirs, name)(*parameters, size=(40, 100))
        assert (ours.shape, ours.dtype) == (model.shape, model.dtype)
        for level in np.quantile(model, [0.1, 0.5, 0.9]):
            assert abs((ours <= level).mean() - (model <= level).mean()) < 0.05, name
        assert type(getattr(rng, name)(*parameters)) is type(getattr(theirs, name)(*parameters))


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(ga._streams, "STREAM", 64)
    monkeypatch.setattr(ga._streams, "SHUFFLED", 64)
    monkeypatch.setattr(ga.random, "_FEW", 64)


def test_only_the_seed_decides(small_pieces):
    def draws(**layout):
        rng, x = ga.random.default_rng(5), ga.arange(6000.0, **layout)
        table, weights = x.reshape(60, 100), x / x.sum()
        results = [
            rng.normal(table, [[1.0]] * 60, **layout),
            rng.integers(table + 1, size=(2, 60, 100), **layout),
            rng.multinomial(5, [0.5, 0.5], 99, **layout),
            rng.poisson(3, **layout),
            rng.permutation(6000, **layout),
            rng.permutation(table, 1),
            rng.permuted(table, axis=0),
            rng.choice(table, (3, 4), axis=1),
            *(rng.choice(x, 99, replace, weights) for replace in (True, False)),
            *(rng.choice(x, count, replace=False) for count in (9, 99, 999)),
        ]
        rng.shuffle(x)
        return tuple(map(np.asarray, [*results, x]))

    with ga.Group([ga.rank()]) as alone:
        expected = draws(group=alone)
    assert_same(draws(), expected)
    assert_same(draws(block=7), expected)
    assert abs(expected[0] - np.arange(6000).reshape(60, 100)).max() < 6
    for result in (*expected[4:7], *expected[-5:]):
        assert len(np.unique(result)) == result.size
    assert_same(np.sort(expected[6], axis=0), np.arange(6000.0).reshape(60, 100))


def test_permutations_are_uniform(small_pieces):
    rng = ga.random.default_rng(1)
    orders = [tuple(rng.permutation(3).tolist()) for _ in range(120)]
    assert all(8 <= orders.count(order) <= 34 for order in itertools.permutations(range(3)))
    order = np.asarray(rng.permutation(40_000))  # in several buckets
    cells = np.histogram2d(np.arange(40_000), order, 20)[0]
    assert 0.8 < cells.var() / cells.mean() * (20 / 19) ** 2 < 1.25
    assert abs((np.diff(order) > 0).mean() - 0.5) < 0.01


def test_choices_follow_their_weights():
    rng, p = ga.random.default_rng(2), [0.1, 0, 0.6, 0.3]
    counts = np.bincount(np.asarray(rng.choice(4, 9000, p=p)))
    np.testing.assert_allclose(counts / 9000, p, rtol=0.12)
    firsts = [rng.choice(4, 3, replace=False, p=p).tolist() for _ in range(60)]
    assert all(sorted(chosen) == [0, 2, 3] for chosen in firsts)
    assert 24 <= sum(chosen[0] == 2 for chosen in firsts) <= 48
    assert set(rng.choice(["a", "b"], 40)) == {"a", "b"}
    assert rng.choice([7.5]) == 7.5


@pytest.mark.parametrize(
    "call",
    [
        "normal(0, -1, 5)",
        "normal(xp.zeros(3), xp.arange(3) - 1)",
        "normal(xp.zeros(3), size=4)",
        "normal(xp.zeros((2, 1)), [1, 2, 3])",
        "integers(xp.arange(4))",
        "integers(5, size=(0, 2), dtype='u1')",
        "random(3, int)",
        "random(out=xp.zeros(4))",
        "gamma()",
        "choice(0, 1)",
        "choice(0, 0)",
        "choice(2.5)",
        "choice(3, 4, False)",
        "choice(3, 2, False, [1, 0, 0])",
        "choice(2, p=[0.5, 0.6])",
        "choice(2, p=[1.5, -0.5])",
        "choice(xp.ones((3, 2)))",
        "choice(xp.ones((3, 2)), (), axis=1)",
        "choice([1.5, 2], (2, 2))",
        "permutation(0)",
        "permutation([[1, 2], [3, 4]], 2)",
    ],
)
def test_shapes_types_and_errors(call):
    def zeroed(xp):
        return np.zeros_like(np.asarray(eval(f"xp.random.default_rng(0).{call}")))

    assert_like_numpy(zeroed, [ga], [np])


def test_the_older_interface():
    def draws(random):
        cards = list("abcdef")
        random.shuffle(cards)
        return random.rand(2, 3), random.randn(), random.randint(0, 9, 4), random.beta(1, 2), cards

    ga.random.seed(4)
    first, state = draws(ga.random), ga.random.get_state()
    assert_same(draws(ga.random.RandomState(4)), first)
    second = draws(ga.random)
    assert second[1] != first[1]
    ga.random.set_state(state)
    assert_same(draws(ga.random), second)
    ga.random.seed()
    assert len(set(ga.world._team.gather(ga.random.rand()))) == 1
    assert len({child.random() for child in ga.random.default_rng(1).spawn(3)}) == 3
