from earnkeep.lessons.noise_bar import noise_bar
from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    job.save(noise_bar(inputs.training(job), job.settings))
