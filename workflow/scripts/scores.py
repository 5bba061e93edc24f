from earnkeep.lessons.scores import scores
from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    job.save(scores(inputs.training(job), job.settings))
