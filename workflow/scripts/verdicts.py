from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.verdicts import verdicts

with Job(snakemake) as job:
    kept = job.read("main")["columns"]
    job.save(verdicts(inputs.training(job), kept, job.decision, job.settings))
