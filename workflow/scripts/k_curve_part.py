from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.k_curve import k_curve_part

with Job(snakemake) as job:
    job.save(k_curve_part(inputs.training(job), inputs.part(job), job.settings))
