from earnkeep.answer.score import score
from earnkeep.model.fitted import Model
from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    model = Model.from_json(job.read("model"))
    baselines = {name: Model.from_json(saved) for name, saved in job.read("baselines").items()}
    scores, predictions = score(model, baselines, *inputs.test_rows(job), job.settings.score)
    job.write(scores=scores, predictions=predictions)
