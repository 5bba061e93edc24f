"""The analysis behind a report's first screen, in one process."""

import json

from benchmarks.tables import Case
from earnkeep.answer.advice import advice
from earnkeep.answer.baselines import baselines
from earnkeep.answer.columns import columns
from earnkeep.answer.decision import decision
from earnkeep.answer.score import score
from earnkeep.answer.shortlist import shortlist
from earnkeep.answer.verdicts import verdicts
from earnkeep.model.fitted import Model
from earnkeep.pipeline.files import to_json
from earnkeep.report.answer import answer


def decide(case, name="main"):
    chosen = case.settings.decisions[name]
    training = case.with_noise if chosen.noise else case.training
    return decision(training, chosen, case.settings, case.habits)


def judge(case, outcome=None):
    kept = (outcome or decide(case)).facts["columns"]
    return verdicts(case.training, kept, case.settings.decisions["main"], case.settings)


def verdicts_of(table, target="y", **settings):
    return judge(Case(table, target, **settings)).tables["verdicts"].set_index("column")


def advise(case, outcome=None):
    kept, main = (outcome or decide(case)).facts["columns"], case.settings.decisions["main"]
    sample = case.training.at_most(case.settings.study_rows, case.settings.sample_seed)
    frame, layout = case.frame.iloc[sample.index], case.parts.training.iloc[sample.index]
    return advice(frame, type(sample).of(frame, case.schema, layout), kept, main, case.settings)


def score_of(case, outcome=None, others=None):
    model = Model.from_json((outcome or decide(case)).model)
    return score(model, others or {}, case.test, case.parts.test, case.settings.score)[0]


class Analysis:
    def __init__(self, table, target, **settings):
        self.case = case = Case(table, target, **settings)
        self.outcome = outcome = decide(case)
        judged, advised = judge(case, outcome), advise(case, outcome)
        self.verdicts = judged.tables["verdicts"].set_index("column")
        self.advice = advised.tables["advice"]
        self.test = score_of(case, outcome)
        metrics = {
            "target": target,
            "split": case.parts.counts(),
            "columns": columns(case.frame, case.parts.target, case.settings)[2],
            "verdicts": judged.facts,
            "shortlist": shortlist(case.training, outcome.facts["columns"], case.settings).facts,
            "baselines": baselines(case.training, case.settings)[1],
            "decisions": {"main": {"model": outcome.facts, "test": self.test}},
        }
        results = {
            "metrics": json.loads(to_json(metrics)),
            "provenance": {"config": case.settings.model_dump()},
            "tables": judged.tables | advised.tables,
        }
        self.answer = answer("table", results)

    def warning(self, words):
        """The one warning on the first screen that holds `words`."""
        (found,) = (beware for beware in self.answer.beware if words in beware.text)
        return found
