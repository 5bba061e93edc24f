from earnkeep.lessons.leak import leak
from earnkeep.pipeline.job import Job
from earnkeep.pipeline.parts import all_parts

with Job(snakemake) as job:
    job.save(leak(all_parts(job)))
