"""model.json: every format opens and predicts as it did, and a damaged file is refused.

The models in data/models are of a synthetic table. predicted.csv holds what the release that
saved each one predicted for new.csv; that of format 1 is 0.1.0.
"""

import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from handed_over import in_duckdb, in_sqlite

from earnkeep import InputError, Model
from earnkeep.cli import main
from earnkeep.model.saved import from_json

MODELS = Path(__file__).parent / "data/models"
NEW = pd.read_csv(MODELS / "new.csv")
PREDICTED = pd.read_csv(MODELS / "predicted.csv", index_col="model", keep_default_na=False)
NUMBERS = ["prediction", "low", "high"]
LOST = object()
DAMAGE = [LOST, LOST, None, True, "", "x", "log", "1.5", -1, 0, 99, np.nan, np.inf, [], {}, [[]]]


@pytest.mark.parametrize("name", PREDICTED.index.unique())
def test_a_saved_model_predicts_as_it_did(name, tmp_path, capfd):
    Model.load(MODELS / f"{name}.json").save(tmp_path / "again.json")
    then = PREDICTED.loc[name]
    for path in (MODELS / f"{name}.json", tmp_path / "again.json"):
        now = Model.load(path).predict(NEW)
        np.testing.assert_allclose(now[NUMBERS], then[NUMBERS], rtol=1e-11)
        assert now["caution"].tolist() == then["caution"].tolist()
    main(["formula", str(MODELS / f"{name}.json"), "--sql"])
    expression = capfd.readouterr().out
    for database in (in_sqlite, in_duckdb):
        np.testing.assert_allclose(database(expression, NEW), then["prediction"], rtol=1e-9)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not a model"),
        ("[]", "not a model"),
        ("[" * 100_000, "not a model"),
        ('{"format": 99}', "upgrade"),
        ('{"format": 2}', "damaged"),
    ],
    ids=range(5),
)
def test_other_files_are_refused(tmp_path, text, cause):
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        Model.load(tmp_path / "model.json")


def places(node, path=()):
    """Each value's parent and key. A long list stands by its ends."""
    keys = node if isinstance(node, dict) else sorted({0, len(node) - 1}) if node else ()
    for key in keys:
        yield node, key, (*path, key)
        if isinstance(node[key], dict | list):
            yield from places(node[key], (*path, key))


@pytest.mark.parametrize("name", ["format_1_log", "format_1_kbest", "format_2"])
def test_a_damaged_model_is_refused_or_still_whole(name):
    text, chance, refused = (MODELS / f"{name}.json").read_text(), random.Random(0), 0
    for _ in range(trials := 250):
        saved = json.loads(text)
        parent, key, path = chance.choice(list(places(saved)))
        before, damage = parent[key], chance.choice(DAMAGE)
        if damage is LOST:
            del parent[key]
        else:
            parent[key] = damage
        try:
            model = from_json(saved)
            predicted = model.predict(NEW)
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
            continue
        # What is left is a value that a sound file might hold.
        is_optional = path[0] in ("read", "habits", "gap_codes") or "weighted" in path
        if damage is LOST:
            assert isinstance(parent, list) or is_optional, path
        elif None not in (before, damage) and not is_optional:
            assert isinstance(damage, type(before)) or type(damage) is int, path
        assert np.isfinite(predicted[NUMBERS if model.ranges else "prediction"]).all(axis=None)
        assert model.formula() and model.sql()
    assert refused > trials / 2


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("format_1_log", {"transform": "Log"}),
        ("format_1_log", {"transform": "sqrt"}),
        ("format_1_log", {"derived": [["size", "logg(area)"], ["m", "month(sold)"]]}),
        ("format_1_log", {"derived": [["size", "m"], ["m", "size"]]}),
        ("format_1_log", {"dates": []}),
        ("format_2", {"link": "logit"}),
        ("format_2", {"transform": "log", "link": "identity"}),
        ("format_2", {"effects": []}),
    ],
)
def test_a_model_that_contradicts_itself_is_refused(name, change):
    with pytest.raises(InputError, match="is damaged"):
        from_json(json.loads((MODELS / f"{name}.json").read_text()) | change)
