from dataclasses import asdict
from pathlib import Path

from earnkeep.data.intake import take_in
from earnkeep.pipeline import store
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    settings = job.settings
    table, parts, habits, _ = take_in(Path(job.params["table"]), settings)
    store.write_rows(job.output.cells, table, parts.training.index.to_numpy())
    store.write_rows(job.output.test, table, parts.test.index.to_numpy())
    job.write(splits=parts.table(), layout=parts.training, test_layout=parts.test)
    job.write(facts=parts.counts(), habits=habits, target=asdict(parts.target))
