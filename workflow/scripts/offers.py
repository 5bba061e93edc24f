from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.offers import offers

with Job(snakemake) as job:
    job.save(offers(inputs.parts(job)))
