"""The share of a sweep that one job does, and the shares that another gathers."""

from earnkeep.pipeline import files
from earnkeep.pipeline.job import Job
from earnkeep.selection.sweep import Part
from earnkeep.study import Study


def own_part(job: Job) -> Part:
    rows, (first, last) = job.wildcards.rows, map(int, job.wildcards.repeats.split("-"))
    return Part(None if rows == "all" else int(rows), range(first, last + 1))


def all_parts(job: Job) -> list[Study]:
    pairs = zip(job.input.parts, job.input.part_facts, strict=True)
    return [Study({"part": files.read(table)}, files.read(facts)) for table, facts in pairs]
