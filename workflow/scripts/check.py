from earnkeep.pipeline.job import Job
from earnkeep.table.schema import Schema

with Job(snakemake) as job:
    job.write(checked=Schema.from_json(job.read("schema")).check(job.params["settings"]))
