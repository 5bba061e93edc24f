from earnkeep.data.listings import listings
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    job.write(table=listings(**job.params["settings"]["synthetic"]))
