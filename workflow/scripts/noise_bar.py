from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.noise_bar import noise_bar

with Job(snakemake) as job:
    job.save(noise_bar(inputs.training(job), job.settings))
