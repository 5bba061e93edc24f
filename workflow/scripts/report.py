from earnkeep.pipeline.job import Job
from earnkeep.report.answer import answer
from earnkeep.report.page import page
from earnkeep.report.summary import summary

with Job(snakemake) as job:
    results = job.read_all()
    found = answer(job.wildcards.dataset, results)
    job.write(page=page(found, results, job.params["captions"]), summary=summary(found))
