"""docs/example.md, run as it is written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from runs import ROOT


def test_the_worked_example_runs_and_says_what_happens(tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/example.md").read_text(), re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-ec", "".join(blocks)], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True
    )
    weighed = pd.read_csv(tmp_path / "weighed.csv")
    from_sql = pd.read_csv(tmp_path / "from_sql.csv")
    assert from_sql["mass"].tolist() == pytest.approx(weighed["prediction"].tolist(), rel=1e-9)
    assert set(weighed["caution"][1].split("; ")) == {
        "species has an unseen level",
        "bill_length_mm is missing",
    }
    formula = (tmp_path / "results/penguins/decisions/main/formula.txt").read_text()
    flipper, female, male = (
        float(re.search(pattern, formula)[1])
        for pattern in (r"(\S+) × flipper", r'"female" +(-?\d\S*)', r'"male" +(-?\d\S*)')
    )
    assert formula.startswith("body_mass_g = max(sum, 0)\n")
    assert (flipper, male - female) == pytest.approx((16, 400), rel=0.15)
    assert "island" not in formula
