from earnkeep.answer.decisions import decisions
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    job.write(decisions_test=decisions(job.read_all()))
