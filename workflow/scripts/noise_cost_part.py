from earnkeep.lessons.noise_cost import noise_cost_part
from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.pipeline.parts import own_part

with Job(snakemake) as job:
    training = inputs.training(job, job.read("base"))
    job.save(noise_cost_part(training, own_part(job), job.settings))
