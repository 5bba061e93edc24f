from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.twins import twins

with Job(snakemake) as job:
    job.save(twins(inputs.training(job), job.settings))
