from pathlib import Path

from earnkeep.pipeline import store
from earnkeep.pipeline.job import Job
from earnkeep.table.read import read_table
from earnkeep.table.split import split

with Job(snakemake) as job:
    settings = job.settings
    table = read_table(Path(job.params["table"]), settings.read, **settings.demands())
    parts = split(table, settings.target, settings.split, settings.transform)
    store.write_rows(job.output.cells, table, parts.training.index.to_numpy())
    store.write_rows(job.output.test, table, parts.test.index.to_numpy())
    job.write(splits=parts.table(), layout=parts.training, test_layout=parts.test)
    job.write(facts=parts.counts())
