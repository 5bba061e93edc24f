from earnkeep.answer.verdicts import verdicts
from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    kept = job.read("main")["columns"]
    job.save(verdicts(inputs.training(job), kept, job.decision, job.settings))
