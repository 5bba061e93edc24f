"""Where each result of an `Analysis` is saved.

A key names a result and its arguments, as in `("decision", "main")`. The word before a file's
suffix names the part that it holds: a table of a study, or a field. One file is the whole result.
"""

import re

from earnkeep.catalogue import STUDIES

Key = tuple[str, ...]
PART = "{rows}/{repeats}"  # the wildcards of a sweep
FACTORS, NOISE_FACTORS = "factors", "noise_factors"  # the two passes over a tall table

FILES = {
    "synthetic": "synthetic.csv",
    "checksum": "work/test_checksum.txt",
    "habits": "work/habits.json",
    "remarks": "work/test_remarks.json",
    "target": "work/target.json",
    "layout": "work/layout.arrow",
    "test_layout": "work/test_layout.arrow",
    "test_sample": "work/test.f64",
    "schema": "work/schema.json",
    "training": "work/training.f64",
    "noise": "noise.parquet",
    "shard": "work/factors/{0}/{1}.npz",
    "decision": "decisions/{0}/choice.json decisions/{0}/candidates.csv decisions/{0}/model.json"
    " decisions/{0}/weights.csv decisions/{0}/effects.csv decisions/{0}/examples.csv"
    " decisions/{0}/formula.txt work/decisions/{0}/facts.json",
    "scored": "decisions/{0}/test.json decisions/{0}/test_predictions.csv"
    " work/decisions/{0}/test_shown.csv",
    "baselines": "ridge.json work/baselines/models.json work/baselines/facts.json",
    "sweep_part": "work/sweeps/{0}.json",
    "offers_part": "work/offers/{0}.json",
    "metrics": "metrics.json",
    "provenance": "provenance.json",
    "page": "report.html",
    "summary": "work/test_summary.txt",
} | {
    f"{name}_study": " ".join(f"{table}.csv" for table in study.tables.split())
    + f" work/{study.tables.split()[0]}.facts.json"
    for name, study in STUDIES.items()
}


def of(dataset: str, key: Key) -> dict[str, str]:
    """The files of a result, by the part that each holds. None, if it is never saved."""
    name, *arguments = key
    if name == "figure":
        figure, theme = arguments
        stem = f"figures/{dataset}/{figure}{'' if theme == 'light' else f'_{theme}'}"
        return {"png": f"{stem}.png", "svg": f"{stem}.svg"}
    return {
        re.split("[/.]", file)[-2]: f"results/{dataset}/{file}".format(*arguments)
        for file in FILES.get(name, "").split()
    }


def every(dataset: str, keys: list[Key]) -> list[str]:
    return [path for key in keys for path in of(dataset, key).values()]
