from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.offers import offers_part

with Job(snakemake) as job:
    job.save(offers_part(inputs.training(job), inputs.part(job), job.settings))
