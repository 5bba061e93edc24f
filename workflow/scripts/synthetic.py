from earnkeep.pipeline.job import Job
from earnkeep.table.listings import listings

with Job(snakemake) as job:
    job.write(table=listings(**job.params["settings"]["synthetic"]))
