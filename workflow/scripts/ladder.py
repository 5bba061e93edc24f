from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.ladder import ladder

with Job(snakemake) as job:
    job.save(ladder(inputs.training(job), job.settings))
