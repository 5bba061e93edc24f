"""The decisions side by side."""

from typing import Any

import pandas as pd

HEADER = (
    "decision selector rule k rows noise_kept r2_cross_validated r2_test r2_test_low r2_test_high"
    " rmse_test"
)


def decisions(by_name: dict[str, dict[str, Any]]) -> pd.DataFrame:
    rows = [
        found["model"]
        | {"decision": name, "r2_cross_validated": found["model"]["cross_validation"].get("r2")}
        | {
            f"{measure}_test{bound}": found.get("test", {}).get(measure + bound)
            for measure, bound in [("r2", ""), ("r2", "_low"), ("r2", "_high"), ("rmse", "")]
        }
        for name, found in by_name.items()
    ]
    return pd.DataFrame(rows, columns=HEADER.split())
