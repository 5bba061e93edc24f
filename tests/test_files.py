import pandas as pd
import pytest

from earnkeep.pipeline import files, fingerprint

TEXTS = ["=1+1", "+x", "-x", "@a", "'=1", "NA", "None", "007", "-5", "a,b", 'say "x"', "two\nlines"]


def test_text_stays_text_in_a_spreadsheet_and_comes_back_unchanged(tmp_path):
    table = pd.DataFrame({"column": TEXTS, "=gain": -0.1})
    files.write(tmp_path / "t.csv", table)
    raw = pd.read_csv(tmp_path / "t.csv", dtype=str, keep_default_na=False)
    assert [cell for cell in [*raw, *raw["column"]] if cell[0] in "=+-@"] == ["-5"]
    pd.testing.assert_frame_equal(files.read(tmp_path / "t.csv"), table)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    files.write(tmp_path / "a.json", {"x": float("inf")})
    with pytest.raises(OSError, match="full"), files.atomic(tmp_path / "a.json") as partial:
        partial.write_text("{")
        raise OSError("full")
    assert files.read(tmp_path / "a.json") == {"x": None}
    assert len(list(tmp_path.iterdir())) == 1


def test_a_fingerprint_follows_imports_inside_functions():
    assert "numba" in fingerprint.code(fingerprint.PACKAGE / "studies/subsets.py")
    assert "matplotlib" not in fingerprint.code(fingerprint.PACKAGE / "studies/subsets.py")
