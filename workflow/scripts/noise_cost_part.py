from earnkeep.lessons.sweeps import sweep_part
from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.pipeline.parts import own_part

with Job(snakemake) as job:
    job.save(
        sweep_part(inputs.training(job), own_part(job), job.read("base"), job.settings)[
            "noise_cost"
        ]
    )
