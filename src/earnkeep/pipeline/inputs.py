"""The rows that a job works on, loaded from what earlier rules wrote."""

import numpy as np
import pandas as pd

from earnkeep.data.noise import noise_names
from earnkeep.data.sample import Sample
from earnkeep.data.schema import Schema
from earnkeep.data.split import structure_of
from earnkeep.pipeline import store
from earnkeep.pipeline.job import Job


def training(job: Job, columns: list[str] | None = None) -> Sample:
    """The candidates or the given `columns`, then the noise columns if the rule takes them."""
    schema, layout = Schema.from_json(job.read("schema")), job.read("layout")
    sample = Sample.of_lines(list(store.map_lines(job.input.lines, len(layout))), schema, layout)
    sample = sample if columns is None else sample.only(columns)
    noise = job.input.get("noise")
    return sample.with_noise(list(store.map_lines(noise, len(layout)))) if noise else sample


def study_rows(job: Job) -> tuple[pd.DataFrame, Sample]:
    """At most `study_rows` training rows, both as cells and as a sample."""
    layout, settings = job.read("layout"), job.settings
    rows = np.sort(structure_of(layout).draw(settings.study_rows, settings.sample_seed))
    frame = store.read_rows(job.input.cells, layout.index[rows], rows)
    return frame, Sample.of(frame, Schema.from_json(job.read("schema")), layout.iloc[rows])


def test_rows(job: Job) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The test rows, with the noise columns if the rule takes them, and their layout."""
    layout = job.read("layout")
    frame = store.read_rows(job.input.test, layout.index)
    if path := job.input.get("noise"):
        noise = store.read_rows(path, layout.index, layout["noise_row"].to_numpy())
        noise.columns = noise_names(noise.shape[1], frame.columns)
        frame = pd.concat([frame, noise], axis=1)
    return frame, layout
