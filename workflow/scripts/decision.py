from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.decision import decision

with Job(snakemake) as job:
    job.write(**decision(inputs.training(job), job.decision, job.settings)._asdict())
