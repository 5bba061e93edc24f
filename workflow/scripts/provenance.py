from earnkeep.pipeline.job import Job
from earnkeep.pipeline.provenance import provenance

with Job(snakemake) as job:
    job.write(provenance=provenance(job.params))
