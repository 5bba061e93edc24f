from earnkeep.lessons.junk import junk
from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    job.save(junk(inputs.training(job), job.settings))
