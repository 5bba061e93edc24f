from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.subsets import subsets

with Job(snakemake) as job:
    job.save(subsets(inputs.training(job), job.settings))
