from earnkeep.pipeline.job import Job
from earnkeep.pipeline.parts import all_parts
from earnkeep.studies.leak import leak

with Job(snakemake) as job:
    job.save(leak(all_parts(job)))
