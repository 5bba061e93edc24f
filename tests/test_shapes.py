"""The rule `screened` on synthetic tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from answers import verdicts_of
from sklearn.linear_model import Ridge as ReferenceRidge

from benchmarks import calibration
from earnkeep import Regressor, analyze
from earnkeep.config import Decision
from earnkeep.selection.decide import decide
from earnkeep.selection.screened.growth import Growth

QUICK = {"resamples": {"count": 2}, "cross_validation": {"repeats": 1}}


def table(effect, rows=1000, junk=5, seed=0, **columns):
    """y = 2x + effect + unit noise, where `effect` and each column are functions."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, junk))).add_prefix("junk")
    frame = frame.assign(
        x=random.normal(size=rows), **{n: f(random, rows) for n, f in columns.items()}
    )
    return frame.assign(y=2 * frame["x"] + effect(frame) + random.normal(size=rows))


def uniform(low, high):
    return lambda random, rows: random.uniform(low, high, rows).round(2)


def normal(random, rows):
    return random.normal(size=rows)


def fitted(frame, **settings):
    return Regressor(**settings).fit(frame.drop(columns="y"), frame["y"])


def shapes(model):
    return {effect.name: effect.shape for effect in model.effects}


def u_shape(**options):
    return table(lambda t: 0.08 * (t["heat"] - 20) ** 2, heat=uniform(5, 35), **options)


def test_a_curve_follows_the_truth_and_a_line_stays_a_line():
    model = fitted(u_shape()).model_
    assert shapes(model) == {"heat": "curve", "x": "line"}
    heat = np.linspace(5.5, 34.5, 30)
    predicted = model.predict(pd.DataFrame({"heat": heat, "x": 0.0}))["prediction"]
    assert predicted.to_numpy() == pytest.approx(0.08 * (heat - 20) ** 2, abs=0.45)


def test_without_shapes_the_lines_are_straight_and_a_curve_is_a_verdict_and_advice():
    found = analyze(u_shape(), "y", shapes=[], **QUICK)
    assert set(shapes(found.model).values()) == {"line"}
    assert found.verdicts.set_index("column").at["heat", "verdict"] == "curved"
    (advice,) = found.advice.itertuples()
    curved, straight = (
        analysis.decision("main").facts["cross_validation"]["r2"]
        for analysis in (analyze(u_shape(), "y", **QUICK), found)
    )
    assert (advice.finding, advice.gain) == ("shapes", pytest.approx(curved - straight))


def test_an_offer_that_is_of_use_only_as_a_curve_pays():
    offers = analyze(u_shape(), "y", offers={"weather": ["heat"]}, rows=[300], repeats=2).offers
    assert offers["pays"].tolist() == [True]
    assert offers["gain"][0] == pytest.approx(28.8 / 33.8, abs=0.08)


def test_columns_that_are_useless_alone_are_kept_as_a_pair():
    frame = table(lambda t: 3 * t["a"] * t["b"], junk=30, a=normal, b=normal)
    found = verdicts_of(frame, **QUICK)
    assert set(found.index[found["verdict"] == "keep"]) == {"a", "b", "x"}
    assert found.loc[["a", "b"], "pairs_with"].tolist() == ["b", "a"]
    assert found.at["a", "gain"] == pytest.approx(9 / 14, abs=0.07)


def test_a_slope_may_differ_by_level():
    slopes = {"flat": 0.02, "house": 0.1, "villa": 0.2}
    frame = table(
        lambda t: t["kind"].map(slopes) * t["area"],
        area=uniform(30, 200),
        kind=lambda random, rows: random.choice([*slopes], rows),
    )
    new = pd.DataFrame({"kind": [*slopes] * 2, "area": np.repeat([50, 150], 3), "x": 0})
    low, high = fitted(frame).predict(new).reshape(2, 3)
    assert (high - low) / 100 == pytest.approx([*slopes.values()], abs=0.005)


def test_codes_become_shrunken_levels_however_many():
    effects = np.random.default_rng(1).normal(0, 2, 400)
    frame = table(
        lambda t: effects[t["occ"] // 10],
        rows=4800,
        occ=lambda random, rows: 10 * random.integers(400, size=rows) + 5,
    )
    model = fitted(frame).model_
    assert shapes(model) == {"x": "line", "occ (code)": "levels"}
    priced = model.predict(pd.DataFrame({"occ": [*(10 * np.arange(400) + 5), 7], "x": 0}))
    assert np.std(priced["prediction"][:400] - effects) < 0.35
    assert priced["prediction"][400] == pytest.approx(effects.mean(), abs=0.2)
    assert priced["caution"][400] == "occ has an unseen level"


@pytest.mark.parametrize("levels", [12, 90])
def test_the_fit_is_ridge_with_the_penalties_that_it_reports(levels):
    """Many levels are counted and few are expanded, with the same result."""
    effects = np.random.default_rng(1).normal(size=levels)
    frame = table(
        lambda t: effects[t["town"].str[1:].astype(int)],
        town=lambda random, rows: np.char.add("t", random.integers(levels, size=rows).astype(str)),
    )
    signal = 2 * frame["x"] + effects[frame["town"].str[1:].astype(int)]
    frame["y"] = signal + np.random.default_rng(2).choice([-1, 1], 1000)  # so that none is clipped
    case = analyze(frame, "y", split={"test": 0, "independent": True}, shapes=[])
    choice = decide(case.training, Decision(), case.settings)
    penalty = {f.columns[0]: choice.fit.spread.penalty(v) for f, v in choice.fit.variances.items()}
    x = (frame[["x"]] - frame["x"].mean()) / frame["x"].std(ddof=0) / np.sqrt(penalty["x"])
    X = x.join(pd.get_dummies(frame["town"]) / np.sqrt(penalty["town"]))
    expected = ReferenceRidge(alpha=1).fit(X, frame["y"]).predict(X)
    assert choice.predict(case.training) == pytest.approx(expected, abs=0.003)
    # Marginal likelihood puts the penalty near the errors' variance over the levels'.
    assert penalty["town"] == pytest.approx(1 / effects.var(), rel=0.3)


def test_leverage_gives_the_error_of_a_row_that_is_left_out():
    case = analyze(u_shape(rows=200), "y", split={"test": 0})
    fit = decide(case.training, Decision(), case.settings).fit
    X = np.vstack([np.ones(200), *map(fit.terms.of, fit.expanded)]).T
    penalties = np.diag(fit.penalties)
    refitted = X[0] @ np.linalg.solve(X[1:].T @ X[1:] + penalties, X[1:].T @ fit.aim[1:])
    assert fit.held_out(Growth(fit, []).leverage)[0] == pytest.approx(refitted, abs=1e-3)


def test_a_date_gives_its_trend_weekday_season_and_hour():
    def effect(t):
        when = t["when"].dt
        season, hour = (np.sin(2 * np.pi * p) for p in (when.day_of_year / 365, when.hour / 24))
        return (
            (t["when"] - t["when"].min()).dt.days / 200
            + 3 * (when.day_of_week == 6)
            + 2 * season
            + 2 * hour
        )

    def when(random, rows):
        return pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(26_000, size=rows), "h")

    found = shapes(fitted(table(effect, rows=2000, when=when)).model_)
    assert set(found) == {"x", "when", "when (weekday)", "when (season)", "when (hour)"}


@pytest.mark.parametrize("seed", range(6))
def test_a_trend_in_time_goes_on(seed):
    frame = table(lambda t: t["day"] / 10, 800, 0, seed, day=lambda _, rows: np.arange(rows))
    found = analyze(frame, "y", split={"order": "day"}, **QUICK)
    assert found.model.predict(pd.DataFrame({"day": [5000], "x": 0}))["prediction"][
        0
    ] == pytest.approx(500, rel=0.02)
    assert "possible_leak" not in set(found.verdicts["flags"])


def test_a_trend_that_holds_is_no_drift():
    frame = table(lambda t: t.index / 50, when=lambda _, rows: pd.date_range("2020", periods=rows))
    assert analyze(frame, "y", **QUICK).advice.empty


@pytest.mark.parametrize("early_noise", [0, 4])
@pytest.mark.parametrize(("wave", "findings"), [(2, ["drift"]), (0, [])])
def test_a_wave_that_cannot_be_foreseen_is_drift_even_if_the_latest_rows_are_calm(
    early_noise, wave, findings
):
    frame = table(
        lambda t: wave * np.sin(t.index / 100) + early_noise * t.pop("unseen") * (t.index < 1400),
        rows=2000,
        when=lambda _, rows: pd.date_range("2020", periods=rows),
        unseen=normal,
    )
    assert list(analyze(frame, "y", **QUICK).advice["finding"]) == findings


def test_a_trend_goes_on_in_a_pair_too():
    frame = table(
        lambda t: (t["shop"] == "p") * t["day"] / 50,
        day=lambda _, rows: np.arange(rows),
        shop=lambda random, rows: random.choice([*"pq"], rows),
    )
    new = pd.DataFrame({"day": 2000, "shop": [*"pq"], "x": 0})
    assert fitted(frame).predict(new) == pytest.approx([40, 0], abs=1.5)


def test_columns_that_are_kept_as_a_pair_leave_the_shortlist_together():
    found = analyze(
        table(lambda t: 12 * t["x"] + t["a"] * t["b"], a=normal, b=normal), "y", **QUICK
    )
    assert len(found.kept) == 3
    assert found.shortlist["r2"][0] == pytest.approx(196 / 198, abs=0.003)
    assert found.shortlist["shortlisted"].tolist() == [True, False, False]


def test_the_scale_is_chosen_when_every_column_is_in_keep():
    frame = table(lambda t: 20 + 10 * t["a"], a=lambda random, rows: random.lognormal(size=rows))
    assert fitted(frame, shapes=[], keep=["a", "x"]).model_.link.name == "identity"


def test_a_kept_level_is_not_shrunk_in_a_tall_table():
    frame = table(lambda t: 0.03 * (t["arm"] == "b"), 4000, arm=lambda r, n: r.choice([*"ab"], n))
    expected = np.linalg.lstsq(np.c_[np.ones(4000), frame["x"], frame["arm"] == "b"], frame["y"])[
        0
    ][2]
    model = fitted(frame, keep=["arm"], study_rows=1000)
    assert np.diff(model.predict(pd.DataFrame({"arm": [*"ab"], "x": 0}))) == pytest.approx(
        expected, abs=0.003
    )


def test_an_offer_gets_only_the_shapes_that_main_may_have():
    settings = {"offers": {"weather": ["heat"]}, "decisions": {"main": {"shapes": []}}}
    assert analyze(u_shape(), "y", rows=[300], repeats=2, **settings).offers["gain"][0] < 0.02


def test_any_other_effect_stays_sane_beyond_its_range():
    frame = u_shape()
    far = fitted(frame).model_.predict(pd.DataFrame({"heat": [20, 1e6], "x": [1e6, 0]}))
    assert far["prediction"].between(frame["y"].min(), frame["y"].max()).all()
    assert far["caution"].str.contains("far outside").all()


def test_effects_that_multiply_get_a_log_scale_and_predictions_of_the_mean():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(6000, 3)), columns=[*"abc"])
    mean = np.exp(1 + 0.6 * X["a"] + 0.5 * X["b"] + 0.4 * X["c"])
    y = mean * random.lognormal(-0.18, 0.6, 6000)
    chosen = Regressor().fit(X, y)
    assert chosen.model_.link.name == "log"
    assert np.median(chosen.predict(X) / mean) == pytest.approx(1, abs=0.03)
    median = Regressor(transform="log").fit(X, y).predict(X)
    assert np.median(median / mean) == pytest.approx(np.exp(-0.18), abs=0.03)
    as_it_is = Regressor(transform="none", shapes=[]).fit(X, y).model_
    assert as_it_is.link.name == "identity"
    assert as_it_is.predict(X)[["prediction", "low"]].min(axis=None) == 0


def test_a_gain_is_in_the_units_of_the_score_whatever_the_scale():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(-1, 1, (4000, 2)), columns=[*"ab"])
    frame["y"] = np.exp(1.5 * frame["a"] + 0.7 * frame["b"] + 0.1 * random.normal(size=4000))
    both, without = (analyze(frame, "y", drop=drop, **QUICK) for drop in ([], ["b"]))
    assert both.model.link.name == "log"
    cost = np.subtract(
        *(a.decision("main").facts["cross_validation"]["r2"] for a in (both, without))
    )
    assert both.verdicts.set_index("column").at["b", "gain"] == pytest.approx(cost, abs=0.01)
    assert both.shortlist["cost"][0] == pytest.approx(cost, abs=0.01)


def test_what_is_significant_but_not_worth_having_is_left_out():
    frame = table(lambda t: 8 * t["x"] + 0.2 * t["slight"], rows=4000, slight=normal)
    assert fitted(frame).columns_ == ["x"]
    assert "slight" in fitted(frame, min_gain=0).columns_


def test_of_a_date_and_its_rounded_number_only_the_date_is_kept():
    def when(random, rows):
        return pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(400, size=rows), "D")

    frame = table(
        lambda t: t["when"].dt.day_of_year / 30 + 3 * (t["when"].dt.day_of_week > 4), when=when
    )
    frame["n"] = (2020 + (frame["when"] - frame["when"].min()).dt.days / 365.25).round(2)
    found = verdicts_of(frame, **QUICK)
    assert found.loc[["when", "n"], "verdict"].tolist() == ["keep", "twin"]


def test_a_tall_table_is_searched_on_a_sample_and_fitted_on_every_row():
    frame = table(
        lambda t: 1.0 * (t["kind"] == "b"), 30_000, kind=lambda r, n: r.choice([*"abc"], n)
    )
    X = np.column_stack([np.ones(30_000), frame["x"], frame["kind"] == "b", frame["kind"] == "c"])
    expected = X @ np.linalg.lstsq(X, frame["y"])[0]
    inside = frame["x"].abs() < 3
    found = fitted(frame, study_rows=3000).predict(frame[inside])
    assert found == pytest.approx(expected[inside], abs=0.01)


def test_neither_units_nor_the_order_of_columns_matter():
    frame = table(lambda t: np.abs(t["a"]) * 3 + t["a"] * t["b"], a=normal, b=normal)
    moved = frame[frame.columns[::-1]].assign(a=frame["a"] * 1e-8, b=frame["b"] + 1.7e9)
    assert fitted(moved).predict(moved) == pytest.approx(fitted(frame).predict(frame), abs=1e-4)


def test_weights_matter_but_their_unit_does_not():
    frame = table(lambda t: 3 * t["a"] * (t.index % 2), a=normal)
    X, weights = frame.drop(columns="y"), np.where(frame.index % 2, 9.0, 1.0)
    first, second = (Regressor().fit(X, frame["y"], weights * unit) for unit in (1, 1e6))
    assert first.predict(X) == pytest.approx(second.predict(X))
    low, high = first.predict(pd.DataFrame({"a": [0, 1], "x": 0}))
    assert high - low == pytest.approx(2.7, abs=0.15)


@pytest.mark.parametrize("null", calibration.NULLS)
def test_an_unrelated_target_rarely_gets_a_column(null):
    assert calibration.share_keeping_anything(null, runs=20) <= 0.2


def test_straight_lines_rarely_get_a_shape_and_their_ranges_hold():
    found = calibration.planted(0, runs=25)
    assert found.with_a_shape <= 0.2
    assert found.found > 0.8
    assert 0.87 < found.coverage < 0.93
