import re

import pytest
import yaml
from bundled import CONFIG, ROOT
from snakemake.cli import parse_config

from earnkeep import InputError
from earnkeep.config import Dataset, Settings
from earnkeep.pipeline import config_file
from earnkeep.pipeline.resolve import name_of, resolve
from earnkeep.selection.selectors import SELECTORS


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("a,y\n")


def test_config_yaml_spells_out_every_default():
    spelled = {key: value for key, value in CONFIG.items() if key not in ("run", "datasets")}
    assert spelled == Settings().model_dump() | {"decisions": {"main": {}}}


def test_every_setting_and_selector_is_documented():
    words = set(
        re.findall(
            r"\w+", " ".join(re.findall(r"`[^`\n]+`", (ROOT / "docs/config.md").read_text()))
        )
    )
    assert {*Dataset.model_fields, *SELECTORS} <= words


def test_values_that_snakemake_hands_over_as_text_are_understood():
    given = {
        "rows": ["100", "all"],
        "study_rows": "1e5",
        "whole_columns": "false",
        "split": {"test": "0"},
    }
    ames = resolve(ROOT, given | {"run": ["ames"]}).datasets["ames"]
    assert (ames.rows, ames.study_rows, ames.whole_columns) == ([100, "all"], 100_000, False)
    assert (ames.split.test, ames.split.seed) == (0, 42)


def test_a_users_datasets_inherit_nothing_from_the_bundled_ones():
    entry = {"path": "t.csv", "target": "y", "repeats": 2, "decisions": {"few": {"max_k": 2}}}
    datasets = resolve(ROOT, {"repeats": 7, "datasets": {"listings": entry}}).datasets
    assert list(datasets) == ["listings"]
    assert (datasets["listings"].ladder, datasets["listings"].repeats) == (None, 2)
    assert list(datasets["listings"].decisions) == ["main", "few"]


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("a/houses.csv.gz", "houses"),
        ("a b; ls {x}.XLSX", "a_b_ls_x"),
        ("..csv", "table"),
        ("preise_m².csv", "preise_m²"),
        ("मकान.csv", "मकान"),
    ],
)
def test_a_file_gives_a_safe_name(path, name):
    assert name_of(path) == name
    assert list(resolve(ROOT, {"data": "t.csv", "target": "y", "name": name}).datasets) == [name]


def test_levels_are_taken_as_typed(tmp_path):
    lines = [
        "read: {missing: [010, NULL, 1.50, -9], day_first: yes}",
        "ordinal: {a: [no, yes], 007: [1_0, 12:30, 2020-01-01]}",
        "examples: [&one {zone: 010, area: 80.5, lift: null}, {<<: *one, zone: off}]",
        "split: {test: 0.10, by: null, order: 'null'}",
        "datasets: {t: {path: t.csv, target: on, study_rows: 1e3}}",
    ]
    (tmp_path / "t.yaml").write_text("\n".join(lines))
    found = resolve(ROOT, config_file.load(tmp_path / "t.yaml")).datasets["t"]
    assert (found.read.missing, found.read.day_first) == (["010", "NULL", "1.50", "-9"], True)
    assert found.ordinal == {"a": ["no", "yes"], "007": ["1_0", "12:30", "2020-01-01"]}
    assert found.examples == [{"zone": z, "area": 80.5, "lift": None} for z in ("010", "off")]
    assert (found.split.test, found.split.by, found.split.order) == (0.1, None, "null")
    assert (found.target, found.study_rows) == ("on", 1000)


def test_null_is_null_on_either_command_line():
    words = ["split={by: null}", "base=null", "target=null", "drop=[null]"]
    expected = {"split": {"by": None}, "base": None, "target": "null", "drop": ["null"]}
    assert config_file.from_pairs(words) == expected
    assert config_file.with_nulls(parse_config(words)) == expected


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("repeat: 3", "unknown key 'repeat'. The nearest is 'repeats'"),
        ("split: {sede: 1}", "unknown key 'split.sede'. The nearest is 'seed'"),
        ("decisions: {a: {rul: aic}}", "'decisions.a.rul'. The nearest is 'rule'"),
        ("repeats: many", "repeats: should be a valid integer"),
        ("repeats: true", "repeats: should be a number"),
        ("rows: [0]", "rows.0: should be greater than or equal to 1"),
        ("selectors: [kbst]", "selectors.0: should be 'kbest'"),
        ("split: {by: a, order: b}", "not both"),
        ("run: [amez]", "no dataset 'amez'. The nearest is 'ames'"),
        ("data: t.csv", "name the column to predict"),
        ("{data: absent.csv, target: y}", "no file 'absent.csv'"),
        ("datasets: {t: {path: t.csv}}", "datasets.t.target is required"),
        ("datasets: {../t: {path: t.csv, target: y}}", "names a folder"),
        ("decisions: {../a: {}}", "../a"),
    ],
)
def test_a_mistake_is_named(given, message):
    with pytest.raises(InputError, match=re.escape(message)):
        resolve(ROOT, yaml.safe_load(given))
