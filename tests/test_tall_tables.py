"""A tall table is worked on in blocks, and gives what the whole of it would."""

import shutil
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from runs import Folder, differing
from sklearn.linear_model import LinearRegression

from earnkeep import analyze, scratch
from earnkeep.catalogue import Shard
from earnkeep.data.resample import Structure
from earnkeep.data.sample import Sample
from earnkeep.model.saved import from_json
from earnkeep.selection import factors
from earnkeep.selection.prepared import Prepared

ROWS = 90_000  # more training rows than one block of any kind holds
FEW_NOISE = {"noise": {"columns": 4, "counts": [4]}}


def sales(rows=ROWS, seed=0):
    """Sorted by a column, so that no block of rows is like another."""
    random = np.random.default_rng(seed)
    X, shop = random.normal(size=(3, rows)), random.zipf(1.3, rows) % 300
    table = pd.DataFrame({"price": np.sort(X[0]), "size": X[1], "junk": X[2]})
    table["clock"] = 1.7e9 + random.integers(100, size=rows)
    table["clock_twice"] = 2 * table["clock"]
    table["shop"] = np.char.add("near ", shop.astype(str))
    table["late"] = np.where(np.arange(rows) > 0.9 * rows, "new", "old")
    table["w"] = random.lognormal(0, 0.5, rows) * (1 + 3 * (table["price"] > 1))
    signal = table["price"] + X[1] / 2 + random.normal(size=300)[shop] / 2
    table["size"] = table["size"].mask((random.random(rows) < 0.2) & (table["price"] > 0))
    return table.assign(y=signal + random.normal(size=rows))


@pytest.mark.parametrize("weight", [None, "w"])
def test_stacked_factors_are_the_factor_of_the_rows(weight):
    table = sales()
    found = analyze(pd.concat([table, table[::20]]), "y", weight=weight, max_levels=20, **FEW_NOISE)
    training, plain, noisy = found.training, found.factors(False), found.factors(True)
    assert len(training.distinct()) < len(training)
    for rows, own in (
        (training.distinct(), plain.of_set("distinct")),
        (training.fit_rows(), plain.of_set("fit")),
        (found.with_noise.fit_rows(), noisy.of_set("fit")),
    ):
        assert len(own.blocks) > 1
        prepared = Prepared.of(rows, found.settings, own)
        ours, X, y = prepared.design.problem, prepared.design.X[:], prepared.sample.y
        whole = np.cov(np.column_stack([X, y]).T, aweights=prepared.sample.weights, ddof=0)
        root = np.column_stack([ours.terms * ours.lengths, ours.target * ours.target_length])
        np.testing.assert_allclose(root.T @ root / len(rows), whole, atol=1e-10)
        means = np.average(X, axis=0, weights=prepared.sample.weights)
        np.testing.assert_allclose(ours.means, means, atol=1e-10)
        assert np.linalg.matrix_rank(ours.terms, 1e-9) == np.linalg.matrix_rank(X - means, 1e-6)


def test_the_studies_are_the_same_with_and_without_factors(monkeypatch):
    def tables():
        settings = {"rows": "all", "selectors": ["kbest", "forward", "rfe"], "max_levels": 20}
        found = analyze(sales(), "y", drop=["clock_twice"], **settings, **FEW_NOISE)
        studies = ("k_curve", "noise_cost", "leak", "scores")
        ridge = from_json(found.baselines.ridge).predict(found.test)[["prediction"]]
        return [found.study(name).tables[name] for name in studies] + [ridge]

    stacked = tables()
    monkeypatch.setattr(factors, "BLOCK_ROWS", ROWS)
    for ours, plain in zip(stacked, tables(), strict=True):
        pd.testing.assert_frame_equal(ours, plain, rtol=1e-7, atol=1e-10)


@pytest.mark.parametrize("period", range(2, 9))
def test_a_column_with_a_period_has_its_own_scale_and_range(period):
    table = sales()[["junk", "y"]].assign(time=np.arange(ROWS))
    table["load"] = table["junk"].abs() + 100 * (table["time"] % period == 1)
    found = analyze(table, "y", split={"order": "time"}, columns=["load"])
    prepared = Prepared.of(found.training, found.settings, found.factors(False).of_set("distinct"))
    (term,), load = prepared.preparation.terms, found.frame["load"]
    assert (term.centre, term.scale) == pytest.approx((load.mean(), load.std(ddof=0)), rel=1e-12)
    assert (term.low, term.high) == pytest.approx(load.quantile([0.001, 0.999]), abs=0.3)


def test_twins_that_differ_in_a_few_rows_have_the_condition_of_all_rows():
    table = sales()[["junk", "y"]].assign(net=lambda t: t["junk"] + 5 * (t.index % 11_000 == 7))
    found = analyze(table, "y", twins={"both": ["junk", "net"]}, study_rows=100)
    X = sm.add_constant(table.loc[found.training.fit_rows().positions, ["junk", "net"]])
    (condition,) = found.study("twins").tables["twins"]["condition_raw"]
    assert condition == pytest.approx(np.linalg.cond(X))


def test_the_sample_has_rows_of_every_group_however_large():
    random = np.random.default_rng(0)
    site, (a, b, noise) = random.integers(10, size=30_000), random.normal(size=(3, 30_000))
    table = pd.DataFrame({"site": site, "a": a, "b": b * (site % 2)})
    table["y"] = table["a"] + table["b"] + noise
    found = analyze(table, "y", split={"by": "site"}, study_rows=2000)
    assert found.verdicts["verdict"][found.verdicts["column"] != "site"].tolist() == ["keep"] * 2


@pytest.mark.parametrize("by", [None, "store"])
def test_groups_with_no_effect_score_alike_whether_new_or_known(by):
    random = np.random.default_rng(0)
    store, x = np.arange(18_000) // 150, random.normal(size=18_000)
    table = pd.DataFrame({"store": store, "size": random.normal(size=120)[store], "x": x})
    table = table.assign(y=x > 2 + random.logistic(size=len(x))).sort_values("y", kind="stable")
    found = analyze(table, "y", nominal="store", split={"by": by}, study_rows=4000)
    facts = found.decision("main").facts
    own = facts["cross_validation"]["score"]
    assert facts["other_groups"]["score"] == pytest.approx(own, abs=0.01)
    assert own > 0.1


def test_the_fit_of_every_column_to_a_rare_outcome_is_that_of_statsmodels():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(8000, 40))).add_prefix("x")
    X, y = sm.add_constant(table), 1.0 * (random.random(8000) < 0.01)
    found = analyze(table.assign(y=y), "y", study_rows=2000)
    fitted = sm.GLM(y[rows := found.frame.index], X.loc[rows], sm.families.Binomial()).fit()
    ours = from_json(found.baselines.models["all_columns"]).predict(table)["prediction"]
    np.testing.assert_allclose(ours, fitted.predict(X), rtol=1e-5)


def test_the_jobs_share_out_every_block_once():
    blocks = [slice(at, at + 1) for at in range(7)]
    for count in (1, 2, 7, 9):
        shares = (Shard(number, count).share_of(blocks) for number in range(1, count + 1))
        assert [block for share in shares for block in share] == blocks


def test_a_pass_that_is_cut_into_jobs_gives_the_same_bytes(tmp_path):
    table = sales().drop(columns=["shop", "clock", "clock_twice"]).round(4)
    folder, leak = Folder.new(tmp_path, table), {"k": 3}
    dataset = {"target": "y", "offers": {}, "decisions": {}, "examples": []}
    folder.configure(lambda config: config["datasets"]["homes"].update(dataset, rows=[100, "all"]))
    folder.configure(lambda config: config.update(leak=leak))
    targets = "only_k_curve", "only_scores", "-j2"
    folder.run(*targets)
    whole = folder.products()
    folder.configure(lambda config: config.update(megabytes_per_job=2))
    planned = folder.planned(*targets)
    assert {"factors_1", "factors_2", "noise_factors_1", "noise_factors_2"} < planned.keys()
    assert "table" not in planned
    assert "sweep_part" not in planned
    folder.run(*targets)
    assert all("/work/factors/" in name for name in differing(whole, folder.products()))
    # Another rule now overwrites the same part, and no record of Snakemake's shows it.
    folder.configure(lambda config: config.update(megabytes_per_job=1000, leak={"k": 2}))
    folder.run(*targets)
    shutil.rmtree(tmp_path / ".snakemake")
    folder.configure(lambda config: config.update(megabytes_per_job=2, leak=leak))
    assert "sweep_all" in folder.planned(*targets)


def test_the_fit_to_all_rows_is_least_squares_with_two_sets_of_counted_levels():
    random = np.random.default_rng(0)
    first = np.sort(random.integers(60, size=ROWS))
    second, x = (first + random.integers(25, size=ROWS)) % 50, random.normal(size=ROWS)
    y = x + random.normal(size=60)[first] + random.normal(size=50)[second]
    table = pd.DataFrame({"first": first, "second": second, "x": x})
    table["y"] = y + random.uniform(-1, 1, ROWS)
    found = analyze(table, "y", nominal=["first", "second"], shapes=[], study_rows=3000)
    X = pd.get_dummies(table.drop(columns="y"), columns=["first", "second"], dtype=float)
    rows = found.frame.index
    expected = LinearRegression().fit(X.loc[rows], table["y"][rows]).predict(X)
    # The sample alone would miss by 0.1.
    assert np.std(found.model.predict(table)["prediction"] - expected) < 0.004


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("family", ["normal", "binary", "count"])
def test_the_fit_to_all_rows_does_not_depend_on_their_blocks(monkeypatch, family, weight):
    random = np.random.default_rng(0)
    x, shop = random.normal(size=ROWS), random.integers(200, size=ROWS)
    mean = np.exp(0.6 * x + random.normal(0, 0.5, 200)[shop] - 2)
    y = {
        "normal": np.log(mean) + random.standard_t(3, ROWS),
        "binary": random.random(ROWS) < mean / (1 + mean),
        "count": random.poisson(mean * random.gamma(0.5, 2, ROWS)),
    }[family]
    table = pd.DataFrame({"x": x, "shop": shop, "w": random.choice([1, 200], ROWS), "y": y})
    table = table.astype(float).sort_values([weight or "y"])

    def predictions():
        settings = {"family": family, "weight": weight, "nominal": "shop", "shapes": []}
        return analyze(table, "y", study_rows=5000, **settings).model.predict(table[::50])

    in_blocks = predictions()
    monkeypatch.setattr(Sample, "slices", lambda *_: [slice(None)])
    pd.testing.assert_frame_equal(in_blocks, predictions(), rtol=1e-7)


@pytest.mark.parametrize("family", ["binary", "count"])
def test_iterated_fits_to_all_rows_are_those_of_statsmodels(family):
    random = np.random.default_rng(0)
    table = pd.DataFrame(np.sort(random.normal(size=(ROWS, 1)), axis=0), columns=["a"])
    table["b"] = random.normal(size=ROWS)
    odds = np.exp(0.5 * table["a"] - 0.3 * table["b"] - 1)
    table["y"] = (
        random.poisson(odds) if family == "count" else random.random(ROWS) < odds / (1 + odds)
    )
    found = analyze(table.astype(float), "y", family=family, shapes=[], study_rows=3000)
    X, kind = sm.add_constant(table[["a", "b"]]), {"count": "Poisson", "binary": "Binomial"}[family]
    rows = found.frame.index
    expected = sm.GLM(found.frame["y"], X.loc[rows], getattr(sm.families, kind)()).fit().predict(X)
    every = from_json(found.baselines.models["all_columns"])
    np.testing.assert_allclose(every.predict(table)["prediction"], expected, rtol=5e-5)
    assert np.median(abs(found.model.predict(table)["prediction"] / expected - 1)) < 0.001


@pytest.mark.parametrize("family", ["binary", "count"])
def test_the_baselines_settle_where_rare_levels_have_strong_effects(family):
    random = np.random.default_rng(0)
    kind = random.zipf(1.5, 30_000) % 60
    odds = np.exp(1.5 * random.normal(size=60)[kind] - 2)
    y = random.poisson(odds) if family == "count" else random.random(len(kind)) < odds / (1 + odds)
    table = pd.DataFrame({"kind": kind, "y": y}).astype(float)
    found = analyze(table, "y", family=family, nominal="kind", study_rows=1000)
    means = found.frame.groupby("kind")["y"].mean()
    for name in ("ridge", "all_columns"):
        model = from_json(found.baselines.models[name])
        predicted = model.predict(means.reset_index())["prediction"]
        np.testing.assert_allclose(predicted, means, rtol=0.03, atol=0.01)


def test_on_few_rows_ridge_keeps_its_penalty_beside_levels_that_separate():
    random = np.random.default_rng(0)
    shop, x = random.integers(70, size=900), random.normal(size=900)
    y = x + random.normal(size=70)[shop] + random.normal(size=900) > 1.2
    table = pd.DataFrame({"shop": shop, "x": x, "y": y}).astype(float)
    # With twice the steps the penalty all but vanishes, and the score halves.
    assert analyze(table, "y", nominal="shop").baselines.facts["ridge"]["score"] > 0.17


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_table_on_disk_is_the_same_and_takes_far_less_memory(tmp_path, monkeypatch, suffix):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40_000, 60))).add_prefix("x")
    table = table.round(3).assign(town=["Ash", None, "Elm", "Yew"] * 10_000).astype({"x1": "f4"})
    table.loc[::9, "x0"] = np.nan
    getattr(table, f"to_{suffix}")(path := tmp_path / f"t.{suffix}", index=False)
    held = analyze(path, "x0").training
    monkeypatch.setattr(scratch, "HELD_BYTES", 0)
    tracemalloc.start()
    mapped = analyze(path, "x0").training
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert size < 8 * table.size / 5
    assert mapped.schema == held.schema
    names = [column.name for column in held.columns]
    np.testing.assert_array_equal(mapped.values(names), held.values(names))


@pytest.mark.parametrize("seed", range(20))
def test_a_draw_is_the_start_of_the_order_in_which_rows_are_held_out(seed):
    random = np.random.default_rng(seed)
    groups = random.integers(90, size=400) * 3 if seed % 2 else None
    structure = Structure(400, groups, strata=random.random(400) < 0.2 if seed % 3 else None)
    rest, held = structure.hold_out(0.3, seed)
    count = int(random.integers(1, 400))
    assert structure.draw(count, seed).tolist() == [*held, *rest][:count]


@pytest.mark.parametrize(("copies", "kind"), [(1, "identifier"), (3, "nominal")])
def test_a_sample_of_a_long_column_tells_names_from_levels(copies, kind):
    names = np.char.add("no. ", (np.random.default_rng(0).permutation(ROWS) // copies).astype(str))
    table = sales()[["price", "y"]].assign(name=names)
    assert analyze(table, "y").schema.columns[-1].kind == kind
