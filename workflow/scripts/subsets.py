from earnkeep.lessons.subsets import subsets
from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    job.save(subsets(inputs.training(job), job.settings))
