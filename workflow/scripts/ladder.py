from earnkeep.lessons.ladder import ladder
from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    job.save(ladder(inputs.training(job), job.settings))
