from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.k_curve import k_curve

with Job(snakemake) as job:
    job.save(k_curve(inputs.parts(job)))
