from earnkeep.lessons.twins import twins
from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    job.save(twins(inputs.training(job), job.settings))
