from earnkeep.answer.advice import advice
from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    frame, sample = inputs.study_rows(job)
    job.save(advice(frame, sample, job.read("main")["columns"], job.decision, job.settings))
