import io

import numpy as np
import pandas as pd
import pytest

from earnkeep.pipeline import files, fingerprint, spreadsheet

TEXTS = [
    "=1+1",
    "+x",
    "-x",
    "-E5",
    "-$4.50",
    "@a",
    "'=1",
    "NA",
    "None",
    "007",
    "-5",
    "a,b",
    'say "x"',
    "two\nlines",
]


def test_text_stays_text_in_a_spreadsheet_and_comes_back_unchanged(tmp_path):
    table = pd.DataFrame({"column": TEXTS, "=gain": -0.1})
    files.write(tmp_path / "t.csv", table)
    raw = pd.read_csv(tmp_path / "t.csv", dtype=str, keep_default_na=False)
    assert [cell for cell in [*raw, *raw["column"]] if cell[0] in "=+-@"] == ["-$4.50", "-5"]
    pd.testing.assert_frame_equal(files.read(tmp_path / "t.csv"), table)


def test_tables_are_written_as_pandas_writes_them(monkeypatch):
    monkeypatch.setattr(spreadsheet, "BLOCK_CELLS", 1)
    random = np.random.default_rng(0)
    numbers = random.normal(size=2500) * 10.0 ** random.integers(-20, 20, 2500)
    table = pd.DataFrame({"x": numbers, "whole": numbers.round() % 7, "n": range(2500)})
    table["a, b"] = random.choice(["é", "a;b", 'say "x"', "two\nlines", " ", "", None], 2500)
    table = table.assign(flag=numbers > 0, gaps=np.where(numbers > 0, np.nan, numbers))
    for separator, decimal in [",.", ";,"]:
        spreadsheet.write_csv(table, written := io.BytesIO(), separator, decimal)
        expected = table.to_csv(index=False, sep=separator, decimal=decimal, lineterminator="\n")
        assert written.getvalue().decode() == expected


def test_bytes_need_not_be_text():
    spreadsheet.write_csv(pd.DataFrame({"a": [b"\xff"], "b": None}), written := io.BytesIO())
    assert written.getvalue() == b"a,b\nb'\\xff',\n"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    files.write(tmp_path / "a.json", {"x": float("inf")})
    with pytest.raises(OSError, match="full"), files.atomic(tmp_path / "a.json") as partial:
        partial.write_text("{")
        raise OSError("full")
    assert files.read(tmp_path / "a.json") == {"x": None}
    assert len(list(tmp_path.iterdir())) == 1


def test_a_fingerprint_follows_lazy_imports():
    _, libraries = fingerprint.code(b"from earnkeep.lessons.subsets import subsets")
    assert "numba" in libraries
    assert "matplotlib" not in libraries


def test_under_conda_the_environment_counts_and_not_the_launchers_libraries(tmp_path):
    assert fingerprint.versions(["numpy"], None) == {"numpy": np.__version__}
    (tmp_path / "env.yaml").write_text("dependencies: [numpy]")
    assert list(fingerprint.versions(["numpy"], tmp_path / "env.yaml")) == ["env.yaml"]


def test_floats_are_spelled_as_pandas_spells_them(tmp_path):
    random = np.random.default_rng(0)
    values = random.normal(size=3000) * 10.0 ** random.integers(-20, 20, 3000)
    values = np.r_[values, values.round(), values.round(2), 1e-4, 1e9, -0.0, np.nan, np.inf]
    table = pd.DataFrame({"x": values, "row": range(len(values))})
    files.write(tmp_path / "table.csv", table)
    assert (tmp_path / "table.csv").read_text() == table.to_csv(index=False, lineterminator="\n")
