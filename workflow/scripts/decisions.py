from earnkeep.pipeline.job import Job
from earnkeep.studies.decisions import decisions

with Job(snakemake) as job:
    job.write(decisions_test=decisions(job.read_all()))
