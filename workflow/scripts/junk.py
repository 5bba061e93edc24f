from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.junk import junk

with Job(snakemake) as job:
    job.save(junk(inputs.training(job), job.settings))
