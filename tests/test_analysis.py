"""`analyze`, as a notebook uses it. test_workflow.py holds its numbers against a run's."""

import pandas as pd
import pyarrow as pa
import pytest
from runs import homes

from earnkeep import InputError, analyze

QUICK = {"resamples": {"count": 2}, "cross_validation": {"repeats": 1}}


def test_a_frame_a_file_and_an_arrow_table_give_one_answer(tmp_path):
    table = homes(200)
    table.to_parquet(tmp_path / "t.parquet")
    sources = [tmp_path / "t.parquet", pa.table(table), table.set_axis([7] * 200)]
    expected = analyze(table, "price", **QUICK)
    for source in sources:
        found = analyze(source, "price", **QUICK)
        pd.testing.assert_frame_equal(found.verdicts, expected.verdicts)
        assert found.score == expected.score
    pd.testing.assert_frame_equal(table, homes(200))


def test_nothing_is_computed_until_it_is_asked_for(tmp_path):
    found = analyze(tmp_path / "absent.csv", "y")
    with pytest.raises(InputError, match="cannot be read"):
        found.study("columns")


def test_only_the_score_asks_for_the_test_rows():
    found = analyze(homes(200), "price", **QUICK)
    found.test = found.test_sample = None
    assert "area" in set(found.verdicts["column"]) >= set(found.shortlist["column"])
    assert found.model.predict(homes(5))["prediction"].notna().all()
    assert found.offers.empty


def test_a_mistake_is_named():
    with pytest.raises(InputError, match=r"'repeat'\. The nearest is 'repeats'"):
        analyze(homes(), "price", repeat=2)
    with pytest.raises(InputError, match="not a list"):
        analyze([1, 2], "price").study("columns")
    with pytest.raises(InputError, match="no test score"):
        analyze(homes(), "price", split={"test": 0}).scored("main")


def test_it_shows_itself_and_writes_no_file_but_the_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = analyze(homes(200), "price", rows=["all"], noise={"columns": 10}, **QUICK)
    assert "to predict price" in found._repr_html_()
    assert "<script>alert" not in found._repr_html_()
    found.report("page.html")
    assert [path.name for path in tmp_path.iterdir()] == ["page.html"]
    assert (tmp_path / "page.html").read_text().count("data:image/svg") > 8
