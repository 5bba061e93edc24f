import numpy as np
import pandas as pd
import pytest

from earnkeep.data.noise import noise_blocks
from earnkeep.pipeline import fingerprint, store


@pytest.mark.parametrize(("rows", "columns"), [(12, 1), (40_000, 3), (30, 0)])
def test_mapped_noise_is_what_any_reader_of_parquet_finds(tmp_path, rows, columns):
    path, wanted = str(tmp_path / "noise.parquet"), np.random.default_rng(0).permutation(rows)[2:]
    store.write_noise(path, noise_blocks(rows, columns, 42))
    expected = np.random.default_rng(42).standard_normal((rows, columns))
    assert np.array_equal(pd.read_parquet(path).to_numpy().ravel(), expected.ravel())
    found = [line.take(np.arange(1, len(wanted))) for line in store.map_noise(path, wanted)]
    assert np.array_equal(np.ravel(found), expected[wanted[1:]].T.ravel())


@pytest.mark.parametrize("hashed_up_to", [0, 2**25])
def test_a_folder_changes_with_each_of_its_parts(tmp_path, monkeypatch, hashed_up_to):
    monkeypatch.setattr(fingerprint, "HASH_UP_TO", hashed_up_to)
    seen = []
    for name, rows in [("a.parquet", 1), ("b.parquet", 1), ("b.parquet", 2), ("_other", 1)]:
        pd.DataFrame({"x": range(rows)}).to_parquet(tmp_path / name)
        seen.append(fingerprint.table(tmp_path))
    assert len(set(seen[:3])) == 3
    assert seen[3] == seen[2]
