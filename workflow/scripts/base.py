from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.base import base

with Job(snakemake) as job:
    job.write(base=base(inputs.training(job), job.settings))
