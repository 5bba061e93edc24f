# The plan of this run, and the inputs that many rules share.

import os
import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# A checkout runs its own library, whether or not that is installed.
ROOT = Path(workflow.basedir)
if (ROOT / "src").is_dir():
    sys.path.insert(0, str(ROOT / "src"))
    search_path = filter(None, [sys.path[0], os.getenv("PYTHONPATH")])
    os.environ.update(PYTHONPATH=os.pathsep.join(search_path))

from earnkeep.pipeline import catalogue, resources, warm
from earnkeep.pipeline.catalogue import everything
from earnkeep.pipeline.console import Console
from earnkeep.pipeline.plan import COLUMNS, METHOD, PREPARATION, READING, SAMPLING, SPLIT, SWEEP

console = Console(workflow)
plan = console.plan
globals()["script"] = warm.warmed(script, workflow)

ENV = str(ROOT / "envs/earnkeep.yaml")
NOISE = "results/{dataset}/work/training_noise.f64"
TRAINING_CELLS = "results/{dataset}/work/training.parquet"
MAIN = "results/{dataset}/work/facts/decisions/main.json"
# The training rows, and nothing of the test rows.
TRAINING = dict(
    lines="results/{dataset}/work/training.f64",
    layout="results/{dataset}/work/training_layout.parquet",
    schema="results/{dataset}/work/schema.json",
)


wildcard_constraints:
    dataset=r"[\w.-]+",
    decision=r"[\w.-]+",
    rows=r"\d+|all",
    repeats=r"\d+-\d+",
    figure="|".join(catalogue.FIGURES),
    theme="|_dark",
