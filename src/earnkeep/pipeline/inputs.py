"""The rows that a job works on, loaded from what earlier rules wrote."""

import numpy as np
import pandas as pd

from earnkeep import names
from earnkeep.pipeline import files, store
from earnkeep.pipeline.job import Job
from earnkeep.studies.findings import Findings
from earnkeep.studies.sweep import Part
from earnkeep.table import derived
from earnkeep.table.column import USABLE
from earnkeep.table.noise import noise_names
from earnkeep.table.sample import Sample
from earnkeep.table.schema import Schema
from earnkeep.table.split import structure_of


def training(job: Job, columns: list[str] | None = None) -> Sample:
    """The candidates or the given `columns`, then the noise columns if the rule takes them."""
    schema, layout = Schema.from_json(job.read("schema")), job.read("layout")
    wanted = {column.name for column in schema.columns if column.kind in USABLE}
    if columns is not None:
        wanted = set(columns)
    for formula in schema.derived.items():
        everything = [column.name for column in schema.columns]
        wanted |= {names.find(word, everything) or word for word in derived.inputs(*formula)}
    rows = store.read_rows(job.input.training, layout.index, wanted | {schema.target})
    sample = Sample.of(rows, schema, layout)
    sample = sample if columns is None else sample.only(columns)
    return sample.with_noise(_noise(job, layout))


def study_rows(job: Job) -> tuple[pd.DataFrame, Sample]:
    """At most `study_rows` training rows, both as cells and as a sample."""
    schema, layout, settings = (
        Schema.from_json(job.read("schema")),
        job.read("layout"),
        job.settings,
    )
    rows = np.sort(structure_of(layout).draw(settings.study_rows, settings.sample_seed))
    frame = store.read_rows(job.input.training, layout.index[rows], rows=rows)
    return frame, Sample.of(frame, schema, layout.iloc[rows])


def test_rows(job: Job) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The test rows, with the noise columns if the rule takes them, and their layout."""
    layout = job.read("layout")
    frame, columns = store.read_rows(job.input.test, layout.index), _noise(job, layout)
    named = dict(zip(noise_names(len(columns), frame.columns), columns, strict=True))
    return pd.concat([frame, pd.DataFrame(named, index=frame.index)], axis=1), layout


def _noise(job: Job, layout: pd.DataFrame) -> list[np.ndarray]:
    path = job.input.get("noise")
    return store.read_noise(path, layout["noise_row"].to_numpy()) if path else []


def part(job: Job) -> Part:
    rows, (first, last) = job.wildcards.rows, map(int, job.wildcards.repeats.split("-"))
    return Part(None if rows == "all" else int(rows), range(first, last + 1))


def parts(job: Job) -> list[Findings]:
    pairs = zip(job.input.parts, job.input.part_facts, strict=True)
    return [Findings({"part": files.read(table)}, files.read(facts)) for table, facts in pairs]
