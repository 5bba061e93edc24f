from earnkeep.answer.offers import offers
from earnkeep.pipeline.job import Job
from earnkeep.pipeline.parts import all_parts

with Job(snakemake) as job:
    job.save(offers(all_parts(job)))
