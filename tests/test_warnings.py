"""Each fault of a table becomes a finding, in the right file and in the right order."""

import inspect

import numpy as np
import pandas as pd
import pytest
import yaml
from answers import finding, kinds, warning

from earnkeep import analyze
from earnkeep.answer.findings import HARM, Concern
from earnkeep.reading.remarks import RemarkKind
from earnkeep.report.warnings import Wording

QUICK = {"resamples": {"count": 2}, "cross_validation": {"repeats": 1}}


def table(rows=600):
    a, b, c, error = np.random.default_rng(0).normal(size=(4, rows))
    return pd.DataFrame({"a": a, "b": b, "c": c, "y": 10 + 2 * a + b + 0.5 * error})


def quick(data, **settings):
    return analyze(data, "y", **QUICK | settings)


def stores():
    random = np.random.default_rng(0)
    store = np.repeat(np.arange(40), 15)
    data = table().assign(store=[f"s{number}" for number in store], size=random.random(40)[store])
    return data.assign(y=data["y"] + 4 * random.normal(size=40)[store])


def test_every_kind_has_words_and_every_remark_a_kind():
    assert all(inspect.isfunction(getattr(Wording, kind)) for kind in Concern)
    assert set(RemarkKind.__args__) <= set(map(str, Concern))


def test_a_plain_table_has_no_warning_and_no_beware():
    found = quick(table())
    assert list(found.warnings) == ["kind", "column", "rows", "text"]
    assert kinds(found) == []
    assert "Beware" not in found.summary + found._repr_html_()


def test_the_most_harmful_comes_first_and_a_leaks_remedy_works():
    data = table()
    data = data.assign(paid=1.2 * data["y"], y=data["y"].mask(data.index < 3))
    found = quick(pd.concat([data, data[:240]], ignore_index=True))
    order = found.warnings["kind"].tolist()
    assert order[0] == "leak"
    assert order == sorted(order, key=HARM.get)
    assert found.warnings.at[0, "column"] == "paid"
    assert finding(found, "copies").figures["repeats"] == 237
    assert finding(found, "no_target").figures["count"] == 6
    assert found.summary.index("Handled") < found.summary.index("237 rows repeat")
    assert "leak" not in kinds(quick(data, **yaml.safe_load(warning(found, "may leak").config)))


def test_a_column_that_separates_yes_from_no_is_a_leak():
    data = table()
    found = quick(data.assign(y=np.where(data["a"] > 0.5, "yes", "no")))
    assert finding(found, "leak").column == "a"


def test_a_trend_in_the_ordering_column_is_no_leak():
    data = table().assign(day=np.arange(600.0))
    data["y"] += data["day"]
    assert "leak" in kinds(quick(data, numeric=["day"]))
    ordered = quick(data, numeric=["day"], split={"order": "day"})
    assert not {"leak", "nearly_exact"} & set(kinds(ordered))


def test_gap_codes_and_wild_values_are_named_and_count_as_handled():
    data = table()
    row = quick(data).frame.index[5]
    data.loc[row, "a"] = 4000
    data.loc[data.index % 12 == 1, "b"] = -999
    found = quick(data)
    told = found.warnings.set_index("kind")
    assert told.loc["wild_values", ["column", "rows"]].tolist() == ["a", str(row)]
    assert f"data row {row + 1}: 4,000" in told.at["wild_values", "text"]
    assert told.at["gap_code", "text"].startswith("−999 in b")
    assert {notice.kind for notice in found.answer.handled} == {"gap_code", "wild_values"}


def test_what_rests_on_test_rows_stays_out_of_the_warnings():
    data = table().astype({"c": str})
    clean = quick(data)
    training, (odd, wild) = clean.frame.index[0], clean.test.index[:2]
    data.loc[training, "c"] = "broken"
    before = quick(data.copy())
    data.loc[odd, "c"], data.loc[wild, "y"] = "absent", 5000
    found = quick(data)
    pd.testing.assert_frame_equal(found.warnings, before.warnings)
    assert found.warnings[["kind", "rows"]].to_numpy().tolist() == [["odd_cells", str(training)]]
    assert "“broken”" in found.warnings.at[0, "text"]
    tested = found.test_warnings.set_index("kind")["rows"].to_dict()
    assert tested == {"few_rows_make_score": str(wild), "odd_cells": str(odd)}

    assert "2 cells of c" in warning(found, "“broken”").text

    rest = found.scored("main").test_predictions.query("row != @wild")
    score = 1 - ((rest["actual"] - rest["prediction"]) ** 2).mean() / rest["actual"].var(ddof=0)
    assert f"Without 1 wild row it is {score:.3f}." in found.answer.about_score


def test_both_scores_of_grouped_rows_are_given_and_named():
    found = quick(stores())
    told = finding(found, "known_groups")
    assert (told.column, told.figures["count"]) == ("store", 40)
    assert not {"boosting_better", "ridge_better"} & set(kinds(found))
    assert told.figures["known"] > told.figures["new"] + 0.3
    own = f"That is for new rows of known groups. For new groups it is {told.figures['new']:.3f}"
    assert own.replace("-", "−") in " ".join(found.answer.about_score)

    apart = quick(stores(), **yaml.safe_load(told.figures["config"]))
    assert "known_groups" not in kinds(apart)
    folds = apart.decision("main").facts["cross_validation"]
    assert finding(apart, "groups").figures["new"] == folds["score"] < told.figures["known"] - 0.3
    assert "That is for new groups. For new rows of known" in " ".join(apart.answer.about_score)


def test_boosting_is_named_only_where_it_does_clearly_better():
    data = table(1000)
    data["y"] += 4 * data["a"] * data["b"]
    assert "boosting_better" not in kinds(quick(data))
    assert "boosting_better" in quick(data, shapes=[]).test_warnings["kind"].tolist()


def test_a_reversed_sign_gives_both_slopes():
    data = table()
    data["b"] = 0.5 * data["b"] - data["a"]
    data["y"] += 3 * data["a"] + 2 * data["b"]
    figures = finding(quick(data), "reversal").figures
    assert figures["beside"] == pytest.approx(4, abs=0.3)
    assert figures["alone"] == pytest.approx(np.polyfit(data["b"], data["y"], 1)[0], abs=0.2)


def test_many_of_one_kind_push_no_other_out_of_the_terminal(tmp_path):
    data = table().assign(**{f"x{n}": lambda d, n=n: np.roll(d["c"], n + 1) for n in range(6)})
    data.loc[data.index % 12 == 1, "x0":] = -999
    data.loc[0, "y"] = np.nan
    data.assign(town="Łódź\x1b[2J").to_csv(tmp_path / "t.csv", index=False, encoding="cp1250")
    summary = quick(tmp_path / "t.csv").summary
    assert "for want of y: 1 row" in summary
    assert "read.encoding" in summary
    assert summary.count("is taken for") < 6
    assert "The report has" in summary
    assert "\x1b" not in summary


def test_an_offers_answer_is_in_the_summary():
    found = quick(table(), offers={"useful": ["b"], "useless": ["c"]}, rows=["all"])
    gain = found.offers.set_index("offer").at["useful", "gain"]
    assert f"useful pays from 360 rows on: +{gain:.3f} of R²" in found.summary
    assert "useless is not shown to pay" in found.summary


def test_a_yes_no_answer_names_its_level_and_its_own_scores():
    data = table()
    found = quick(data.assign(y=np.where(data["y"] > 12, "left", "stayed")))
    summary = " ".join(found.summary.split())
    assert "to predict whether y is left" in summary
    assert f"Deviance explained {found.score['deviance_explained']:.3f}" in summary
    assert f"AUC {found.score['auc']:.3f}" in summary
    assert "R²" not in summary
