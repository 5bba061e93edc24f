from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.shortlist import shortlist

with Job(snakemake) as job:
    job.save(shortlist(inputs.training(job), job.read("main")["columns"], job.settings))
