"""What `main` makes of synthetic rows that mislead, and of yes/no and count targets."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn import metrics

from earnkeep import Regressor, analyze

QUICK = {"resamples": {"count": 2}, "cross_validation": {"repeats": 1}}


def plain(rows, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    return random, pd.DataFrame({"x": x, "y": 2 * x + random.normal(size=rows)})


def test_copies_of_pure_noise_keep_nothing():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 31))).add_prefix("c")
    found = analyze(pd.concat([noise] * 5, ignore_index=True), "c0", **QUICK)
    assert found.kept == []
    assert found.score["r2"] <= 0


@pytest.mark.parametrize("settings", [{}, {"split": {"by": "store"}}])
def test_known_groups_and_new_ones_are_scored_apart(settings):
    (random, table), store = plain(1000), np.repeat(np.arange(40), 25)
    table = table.assign(
        store=[f"S{s:02}" for s in store], y=table["y"] + random.normal(0, 3, 40)[store]
    )
    table = table.join(pd.DataFrame(random.normal(size=(40, 20))[store]).add_prefix("junk"))
    found = analyze(table, "y", **settings, **QUICK)
    facts = found.decision("main").facts
    assert sum(name.startswith("junk") for name in found.kept) <= 1
    if settings:
        assert facts["other_groups"]["groups"] == "known"
        assert found.kept == ["x"]
    else:
        assert facts["other_groups"]["groups"] == "new"
        assert facts["other_groups"]["r2"] < 0.45 < 0.85 < found.score["r2"]


def test_a_real_effect_between_groups_is_kept():
    (random, table), store = plain(1000), np.repeat(np.arange(50), 20)
    traits = pd.DataFrame(random.normal(size=(50, 5))[store]).add_prefix("trait")
    table["y"] += traits["trait3"] + random.normal(0, 0.7, 50)[store]
    assert set(analyze(table.join(traits), "y", **QUICK).kept) == {"x", "trait3"}


def test_mistyped_cells_are_named_and_bend_nothing():
    random, table = plain(2000)
    table["area"] = random.lognormal(4.8, 0.4, 2000).round()
    table["y"] += 0.03 * table["area"]
    rows = analyze(table, "y").frame.index[:2].tolist()
    table.loc[rows, "area"] = [44_515, 2400]
    found = analyze(table, "y", **QUICK)
    assert [(w["column"], w["rows"]) for w in found.decision("main").facts["wild"]] == [
        ("area", rows)
    ]
    low, high = found.model.predict(pd.DataFrame({"area": [100, 200], "x": 0}))["prediction"]
    assert high - low == pytest.approx(3, abs=0.25)


def test_a_wild_target_decides_no_verdict_gain_or_leak():
    random, table = plain(400)
    table["shift"] = random.choice(["early", "late", "night"], 400)
    row = analyze(table, "y").frame.index[0]
    table.loc[row, ["shift", "y"]] = ["lat e", 1400]
    found = analyze(table, "y", **QUICK)
    verdicts, facts = found.verdicts.set_index("column"), found.decision("main").facts
    assert found.kept == ["x"]
    assert verdicts.at["x", "gain"] == pytest.approx(0.8, abs=0.06)
    assert verdicts.at["shift", "r2_alone"] < 0.05
    assert facts["wild"][0]["rows"] == [row]
    assert facts["cross_validation"]["without_wild"]["score"] > 0.7


@pytest.mark.parametrize("study_rows", [20_000, 1000])
def test_a_mistyped_year_does_not_lead_its_trend_astray(study_rows):
    random, table = plain(2000)
    table["year"] = random.integers(1990, 2020, 2000)
    table["y"] += 0.3 * table["year"]
    table.loc[analyze(table, "y").frame.index[0], "year"] = 20110
    found = analyze(table, "y", study_rows=study_rows, **QUICK)
    assert found.score["r2"] > 0.9
    assert [wild["column"] for wild in found.decision("main").facts["wild"]] == ["year"]


@pytest.mark.parametrize("rate", [0.008, 0.012, 0.05])
def test_rare_counts_are_not_taken_for_wild_values(rate):
    random, table = plain(15_000)
    claims = random.poisson(rate * np.exp(table["x"] - 0.5))
    model = Regressor(family="count").fit(table[["x"]], claims)
    assert model.columns_ == ["x"]
    assert model.predict(table).sum() == pytest.approx(claims.sum(), rel=0.03)


@pytest.mark.parametrize("slope", [1, 100])
def test_a_rare_level_keeps_its_large_effect(slope):
    table = plain(4000)[1].assign(kind=np.where(np.arange(4000) % 125, "plain", "vip"))
    table["y"] += slope * table["x"] + 50 * (table["kind"] == "vip")
    found = analyze(table, "y", **QUICK)
    usual, vip = found.model.predict(pd.DataFrame({"kind": ["plain", "vip"], "x": 0}))["prediction"]
    assert vip - usual == pytest.approx(50, abs=1)
    assert found.decision("main").facts["wild"] == []


def test_a_wild_test_row_is_scored_and_the_score_without_it_is_given():
    table = plain(1000)[1]
    row = analyze(table, "y").test.index[0]
    table.loc[row, "y"] = 500
    found = analyze(table, "y", **QUICK)
    priced = found.scored("main").test_predictions
    others = priced[priced["row"] != row]
    assert found.score["r2"] == pytest.approx(
        metrics.r2_score(priced["actual"], priced["prediction"])
    )
    expected = metrics.r2_score(others["actual"], others["prediction"])
    assert found.score["without_wild"] == {"rows": [row], "score": pytest.approx(expected)}


@pytest.mark.parametrize("seed", range(3))
def test_near_copies_with_gaps_do_no_worse_than_a_shorter_model(seed):
    random = np.random.default_rng(seed)
    life = random.normal(60, 8, (250, 1)) + 0.05 * random.normal(size=(250, 20)).cumsum(1).cumsum(1)
    life[:20, :19][random.random((20, 19)) < 0.6] = np.nan
    found = analyze(pd.DataFrame(life).add_prefix("year"), "year19", **QUICK)
    assert found.shortlist["cost"].min() > -0.1
    assert found.shortlist["r2"].iloc[-1] > 0.85


def test_a_decision_stops_where_its_own_folds_say_that_going_on_is_worse():
    """The effect turns round halfway, so the folds, which look backwards, get it wrong."""
    table = plain(600)[1].assign(t=np.arange(600))
    table["y"] *= np.where(table["t"] < 300, 2, -1)
    found = analyze(table, "y", split={"order": "t", "test": 0}, shapes=[], **QUICK)
    assert found.kept == []


def test_yes_no_scores_are_scikit_learns():
    random, table = plain(3000)
    table = table.assign(y=np.where(table["y"] > 2, "yes", "no"), w=random.lognormal(size=3000))
    found = analyze(table, "y", weight="w", **QUICK)
    priced = found.scored("main").test_predictions
    arguments, weights = (priced["actual"], priced["prediction"]), table["w"][priced["row"]]
    for ours, theirs in {
        "auc": metrics.roc_auc_score,
        "log_loss": metrics.log_loss,
        "brier": metrics.brier_score_loss,
        "deviance_explained": metrics.d2_log_loss_score,
        "r2": metrics.r2_score,
    }.items():
        assert found.score[ours] == pytest.approx(theirs(*arguments, sample_weight=weights))
    assert 0 < priced["low"].min() <= priced["high"].max() < 1


def test_a_column_that_separates_the_classes_has_finite_weights_and_is_a_leak():
    table = plain(400)[1]
    table = table.assign(closed=table["y"] > 1, y=table["y"] > 1)
    found = analyze(table, "y", **QUICK)
    assert np.abs(found.decision("main").weights["weight"]).max() < 30
    assert found.verdicts_study.facts["leaks"] == ["closed"]


def test_a_column_that_is_filled_only_after_the_outcome_is_a_leak():
    random, table = plain(1000)
    left = table["y"] > 2
    reason = np.where(left & (random.random(1000) < 0.6), "moved", None)
    found = analyze(table.assign(y=left, reason=reason), "y", **QUICK)
    assert found.verdicts_study.facts["leaks"] == ["reason"]


def test_the_target_cut_into_bands_is_a_leak():
    table = plain(1000)[1]
    table["band"] = np.where(table["y"] < -2, "low", "not low")
    table["far"] = np.where(table["x"] > 0, "up", "down")
    assert analyze(table, "y", **QUICK).verdicts_study.facts["leaks"] == ["band"]


@pytest.mark.parametrize("exposure", [None, "years"])
@pytest.mark.parametrize("study_rows", [20_000, 1000])
def test_overdispersed_counts_are_predicted_to_their_total(exposure, study_rows):
    random, table = plain(5000)
    table["years"] = random.uniform(0.2, 2, 5000)
    table["y"] = random.poisson(
        table["years"] * np.exp(table["x"] / 2) * random.gamma(0.2, 9, 5000)
    )
    found = analyze(table, "y", family="count", exposure=exposure, study_rows=study_rows, **QUICK)
    predicted = found.model.predict(found.frame)["prediction"]
    assert predicted.sum() == pytest.approx(found.frame["y"].sum(), rel=0.002)


@pytest.mark.parametrize(("years", "is_wild"), [(1, True), (400, False)])
def test_a_count_is_wild_only_if_its_exposure_does_not_explain_it(years, is_wild):
    random, table = plain(500)
    table["years"] = random.uniform(0.2, 2, 500)
    table["y"] = random.poisson(table["years"] * np.exp(table["x"] / 2))
    table.loc[7, ["x", "years", "y"]] = [0, years, 400]
    found = analyze(table, "y", exposure="years", split={"test": 0}, **QUICK)
    wild = [each["rows"] for each in found.decision("main").facts["wild"]]
    assert wild == [[7]] * is_wild
    usual = found.model.predict(pd.DataFrame({"x": [0], "years": [1]}))["prediction"]
    assert usual.item() == pytest.approx(1, rel=0.1)


def test_a_rare_segment_of_large_counts_is_predicted_to_its_own_total():
    random, table = plain(10_000)
    table["fleet"] = random.random(10_000) < 0.005
    table["y"] = random.poisson(np.exp(1 + 3 * table["fleet"]) * random.gamma(1, 1, 10_000))
    predicted = Regressor(family="count").fit(table[["fleet"]], table["y"]).predict(table)
    fleet = table["fleet"]
    assert predicted[fleet].mean() == pytest.approx(table["y"][fleet].mean(), rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_a_panel_keeps_its_month_and_no_random_number_a_month(seed):
    random, table = plain(200 * 24, seed)
    store, month = np.divmod(np.arange(len(table)), 24)
    table = table.assign(
        store_id=store,
        date=pd.date_range("2020-01-01", periods=24, freq="MS")[month],
        y=table["y"] + random.normal(size=200)[store] + random.normal(size=24)[month] + month / 10,
        **{f"junk{at}": random.normal(size=24)[month] for at in range(3)},
    )
    assert set(analyze(table, "y", **QUICK).kept) == {"x", "store_id", "date"}


def test_a_panel_keeps_a_holiday_that_falls_on_two_of_its_days():
    random, table = plain(10 * 700)
    store, day = np.divmod(np.arange(len(table)), 700)
    table = table.assign(
        store_id=store,
        date=pd.date_range("2020-01-01", periods=700)[day],
        holiday=day % 365 == 100,
        y=table["y"] + random.normal(size=700)[day] + 8 * (day % 365 == 100),
    )
    assert "holiday" in analyze(table, "y", **QUICK).kept


@pytest.mark.parametrize("seed", range(4))
def test_a_few_giant_rows_do_not_choose_the_scale(seed):
    random, table = plain(20_000, seed)
    table["size"] = random.lognormal(0, 2, 20_000)
    y = table["size"] ** 0.8 * np.exp(0.3 * table["x"]) * random.gamma(10, 0.1, 20_000)
    assert Regressor().fit(table[["x", "size"]], y).model_.link.name == "log"


def test_the_ranges_hold_the_few_rows_with_most_of_the_exposure():
    random, table = plain(25_000)
    is_fleet = random.random(25_000) < 0.02
    table["years"] = np.where(is_fleet, 500, 1) * random.uniform(0.5, 1, 25_000)
    table["y"] = random.poisson(table["years"] * random.gamma(3, 0.1, 25_000))
    priced = analyze(table, "y", exposure="years", **QUICK).model.predict(table)
    assert 0.8 < table["y"].between(priced["low"], priced["high"])[is_fleet].mean() < 0.96


def test_the_ranges_hold_nine_tenths_of_the_weight():
    random, table = plain(10_000)
    table["w"] = np.where(random.random(10_000) < 0.2, 20, 1)
    table["y"] += 4 * (table["w"] > 1) * random.normal(size=10_000)
    found = analyze(table, "y", weight="w", **QUICK)
    rows, priced = found.test, found.model.predict(found.test)
    held = np.average(rows["y"].between(priced["low"], priced["high"]), weights=rows["w"])
    assert found.score["coverage"] == pytest.approx(held)
    assert held == pytest.approx(0.9, abs=0.03)


def test_the_bands_of_rows_of_unequal_spread_are_those_of_a_sandwich_estimate():
    random, table = plain(5000)
    table["is_noisy"] = random.random(5000) < 0.1
    spread = np.where(table["is_noisy"], 4, 0.5 + table["x"].abs())
    table["y"] = 2 * table["x"] + 5 * table["is_noisy"] + spread * random.normal(size=5000)
    found = analyze(table, "y", split={"test": 0}, shapes=[], **QUICK)
    X = sm.add_constant(table[["x", "is_noisy"]].astype(float))
    expected = sm.OLS(table["y"], X).fit(cov_type="HC0").bse
    effects = {effect.name: effect for effect in found.model.effects}
    line = effects["x"]
    far = line.axes[0].points[-1] - table["x"].mean()
    assert line.errors[line.axes[0].gap - 1] / far == pytest.approx(expected["x"], rel=0.05)
    assert effects["is_noisy"].errors[1] == pytest.approx(0.9 * expected["is_noisy"], rel=0.2)


def test_a_count_is_proportional_to_its_exposure():
    random, table = plain(3000)
    table["years"] = random.uniform(0.1, 5, 3000)
    table["y"] = random.poisson(table["years"] * np.exp(-1 + 0.5 * table["x"]))
    found = analyze(table, "y", exposure="years", **QUICK)
    new = pd.DataFrame({"x": [0, 0, 1], "years": [1, 10, 1]})
    expected = np.exp([-1, -1, -0.5]) * new["years"]
    assert found.model.predict(new)["prediction"].tolist() == pytest.approx(expected, rel=0.06)
    priced = found.scored("main").test_predictions
    years = table["years"][priced["row"]].to_numpy()
    rates = priced["actual"] / years, priced["prediction"] / years
    explained = metrics.d2_tweedie_score(*rates, sample_weight=years, power=1)
    assert found.score["deviance_explained"] == pytest.approx(explained)
