"""The bundled datasets with their settings from config.yaml."""

from functools import cache
from pathlib import Path

import pandas as pd
import yaml

from earnkeep import analyze
from earnkeep.data.listings import listings

ROOT = Path(__file__).parents[1]
CONFIG = yaml.safe_load((ROOT / "config.yaml").read_text())


@cache
def table(name):
    entry = CONFIG["datasets"][name]
    return (
        listings(**entry["synthetic"]) if name == "listings" else pd.read_csv(ROOT / entry["path"])
    )


def case(name, **changes):
    entry = {k: v for k, v in CONFIG["datasets"][name].items() if k != "synthetic"}
    return analyze(table(name), **entry | changes)
