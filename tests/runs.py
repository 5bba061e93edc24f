"""Running the real workflow in a folder of a test's own."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).parents[1]
HOSTILE = ["<script>alert(1)</script>", "$x^$", "{wildcard}", "=1+1", "a b; ls"]
TABLE = "my {table} $(x).csv"
CONFIG = {
    "rows": [100],
    "repeats": 2,
    "noise": {"columns": 10, "counts": [5, 10]},
    "resamples": {"count": 3},
    "cross_validation": {"repeats": 1},
    "datasets": {
        "homes": {
            "path": TABLE,
            "target": "price",
            "offers": {"<b>vendor</b>": HOSTILE[:2]},
            "decisions": {"textbook": {"selectors": ["kbest"], "rule": "best", "noise": True}},
            "examples": [{"area": 80, "town": "=Elm"}],
        }
    },
}


def homes(rows=600, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 5)), columns=HOSTILE)
    table["area"] = random.lognormal(4.5, 0.4, rows)
    table["feet"] = (table["area"] * 10.76).round()
    table["town"] = random.choice(["<img src=x onerror=alert(1)>", "=Elm", "None"], rows)
    signal = table["area"] + 30 * (table["town"] == "=Elm") + 10 * table[HOSTILE].sum(axis=1)
    return table.assign(
        price=200 + signal + 0.004 * table["area"] ** 2 + random.normal(0, 10, rows)
    )


class Folder:
    """A working directory with a copy of the checkout, so that a test may edit the code."""

    def __init__(self, path):
        self.path = path

    @classmethod
    def new(cls, path, table=None):
        for name in ("src", "workflow", "profiles", "envs"):
            shutil.copytree(ROOT / name, path / name, ignore=shutil.ignore_patterns("*.nb?"))
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(ROOT / name, path)
        (homes() if table is None else table).to_csv(path / TABLE, index=False)
        (path / "mine.yaml").write_text(yaml.safe_dump(CONFIG))
        return cls(path)

    def copy(self, path):
        return Folder(shutil.copytree(self.path, path))

    def configure(self, change):
        config = yaml.safe_load((self.path / "mine.yaml").read_text())
        change(config)
        (self.path / "mine.yaml").write_text(yaml.safe_dump(config))

    def start(self, *arguments, python=sys.executable, **options):
        command = [python, "-m", "snakemake", *arguments, "--configfile", "mine.yaml"]
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
        return subprocess.Popen(command, cwd=self.path, env=environment, **output | options)

    def run(self, *arguments, succeeds=True, **options):
        process = self.start(*arguments, **options)
        output = process.communicate()[0]
        assert (process.returncode == 0) == succeeds, output
        return output

    def planned(self, *arguments):
        """The jobs that a run would start, as a count for each rule."""
        counts = re.findall(r"^(\w+) +(\d+)$", self.run("-n", *arguments), re.MULTILINE)
        return {rule: int(count) for rule, count in counts if rule not in ("all", "total")}

    def products(self):
        found = [*self.path.glob("results/**/*"), *self.path.glob("figures/**/*")]
        return {
            str(path.relative_to(self.path)): path.read_bytes()
            for path in found
            if path.is_file() and "logs" not in path.parts
        }


def differing(first, second):
    return sorted(
        name for name in first.keys() | second.keys() if first.get(name) != second.get(name)
    )
