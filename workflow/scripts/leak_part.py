from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.pipeline.parts import own_part
from earnkeep.studies.leak import leak_part

with Job(snakemake) as job:
    job.save(leak_part(inputs.training(job), own_part(job), job.settings))
