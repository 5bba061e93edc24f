from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.noise_cost import noise_cost_part

with Job(snakemake) as job:
    training = inputs.training(job, job.read("base"))
    job.save(noise_cost_part(training, inputs.part(job), job.settings))
