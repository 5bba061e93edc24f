from earnkeep.answer.baselines import baselines
from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    models, facts = baselines(inputs.training(job), job.settings)
    job.write(models=models, ridge=models["ridge"], facts=facts)
