from earnkeep.lessons.k_curve import k_curve
from earnkeep.pipeline.job import Job
from earnkeep.pipeline.parts import all_parts

with Job(snakemake) as job:
    job.save(k_curve(all_parts(job)))
