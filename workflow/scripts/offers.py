from earnkeep.pipeline.job import Job
from earnkeep.pipeline.parts import all_parts
from earnkeep.studies.offers import offers

with Job(snakemake) as job:
    job.save(offers(all_parts(job)))
