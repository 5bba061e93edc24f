"""The figures, drawn from what the studies find in small seeded tables."""

import subprocess
import sys
from functools import cache
from importlib import import_module
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.font_manager import fontManager, get_font

from earnkeep import analyze
from earnkeep.catalogue import FIGURES
from earnkeep.model.families import FAMILIES
from earnkeep.report.figures import draw, text
from earnkeep.report.figures.sheet import Sheet
from earnkeep.report.figures.style import THEMES, house_style
from earnkeep.report.figures.units import Units
from earnkeep.report.subject import Subject

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

HOSTILE = ["<script>alert(1)</script>", "$x^$", "{wildcard}", "=1+1", "_a b; ls\x07\n面积"]
LONG = "Square metres of living area above the ground, as the WWW survey measured them, number {}"
LISTINGS = Subject("listings (synthetic)", "price", FAMILIES["normal"])
IN_OWN_UNITS = ["offers", "effects", "verdicts", "shortlist", "test_scores", "test_predictions"]
SELECTORS = ["kbest", "rfe", "rfe_standardized", "lasso", "forward", "backward", "best_subset"]


def case_of(columns, n, target, **settings):
    """The first two columns make the target, and the third nearly copies the first."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, len(columns)))
    X[:, 2] = X[:, 0] + 0.02 * X[:, 2]
    y = 300_000 + 40_000 * (X[:, 0] + 0.6 * X[:, 1] + 0.4 * rng.standard_normal(n))
    quick = {
        "ladder": columns[:6],
        "offers": {columns[1]: columns[1:2], columns[2]: columns[2:3]},
        "noise": {"columns": 10, "counts": [5, 10]},
        "leak": {"k": 2},
        "resamples": {"count": 2},
        "cross_validation": {"repeats": 1},
        "subset_nodes": 100,
    }
    return analyze(
        pd.DataFrame(X, columns=columns).assign(**{target: y}), target, **quick | settings
    )


@cache
def case(name):
    if name == "plain":
        return case_of(["area", "age", "rooms"], 200, "price", rows=["all"], selectors=["kbest"])
    columns = [*HOSTILE, *map(LONG.format, range(75))]
    twins = {LONG: columns[:8], "$": columns[8:11]}
    settings = {"ladder": columns[:40], "twins": twins, "rows": [30, 100, "all"], "repeats": 2}
    return case_of(columns, 240, "$price$ " + LONG, transform="log", **settings)


def results_of(figure, table="plain"):
    return case(table).behind(figure)


def edited(results, changes):
    """Each key of `changes` names a table or a dict, and gives it new columns or entries."""
    return results | {
        key: results[key] | new if isinstance(results[key], dict) else results[key].assign(**new)
        for key, new in changes.items()
    }


def compose(name, results, subject=LISTINGS):
    sheet = Sheet(subject, THEMES["light"])
    getattr(import_module(f"earnkeep.report.figures.{FIGURES[name].module}"), name)(sheet, results)
    return sheet


def files_of(name, results, theme="light"):
    return draw(FIGURES[name].module, name, LISTINGS._replace(source="homes"), results, theme)


def words_of(figure):
    return " ".join(found.get_text() for found in figure.texts)


def words_in(svg):
    return " ".join(node.text for node in ElementTree.fromstring(svg).findall(".//{*}text"))


def assert_legible(figure):
    boxes = [(t.get_text(), t.get_window_extent().padded(-0.5)) for t in figure.texts]
    assert not [w for w, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
    assert not [(v, w) for (v, a), (w, b) in combinations(boxes, 2) if a.overlaps(b)]
    assert all(axes.bbox.width > figure.dpi for axes in figure.axes)


@pytest.fixture
def style():
    with house_style(THEMES["light"]):
        yield


@pytest.mark.parametrize("table", ["plain", "hostile"])
@pytest.mark.parametrize("name", FIGURES)
def test_text_stays_on_the_canvas_and_clear_of_other_text(style, name, table):
    figure = compose(name, results_of(name, table), case(table).subject).finish()
    assert_legible(figure)
    words = words_of(figure)
    assert "Data: table" in words
    assert "nan" not in words.split()
    assert ("log(" in words) == (table == "hostile" and name not in IN_OWN_UNITS)


@pytest.mark.parametrize(
    ("name", "changes", "expected"),
    [
        ("ladder", {}, "AIC stops the ladder at age: adding rooms"),
        ("ladder", {"facts": {"best_by_aic": "area + age + rooms"}}, "prefers the whole ladder"),
        ("junk_r2", {}, "rises at 15 of 15 steps"),
        ("junk_r2", {"facts": {"r2_rises": 0}}, "rises at 0 of 15 steps"),
        ("junk_adj_r2", {"facts": {"adj_r2_change": -0.002}}, "adjusted R² loses 0.002"),
        ("junk_adj_r2", {"facts": {"adj_r2_change": 0.002}}, "adjusted R² gains 0.002"),
        ("junk_aic", {"facts": {"aic_change": 14.3}}, "gets worse by 14.3"),
        ("junk_aic", {"facts": {"aic_change": -14.3}}, "improves by 14.3"),
        ("noise_bar", {"noise_bar": {"share_noise_better": [0, 0, 0.854]}}, "85.4% of random"),
        ("noise_bar", {"noise_bar": {"share_noise_better": 0}}, "Every ladder column adds more"),
        ("subsets", {}, "while R² takes all 3"),
        ("subsets", {"facts": {"best_by_r2": "area", "best_by_aic": "area"}}, "R² agrees"),
        ("scores", {"scores": {"adds": 0.0, "column_adds": 0.0}}, "1st alone but adds nothing"),
        ("scores", {"scores": {"adds": 0.9, "column_adds": 0.9}}, "age ranks 3rd alone yet adds"),
        ("scores", {"scores": {"adds": np.nan, "column_adds": np.nan}}, "ranks 1st of 3 terms"),
        ("twins", {}, "area and rooms, has a correlation of > 0.999"),
        ("twins", {"correlations": {"r": -0.5}, "twins": {"exact": True}}, "follows exactly"),
        ("halves", {"twin_weights": {"negative": [0, 13]}}, "rooms is negative on 13 of 20"),
        ("halves", {"twin_weights": {"negative": [0, 20]}}, "every weight keeps its sign"),
        ("k_curve", {"k_chosen": {"k": 2}}, "On 120 rows, the best k is 2 for kbest"),
        ("k_curve", {"k_chosen": {"r2_validation": -1.0}}, "no k brings"),
        ("k_chosen", {"k_chosen": {"k": [2, 3]}}, "rises from 2 to 3"),
        ("k_chosen", {"k_chosen": {"k": [3, 2]}}, "falls from 3 to 2"),
        ("noise_cost", {"noise_cost_summary": {"cost": 0.3}}, "costs 0.300"),
        ("noise_cost", {"noise_cost_summary": {"cost": -0.01}}, "happens to gain 0.010"),
        ("leak", {"leak_summary": {"flattery": 0.2}}, "flatters the validation R² by 0.200"),
        ("leak", {"leak_summary": {"flattery": -0.2}}, "does not flatter"),
        ("leak", {"leak_summary": {"flattery": np.nan}}, "left out"),
        ("noise_cost", {"noise_cost_summary": {"cost": np.nan}}, "left out"),
        ("k_curve", {"k_curve_summary": {"r2_validation": np.nan}}, "left out"),
        ("offers", {}, "pays to add age, with no clear gain from rooms"),
        ("offers", {"offers": {"pays": False}}, "no offer brings a clear gain"),
        ("verdicts", {}, "2 of 3 columns earn their keep"),
        ("verdicts", {"verdicts": {"verdict": "noise"}}, "none earns its keep"),
        ("verdicts", {"verdicts": {"verdict": "unused"}}, "left out"),
        ("shortlist", {}, "needs all 2 kept columns"),
        ("shortlist", {"shortlist": {"shortlisted": [True, False]}}, "Alone, "),
        ("test_scores", {"test": {"score": -3.0}}, "R² is −3.000"),
        ("test_scores", {"test": {"score": None}}, "left out"),
        ("test_predictions", {"test": {"median_percent_error": 10.2}}, "within 11%"),
        ("test_predictions", {"test_predictions": {"actual": -1.0}}, "on average"),
    ],
)
def test_the_title_follows_the_data(style, name, changes, expected):
    assert expected in compose(name, edited(results_of(name), changes)).finding


@pytest.mark.parametrize("name", ["k_curve", "k_chosen"])
def test_seven_selectors_fit(style, name):
    seven = {
        key: pd.concat(
            (table[table["selector"] == "kbest"].assign(selector=each) for each in SELECTORS),
            ignore_index=True,
        )
        for key, table in results_of(name, "hostile").items()
        if key != "facts"
    }
    assert_legible(compose(name, seven).finish())


@cache
def shaped(family):
    """A curve, levels, a weekday, gaps and two pairs, for a target of each family."""
    random, rows = np.random.default_rng(0), 3000
    x, z = random.uniform(-2, 2, (2, rows))
    town, kind = random.integers(20, size=rows), random.integers(3, size=rows)
    day = pd.date_range("2020-01-01", periods=rows)
    linear = 0.5 * x**2 + 0.7 * z * (kind == 1) + np.sin(town) + (day.day_of_week > 4) - 2
    data = pd.DataFrame({"x": x, "z": z, "day": day, "town": [f"{LONG}{t}" for t in town]})
    data["kind"], data["x"] = np.array(HOSTILE)[kind], data["x"].mask(data.index % 20 == 0)
    data["y"] = {
        "normal": linear + random.normal(0, 0.2, rows) + (kind == 2) * (town < 2),
        "binary": np.where(random.logistic(size=rows) < 2 * linear, "gone", "here"),
        "count": random.poisson(np.exp(linear)),
    }[family]
    quick = {"resamples": {"count": 1}, "cross_validation": {"repeats": 1, "folds": 2}}
    lessons = {
        "rows": [200],
        "repeats": 1,
        "curve_terms": 5,
        "noise": {"columns": 5, "counts": [5]},
    }
    return analyze(data, "y", family=family, **quick, **lessons)


@pytest.mark.parametrize(
    ("family", "units", "predictions"),
    [
        ("normal", "the change in y", "a perfect prediction"),
        ("binary", "the odds ratio for y = gone", "perfect calibration"),
        ("count", "the rate ratio of y", "a perfect prediction"),
    ],
)
def test_each_family_is_drawn_in_its_own_words(style, family, units, predictions):
    found, words = shaped(family), {}
    for name in ["effects", "test_predictions", "test_scores", "verdicts", "k_curve", "noise_cost"]:
        figure = compose(name, found.behind(name), found.subject).finish()
        assert_legible(figure)
        words[name] = words_of(figure)
        if name == "effects":
            assert len(figure.axes) == len(found.model.effects) > len(found.kept) - 2
    assert units in words["effects"]
    assert "the rows as independent" in words["effects"]
    assert predictions in words["test_predictions"]
    assert ("R²" in " ".join(words.values())) == (family == "normal")


def test_a_drawn_curve_is_the_change_in_the_models_prediction(style):
    found = shaped("count")
    figure = compose("effects", found.behind("effects"), found.subject).finish()
    lines = (line for axes in figure.axes for line in axes.lines if len(line.get_xdata()) > 40)
    x, ratio = max((line.get_data() for line in lines), key=lambda xy: xy[1][0] / xy[1][20])
    predicted = found.model.predict(found.frame.iloc[[1] * len(x)].assign(x=x))["prediction"]
    assert ratio / ratio[0] == pytest.approx(predicted / predicted.iloc[0], rel=1e-6)


@pytest.mark.parametrize(
    ("family", "scale", "effect", "expected"),
    [
        ("normal", "identity", 2, "+2.00"),
        ("normal", "log", np.log(1.25), "+25.0%"),
        ("normal", "root", 2, "+44.0"),
        ("binary", "logit", np.log(3), "×3.00"),
        ("count", "log", -np.log(2), "×0.500"),
    ],
)
def test_an_effect_is_given_in_the_readers_units(style, family, scale, effect, expected):
    sheet = Sheet(LISTINGS._replace(family=FAMILIES[family]), THEMES["light"])
    assert Units.of(sheet, scale, intercept=10).words(effect) == expected


@pytest.mark.parametrize("name", ["面积", "क्षेत्रफल", "المساحة", "area"])
def test_a_name_is_drawn_with_an_installed_font_that_has_its_letters(style, name):
    def covering(families):
        paths = (f.fname for f in fontManager.ttflist if f.name in families)
        return any(all(get_font(path).get_char_index(ord(c)) for c in name) for path in paths)

    installed = {f.name for f in fontManager.ttflist if not f.name.startswith("Last Resort")}
    assert covering({"DejaVu Sans", *text.font(name).get_family()}) == covering(installed)


def test_a_plunge_does_not_flatten_the_curve(style):
    results = results_of("k_curve")
    summary = results["k_curve_summary"].copy()
    summary.loc[summary["k"].idxmax(), ["r2_validation", "r2_validation_low"]] = -1000
    figure = compose("k_curve", results | {"k_curve_summary": summary}).finish()
    assert all(axes.get_ylim()[0] > -0.5 for axes in figure.axes)
    assert "leave the chart" in words_of(figure)


def test_hostile_names_stay_text_and_omissions_are_counted():
    words = words_in(files_of("verdicts", results_of("verdicts", "hostile"), "dark")["svg"])
    assert "$x^$" in words
    assert "Not shown: 52 of the 80 columns" in words
    words = words_in(files_of("verdicts", results_of("verdicts"))["svg"])
    assert "Not shown" not in words


def test_a_shortened_name_keeps_its_telling_end(style):
    first, second = (text.shorten(LONG.format(number)) for number in (1, 2))
    assert first != second
    assert text.width(first) <= text.NAME_WIDTH
    assert text.shorten("a\x00\nb") == "a b"


def test_the_bytes_do_not_depend_on_the_run_or_on_matplotlibrc():
    results = results_of("k_curve")
    first = files_of("k_curve", results)
    with matplotlib.rc_context(
        {"font.family": "serif", "axes.grid": True, "savefig.bbox": "tight"}
    ):
        assert files_of("k_curve", results) == first
    assert b"date" not in first["svg"]
    assert files_of("k_curve", results, "dark")["png"] != first["png"]


@pytest.mark.parametrize(("wild", "value"), [("x", 1e7), ("y", 1e9)])
def test_a_large_scatter_is_thinned_and_keeps_its_worst_miss(wild, value):
    x = np.random.default_rng(0).uniform(1, 5, 12_000)
    table = pd.DataFrame({"x": x, "y": 1e5 * x + np.random.default_rng(1).normal(size=len(x))})
    found = analyze(table, "y", decisions={"main": {"rule": "bic"}})
    table.loc[found.test.index[123], wild] = value
    results = analyze(table, "y", decisions={"main": {"rule": "bic"}}).behind("test_predictions")
    assert len(results["test_predictions"]) == 1000
    svg = files_of("test_predictions", results)["svg"]
    assert len(svg) < 150_000
    assert "off the scale" in words_in(svg)


def test_a_study_that_is_left_out_gives_its_reason():
    files = files_of("leak", {"facts": {"left_out": "8 rows are too few"}})
    assert "8 rows are too few" in words_in(files["svg"])
    assert "Data: homes" in words_in(files["svg"])
    assert files["png"].startswith(b"\x89PNG")


def test_a_figure_imports_no_other_figure_and_nothing_slow():
    code = "import sys, earnkeep.report.figures.k_curve; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    figures = {f"earnkeep.report.figures.{figure.module}" for figure in FIGURES.values()}
    unwanted = figures | {"matplotlib.pyplot", "scipy", "sklearn", "numba"}
    assert unwanted.intersection(loaded) == {"earnkeep.report.figures.k_curve"}
