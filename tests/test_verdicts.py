import numpy as np
import pandas as pd
import pytest
from answers import verdicts_of
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_predict

from earnkeep import analyze
from earnkeep.answer.accuracy import Predictions
from earnkeep.answer.offers import offers, offers_part
from earnkeep.catalogue import Part
from earnkeep.config import Score
from earnkeep.lessons.twins import twins
from earnkeep.model.families import FAMILIES
from earnkeep.selection.folds import folds

FEW = {"resamples": {"count": 5}, "cross_validation": {"repeats": 1}}


def planted(seed, rows=2000):
    """The table, and each column's right verdict."""
    random = np.random.default_rng(seed)
    a, b, c, shared, hidden, wave, *rest = random.normal(size=(12, rows))
    columns = {
        "a": (a, "keep"),
        "b": (b, "keep"),
        "c": (c, "keep"),
        "a_exact": (3 * a + 2, "twin"),
        "b_near": (b + 0.3 * rest[0], "twin"),
        "a_minus_c": (a - c + 0.1 * rest[1], "twin"),
        "c_echo": (c + 1.2 * rest[2], "covered"),
        "blurred": (hidden + shared, "keep"),
        "suppressor": (shared, "keep"),
        "wave": (wave, "keep"),
        "weak": (rest[3], "keep"),
        "junk": (rest[4], "noise"),
        "junk_levels": (random.choice(list("pqrs"), rows), "noise"),
        "row_id": (random.permutation(rows) + 5000, "unused"),
    }
    y = 2 * a + 1.5 * b + 1.8 * c + hidden + np.cos(2.5 * wave) + 0.15 * rest[3] + rest[5]
    table = pd.DataFrame({name: values for name, (values, _) in columns.items()}).assign(y=y)
    return table, pd.Series({name: verdict for name, (_, verdict) in columns.items()})


def share_right(seeds):
    tables = map(planted, seeds)
    return np.mean([verdicts_of(t, **FEW)["verdict"][right.index] == right for t, right in tables])


def test_planted_columns_get_the_right_verdict():
    assert share_right(range(8)) >= 0.95


def test_the_evidence_and_the_callouts():
    found = verdicts_of(planted(0)[0])
    assert found.at["a_exact", "reason"] == "It is a copy of a, which won the tie."
    assert set(found.at["a_minus_c", "twin_of"].split(" + ")) == {"a", "c"}
    assert found.at["suppressor", "flags"] == "helps_only_beside_others"
    assert found.at["suppressor", "vif"] == pytest.approx(2, abs=0.15)
    assert found.loc["a", ["selected_share", "sign_share"]].tolist() == [1, 1]
    assert found.at["junk", "gain"] < found.at["junk", "noise_bar"] < found.at["weak", "gain"]


def test_on_few_rows_a_column_is_unproven_not_noise():
    found = verdicts_of(planted(1, rows=50)[0], **FEW)
    assert found.loc[["weak", "junk"], "verdict"].tolist() == ["unproven"] * 2
    assert (found.loc[["weak", "junk"], "gain_high"] > 0.005).all()


def test_the_upper_bound_covers_a_real_gain():
    covered = []
    for seed in range(30):
        a, weak, error = np.random.default_rng(seed).normal(size=(3, 150))
        table = pd.DataFrame({"a": a, "weak": weak, "y": a + 0.15 * weak + error})
        bound = verdicts_of(table, resamples={"count": 1}, cross_validation={"repeats": 1}).at[
            "weak", "gain_high"
        ]
        covered.append(bound >= 0.15**2 / (2 + 0.15**2))
    assert np.mean(covered) >= 0.9


@pytest.fixture(scope="module")
def shops():
    """Eight rows a shop. Its size has a variance of 1, its own level 0.5, and the error 1."""
    random = np.random.default_rng(0)
    shop, size, own = np.repeat(np.arange(1000), 8), *random.normal(size=(2, 1000))
    columns = {
        "shop": np.char.add("s", shop.astype(str)),
        "size": size[shop],
        "junk": np.char.add("j", random.integers(800, size=8000).astype(str)),
        "y": random.normal(size[shop] + 0.5**0.5 * own[shop]),
    }
    found = analyze(pd.DataFrame(columns), "y", split={"test": 0}, **FEW)
    return found.verdicts.set_index("column")


def test_many_levels_are_not_credited_with_what_chance_gives_them(shops):
    assert shops.at["junk", "gain"] < shops.at["junk", "noise_bar"] < 0.01
    assert shops.at["shop", "gain"] == pytest.approx(0.5 / 2.5, abs=0.02)
    assert (shops["gain"] <= shops["gain_high"]).all()


def test_a_column_that_levels_could_absorb_shows_its_gain_on_new_rows(shops):
    # A level of variance v, shrunken on eight rows, is off by a variance of 1 / (1/v + 8).
    expected = (1 / (1 / 1.5 + 8) - 1 / (1 / 0.5 + 8)) / 2.5
    assert shops.at["size", "gain"] == pytest.approx(expected, rel=0.3)


def test_a_sum_is_named_whole_and_not_all_kept():
    random = np.random.default_rng(0)
    a, b, c, error = random.normal(size=(4, 400))
    table = pd.DataFrame({"a": a, "b": b, "c": 0.05 * c, "total": a + b + 0.05 * c})
    table["y"] = 3 * a - b + c + error
    found = verdicts_of(table, **FEW)
    (twin,) = found.index[found["verdict"] == "twin"]
    assert {twin, *found.at[twin, "twin_of"].split(" + ")} == {"a", "b", "c", "total"}
    case = analyze(table, "y")
    assert list(twins(case.training, case.settings).facts["sets"]) == ["a + b + c + total"]


def test_of_identical_columns_the_same_one_survives_in_any_order():
    x, error = np.random.default_rng(0).normal(size=(2, 100))
    table = pd.DataFrame({"left": x, "late": x, "y": x + error})
    for order in (["left", "late", "y"], ["y", "late", "left"]):
        assert verdicts_of(table[order], **FEW)["verdict"].to_dict() == {
            "late": "keep",
            "left": "twin",
        }


def test_a_column_that_is_the_target_in_disguise_is_flagged():
    x = np.arange(100.0)
    table = pd.DataFrame(
        {"other": np.random.default_rng(0).normal(size=100), "x": x, "y": 2 * x + 1}
    )
    found = verdicts_of(table, **FEW)
    assert found.loc["x", ["verdict", "flags"]].tolist() == ["keep", "possible_leak"]
    assert found.at["other", "verdict"] == "noise"
    assert not np.isinf(found.select_dtypes("number")).any(axis=None)


def test_reversed_signs_and_swaps_are_called_out():
    a, b, hidden, first, second, error = np.random.default_rng(3).normal(size=(6, 400))
    table = pd.DataFrame(
        {"a": a, "b": a + 0.7 * b, "p": hidden + 0.03 * first, "q": hidden + 0.03 * second}
    )
    found = verdicts_of(table.assign(y=3 * a - table["b"] + hidden + error))
    assert found.at["b", "flags"] == "sign_reverses"
    assert found.loc[["p", "q"], "swaps_with"].tolist() == ["q", "p"]


def test_an_offer_pays_only_if_it_brings_news():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        random.normal(size=(3000, 22)), columns=["own", "error", *(f"news{i}" for i in range(20))]
    )
    table["echo"] = table["own"] + 0.2 * random.normal(size=3000)
    table["y"] = table["own"] + 0.1 * table.filter(like="news").sum(axis=1) + table.pop("error")
    case = analyze(table, "y", offers={"news": ["news*"], "echo": ["echo"]})
    parts = [offers_part(case.training, Part(rows, range(5)), case.settings) for rows in (50, 1600)]
    found = offers(parts)
    assert found.facts["pays_from_rows"] == {"news": 1600, "echo": None}
    news = found.tables["offers"].set_index(["offer", "rows"]).loc["news"]
    assert news.at[1600, "gain_low"] < 0.2 / 2.2 < news.at[1600, "gain_high"]
    assert news.at[50, "noise_gain"] < news.at[1600, "noise_gain"] < 0


def test_the_shortlist_scores_each_size_and_is_a_decision_of_its_own():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(2000, 4)), columns=list("abcd"))
    case = analyze(X.assign(y=X @ [1, 4, 0.3, 2] + random.normal(size=2000)), "y", **FEW)
    found = case.shortlist
    assert found["column"].tolist() == list("bdac")
    splits = [(inner.index, held.index) for inner, held in folds(case.training, case.settings)]
    for k, score in zip(found["k"], found["r2"], strict=True):
        named, y = case.frame[found["column"][:k]], case.frame["y"]
        predicted = cross_val_predict(LinearRegression(), named, y, cv=splits)
        assert score == pytest.approx(r2_score(y, predicted), abs=2e-4)
    named = found["column"][found["shortlisted"]].tolist()
    assert named == list("bda") == case.decision("shortlist").facts["columns"]
    expected = LinearRegression().fit(case.frame[named], y).score(case.test[named], case.test["y"])
    assert case.scored("shortlist").test["r2"] == pytest.approx(expected, abs=2e-4)


def test_a_column_that_could_stand_in_for_a_kept_one_is_covered():
    random = np.random.default_rng(0)
    a, hidden, blur, error = random.normal(size=(4, 5000))
    table = pd.DataFrame({"a": a, "b": hidden + 0.4 * a, "echo": hidden + blur + 0.4 * a})
    found = verdicts_of(table.assign(y=a - 0.4 / 1.16 * table["b"] + error), **FEW)
    assert found.at["echo", "verdict"] == "covered"
    assert "stand in for b" in found.at["echo", "reason"]


@pytest.mark.parametrize(("actual", "expected"), [([0, 10, 10], 20), ([0, 0, 10], None)])
def test_a_target_of_zero_is_within_no_percentage(actual, expected):
    rows, predicted = np.arange(3), np.array([1.0, 11, 12])
    found = Predictions(
        FAMILIES["normal"], np.array(actual, float), predicted, np.ones(3), np.zeros(3), rows, rows
    )
    found = found.headline(Score())
    assert found["median_percent_error"] == expected
