"""The decisions side by side."""

from itertools import product
from typing import Any

import pandas as pd

HEADER = (
    "decision selector rule k rows noise_kept r2_cross_validated r2_test r2_test_low r2_test_high"
    " rmse_test score_cross_validated score_test score_test_low score_test_high"
)


def decisions(by_name: dict[str, dict[str, Any]]) -> pd.DataFrame:
    rows = [
        found["model"]
        | {"decision": name}
        | {
            f"{m}_cross_validated": found["model"]["cross_validation"].get(m)
            for m in ("r2", "score")
        }
        | {
            f"{measure}_test{bound}": found.get("test", {}).get(measure + bound)
            for measure, bound in product(("r2", "score", "rmse"), ("", "_low", "_high"))
        }
        for name, found in by_name.items()
    ]
    return pd.DataFrame(rows, columns=HEADER.split())
