from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.scores import scores

with Job(snakemake) as job:
    job.save(scores(inputs.training(job), job.settings))
