from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.leak import leak

with Job(snakemake) as job:
    job.save(leak(inputs.parts(job)))
