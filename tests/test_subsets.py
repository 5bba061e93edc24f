import logging
import os
import shutil
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import earnkeep
from earnkeep.linear import subsets
from earnkeep.linear.subsets import search

PLENTY = 10**8


def unit(values):
    centred = values - values.mean(axis=0)
    norms = np.linalg.norm(centred, axis=0)
    return centred / np.where(norms > 1e-12, norms, np.inf)


def problem(columns, y):
    """Terms, target and blocks, from a list of columns that are each a vector or a matrix."""
    columns = [np.reshape(column, (len(y), -1)) for column in columns]
    edges = np.cumsum([0] + [column.shape[1] for column in columns])
    blocks = [np.arange(edges[i], edges[i + 1]) for i in range(len(columns))]
    factor = np.linalg.qr(unit(np.column_stack([*columns, y])), mode="r")
    return factor[:, :-1], factor[:, -1], blocks


def fit(terms, target, blocks, subset):
    chosen = terms[:, [term for block in subset for term in blocks[block]]]
    weights, _, rank, _ = np.linalg.lstsq(chosen, target, rcond=1e-11)
    return np.sum((target - chosen @ weights) ** 2), rank


def brute_force(terms, target, blocks, size, kept=()):
    candidates = [c for c in combinations(range(len(blocks)), size) if set(kept) <= set(c)]
    rss = np.array([fit(terms, target, blocks, subset)[0] for subset in candidates])
    return candidates[np.argmax(rss <= rss.min() + 1e-12)], rss.min()


def chain(rng, rows, count, correlation):
    columns = [rng.normal(size=rows)]
    while len(columns) < count:
        columns.append(
            correlation * columns[-1] + np.sqrt(1 - correlation**2) * rng.normal(size=rows)
        )
    return columns


def nominal(codes):
    return (codes[:, None] == np.unique(codes)).astype(float)


def correlated(rng):
    return chain(rng, 30, 9, 0.8)


def nearly_orthogonal(rng):
    return [*chain(rng, 500, 8, 0.0), nominal(rng.integers(3, size=500))]


def with_levels(rng):
    return chain(rng, 40, 5, 0.5) + [nominal(rng.integers(n, size=40)) for n in (2, 3, 4, 6)]


def dependent(rng):
    a, b, c, d = chain(rng, 30, 4, 0.3)
    codes = rng.integers(4, size=30)
    sharing_a_level = np.where(codes == 0, 0, rng.integers(1, 3, size=30))
    return [a, b, a + b, c, c, d, np.ones(30), nominal(codes), nominal(sharing_a_level)]


def wide(rng):
    return [*chain(rng, 7, 8, 0.3), nominal(rng.integers(3, size=7))]


def spectrum(rng):
    return chain(rng, 30, 9, 0.9999)


def near_twins(rng):
    a, b, c, d = chain(rng, 30, 4, 0.3)
    e, f, g = rng.normal(size=(3, 30))
    return [a, a + 1e-7 * e, b, b + 1e-3 * f, c, c + 1e-5 * g, d, d + 1e-7 * a, g]


def durations(rng):
    start, duration, *others = chain(rng, 30, 7, 0.3)
    return [start, start + 1e-8 * duration, duration, *others]


def powers(rng):
    x = rng.uniform(size=40)
    return [x**power for power in range(1, 10)]


def draw(table, seed, noise=1.0):
    rng = np.random.default_rng(seed)
    columns = table(rng)
    columns = [columns[i] for i in rng.permutation(len(columns))]
    x = np.column_stack(columns)
    weights = rng.normal(size=x.shape[1]) * (rng.uniform(size=x.shape[1]) < 0.4)
    return problem(columns, x @ weights + x[:, -1] + noise * rng.normal(size=len(x)))


def hard(columns=24, rows=60):
    rng = np.random.default_rng(0)
    return problem(chain(rng, rows, columns, 0.8), rng.normal(size=rows))


@pytest.mark.parametrize("table", [correlated, nearly_orthogonal, with_levels, dependent, wide])
@pytest.mark.parametrize("kept", [(), (6, 2)])
@pytest.mark.parametrize("noise", [0.0, 1.0, 10.0])
def test_equals_brute_force_ties_included(table, kept, noise):
    for seed in range(4):
        data = draw(table, seed, noise)
        found = search(*data, kept=kept, nodes=PLENTY)
        assert [len(subset.blocks) for subset in found] == list(range(len(kept), 10))
        for subset in found:
            blocks, rss = brute_force(*data, len(subset.blocks), kept)
            assert subset == (blocks, pytest.approx(rss, abs=1e-11), True)


@pytest.mark.parametrize("table", [spectrum, near_twins, durations, powers])
@pytest.mark.parametrize("seed", range(6))
def test_near_dependence_gives_no_wrong_answer(table, seed):
    data = draw(table, seed)
    for size, subset in enumerate(search(*data, nodes=PLENTY)):
        least = pytest.approx(brute_force(*data, size)[1], abs=1e-7)
        assert subset.proven
        assert subset.rss == least
        assert fit(*data, subset.blocks)[0] == least


@pytest.mark.parametrize("max_size", range(6))
def test_max_size_cuts_the_list(max_size):
    data = draw(with_levels, 0)
    full = [subset.blocks for subset in search(*data, kept=[3], nodes=PLENTY)]
    short = search(*data, kept=[3], max_size=max_size, nodes=PLENTY)
    assert [subset.blocks for subset in short] == full[:max_size]


@pytest.mark.parametrize(("count", "useful"), [(300, 10), (126, 0)])
def test_small_max_size_is_cheap(count, useful):
    rng = np.random.default_rng(0)
    columns = chain(rng, 2400, count, 0.1)
    y = sum(columns[:useful]) + 3 * rng.normal(size=2400)
    assert all(subset.proven for subset in search(*problem(columns, y), max_size=5, nodes=10**5))


def test_stops_before_the_rank_is_too_high():
    data = draw(wide, 1)
    ranks = [fit(*data, subset.blocks)[1] for subset in search(*data, nodes=PLENTY)]
    assert len(search(*data, max_rank=5, nodes=PLENTY)) == ranks.index(6)
    assert search(*data, kept=[0, 1], max_rank=1, nodes=PLENTY) == []


def test_nothing_to_choose():
    terms, target, blocks = draw(correlated, 0)
    assert search(terms[:, :0], target, [], nodes=1) == [((), pytest.approx(1), True)]
    (only,) = search(terms, target, blocks, kept=range(9), nodes=1)
    assert only.blocks == tuple(range(9))
    assert only.proven


def test_a_perfect_fit_does_not_enumerate_its_ties():
    columns = chain(np.random.default_rng(0), 100, 50, 0.5)
    found = search(*problem(columns, columns[20] - columns[41]), nodes=10**5)
    assert all(subset.proven for subset in found)
    assert found[5].blocks == (0, 1, 2, 20, 41)


@pytest.mark.parametrize("nodes", [1, 30, 300])
def test_a_spent_budget_claims_only_what_is_true(nodes):
    data = hard()
    found = search(*data, nodes=nodes)
    assert found == search(*data, nodes=nodes)
    assert found[1].proven
    assert not all(subset.proven for subset in found)
    for subset, exact in zip(found, search(*data, nodes=PLENTY), strict=True):
        assert subset.rss == pytest.approx(fit(*data, subset.blocks)[0])
        assert subset.blocks == exact.blocks or not subset.proven


def test_never_worse_than_a_start():
    data = hard()
    exact = search(*data, kept=[5], nodes=PLENTY)[9]
    found = search(*data, kept=[5], nodes=1, starts=[exact.blocks[::-1]])[9]
    assert found.blocks == exact.blocks


def test_a_quick_search_leaves_its_starts_unread():
    starts = iter([[0, 1]])
    search(*draw(correlated, 0), nodes=PLENTY, starts=starts)
    assert next(starts) == [0, 1]


def test_sizes_beyond_the_stack_are_unproven(monkeypatch):
    monkeypatch.setattr(subsets, "STACK_BYTES", 0)
    found = search(*draw(correlated, 0), nodes=PLENTY)
    assert [size for size, subset in enumerate(found) if subset.proven] == [0, 1, 2, 9]


def test_progress_is_logged_and_changes_nothing(monkeypatch, caplog):
    expected = search(*hard(), nodes=PLENTY)
    monkeypatch.setattr(subsets, "NODES_PER_REPORT", 100)
    with caplog.at_level(logging.INFO, logger=subsets.__name__):
        assert search(*hard(), nodes=PLENTY) == expected
    assert "nodes" in caplog.text


def test_the_kernel_compiles_where_no_cache_can_be_written(tmp_path):
    """A file stands where each of numba's folders would go, which stops even the root user."""
    package = Path(earnkeep.__file__).parent
    shutil.copytree(package, tmp_path / "earnkeep", ignore=shutil.ignore_patterns("__pycache__"))
    (blocked := tmp_path / "earnkeep/linear/branch_and_bound/__pycache__").touch()
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    code = (
        "import numpy as np; from earnkeep.linear.branch_and_bound import project_out;"
        "print(project_out(np.eye(3), 2, np.empty(3)), project_out.stats.cache_path)"
    )
    environment = os.environ | folders | {"PYTHONPATH": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.split() == ["2", "None"]
