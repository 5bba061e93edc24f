import numpy as np
import pandas as pd
import pytest
import reference
import scipy.stats

from benchmarks.tables import real_table
from earnkeep import InputError, Selector, analyze
from earnkeep.config import Decision
from earnkeep.linear.basis import Basis
from earnkeep.selection.bar import Bar
from earnkeep.selection.decide import decide
from earnkeep.selection.design import Design
from earnkeep.selection.folds import folds
from earnkeep.selection.rules import in_sample
from earnkeep.selection.selectors import SELECTORS

RULES = ["screened", "noise", "best", "one_se", "aic", "bic"]


def table(weights=(3, -2, 1.5, 1), columns=10, rows=300, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    y = X[:, : len(weights)] @ np.array(weights, dtype=float) + random.normal(size=rows)
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def chosen(case, **decision):
    return decide(case.training, Decision(**decision), case.settings).columns


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("selector", SELECTORS)
def test_every_rule_finds_a_planted_signal_and_obeys_keep_and_the_budget(rule, selector):
    case = analyze(table(), "y", keep=["x9"], cross_validation={"repeats": 1})
    assert {"x9", "x0", "x1", "x2", "x3"} <= set(chosen(case, rule=rule, selectors=[selector]))
    assert set(chosen(case, rule=rule, selectors=[selector], max_k=3)) == {"x9", "x0", "x1"}


@pytest.mark.parametrize("rule", ["screened", "noise", "one_se", "bic"])
def test_keeping_none_and_keeping_all_are_answers(rule):
    assert chosen(analyze(table(weights=()), "y"), rule=rule) == []
    assert len(chosen(analyze(table(weights=[1] * 10), "y"), rule=rule)) == 10


@pytest.mark.parametrize(("rule", "penalty"), [("aic", 2), ("bic", np.log(240))])
def test_criteria_pick_their_minimum(rule, penalty):
    case = analyze(table(weights=[1, 0.3, 0.2, 0.15, 0.1, 0.1]), "y")
    X, y = case.frame.drop(columns="y").to_numpy(), case.frame["y"]
    order = reference.order_of("forward", X, y, [[term] for term in range(10)])
    values = [240 * np.log(1 - reference.r2(X, y, order[:k])) + penalty * k for k in range(11)]
    assert len(chosen(case, rule=rule)) == np.argmin(values)


def test_one_se_selects_inside_each_fold():
    case = analyze(table(weights=[1, 0.5, 0.3, 0.2, 0.1]), "y")
    errors = []
    for inner, held in folds(case.training, case.settings, repeats=5):
        X, y, X_held, y_held = (
            part
            for rows in (inner, held)
            for part in (case.frame.iloc[rows.index, :10].to_numpy(), rows.y)
        )
        order = reference.order_of("kbest", X, y)
        scores = [reference.r2(X, y, order[:k], X_held, y_held) for k in range(1, 11)]
        errors.append((1 - np.array(scores)) * y_held.var())
    mean = np.mean(errors, axis=0)
    limit = mean.min() + np.std(errors, axis=0, ddof=1)[mean.argmin()] / np.sqrt(5)
    expected = 1 + np.argmax(mean <= limit)
    assert expected < 1 + mean.argmin()
    assert len(chosen(case, rule="one_se", selectors=["kbest"])) == expected


def test_folds_of_one_row_pool_their_errors():
    case = analyze(table(rows=40), "y", cross_validation={"folds": 32, "repeats": 1})
    assert 0.8 < case.decision("main").facts["cross_validation"]["r2"] < 1


def test_a_budget_below_keep_is_refused():
    with pytest.raises(InputError, match="max_k is 1"):
        chosen(analyze(table(), "y", keep=["x8", "x9"]), max_k=1)


def test_the_transformer_refuses_a_size_above_its_budget():
    with pytest.raises(InputError, match="k is 3, but max_k is 2"):
        Selector(k=3, max_k=2).fit(table().drop(columns="y"), table()["y"])


def test_whole_columns_can_be_switched_off():
    data = table(weights=())
    data["kind"] = np.resize(list("abcd"), 300)
    data["y"] += 3.0 * (data["kind"] == "c")
    for whole, terms in [(True, 4), (False, 1)]:
        assert len(analyze(data, "y", whole_columns=whole).decision("main").weights) == terms


def test_columns_that_work_only_together_are_found():
    data = table(weights=(), columns=40)
    data["x1"] = data["x0"] + 0.05 * data["x1"]
    data["y"] += 30 * (data["x1"] - data["x0"])
    assert set(chosen(analyze(data, "y"))) == {"x0", "x1"}


def test_a_stand_in_leaves_once_the_real_columns_are_in():
    data = table(weights=(1, 1))
    data["x2"] = data["x0"] + data["x1"] + 0.6 * data["x2"]
    assert chosen(analyze(data, "y"), rule="noise")[0] == "x2"
    assert set(chosen(analyze(data, "y"))) == {"x0", "x1"}


def test_the_transformer_chooses_as_the_plain_rule_does():
    case = analyze(table(weights=[1, 0.4, 0.3, 0.2, 0.15, 0.1], columns=30), "y")
    selector = Selector().fit(case.frame.drop(columns="y"), case.frame["y"])
    assert set(selector.get_feature_names_out()) == set(chosen(case, whole_columns=False))


@pytest.mark.parametrize("structure", ["groups", "times", None])
def test_an_unrelated_target_rarely_gets_a_column_into_a_plain_model(structure):
    def keeps_any(seed):
        random, labels = np.random.default_rng(seed), np.arange(300) // 12
        cells = {
            "groups": lambda: random.normal(size=(25, 31))[labels],
            "times": lambda: random.normal(size=(300, 31)).cumsum(axis=0),
            None: lambda: random.lognormal(0, 1.5, (300, 31)),
        }[structure]()
        rows = {"groups": {"groups": labels}, "times": {"times": np.arange(300)}}.get(structure, {})
        return (
            len(in_sample(Design.of(cells[:, 1:], cells[:, 0], **rows), Decision(), 0.05).blocks)
            > 0
        )

    assert np.mean([keeps_any(seed) for seed in range(30)]) <= 0.17


def test_one_mistyped_row_does_not_carry_a_column_in():
    tables = [table(seed=seed) for seed in range(40)]
    for mistyped in tables:
        mistyped.loc[1, ["x9", "y"]] = 500, 40
    kept = [set(chosen(analyze(mistyped, "y", split={"test": 0}))) for mistyped in tables]
    assert sum("x9" in columns for columns in kept) <= 5  # q alone admits two
    assert all(columns >= {"x0", "x1", "x2"} for columns in kept)


def test_an_effect_of_rare_levels_alone_carries_no_column_into_a_plain_model():
    rare = table().assign(town=np.random.default_rng(0).choice(["Ash", "Elm", "Oak"], 300))
    rare.loc[:19, "town"] = [f"village {number}" for number in range(20)]
    rare.loc[:19, "y"] += 5
    assert "town" not in chosen(analyze(rare, "y"), rule="noise")
    assert "town" in chosen(
        analyze(rare.assign(y=rare["y"] + (rare["town"] == "Elm")), "y"), rule="noise"
    )


@pytest.mark.parametrize("own_direction", [None, 0, 3])
def test_the_bar_without_a_row_is_the_f_test_on_the_other_rows(own_direction):
    random = np.random.default_rng(0)
    X = random.normal(size=(40, 4))
    y = 0.3 * X[:, 2] + random.normal(size=40)
    X[0, 2] = 60
    if own_direction is not None:
        X[:, own_direction] = np.arange(40) == 0
    others = np.column_stack([np.ones(39), X[1:]])
    fits = [np.linalg.lstsq(others[:, :width], y[1:]) for width in (3, 5)]
    before, after = (np.square(others[:, : len(w)] @ w - y[1:]).sum() for w, *_ in fits)
    tested, freedom = fits[1][2] - fits[0][2], 39 - fits[1][2]
    expected = scipy.stats.f.sf((before / after - 1) * freedom / tested, tested, freedom)
    design = Design.of(X, y)
    bar = Bar(design, Basis(design.problem, [0, 1]))
    assert bar._without(0, *bar.basis.trial(np.array([2, 3])), freedom=35) == pytest.approx(
        expected
    )


def test_the_bar_still_admits_real_effects_among_dependent_rows():
    random = np.random.default_rng(0)
    walks, groups = random.normal(size=(300, 8)).cumsum(axis=0), np.arange(300) // 10
    y = 0.3 * walks[:, 2] + random.normal(size=300)
    assert in_sample(
        Design.of(walks, y, times=np.arange(300)), Decision(), 0.05
    ).blocks.tolist() == [2]
    X = np.column_stack([random.normal(size=(30, 5))[groups], random.normal(size=(300, 5))])
    y = X[:, 1] + 0.3 * X[:, 7] + 0.7 * random.normal(size=30)[groups] + random.normal(size=300)
    assert in_sample(Design.of(X, y, groups), Decision(), 0.05).blocks.tolist() == [1, 7]


def test_random_walks_are_not_kept_beside_a_real_series():
    chicago, random = real_table("modeldata", "Chicago"), np.random.default_rng(0)
    walks = {f"walk{i}": random.normal(size=len(chicago)).cumsum() for i in range(20)}
    kept = chosen(analyze(chicago.assign(**walks), "ridership", split={"order": "date"}))
    assert "date" in kept
    assert not walks.keys() & kept
