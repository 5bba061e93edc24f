from earnkeep.answer.decision import decision
from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    outcome = decision(inputs.training(job), job.decision, job.settings, job.read("habits"))
    job.write(**outcome._asdict())
