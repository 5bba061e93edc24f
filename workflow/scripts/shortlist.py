from earnkeep.answer.shortlist import shortlist
from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    job.save(shortlist(inputs.training(job), job.read("main")["columns"], job.settings))
