from earnkeep.lessons.base import base
from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    job.write(base=base(inputs.training(job), job.settings))
