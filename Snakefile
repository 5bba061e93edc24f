# earnkeep: which columns of a table earn their keep in a linear model. Settings: config.yaml.


include: "workflow/rules/common.smk"
include: "workflow/rules/table.smk"
include: "workflow/rules/in_sample.smk"
include: "workflow/rules/held_out.smk"
include: "workflow/rules/sweeps.smk"
include: "workflow/rules/decisions.smk"
include: "workflow/rules/verdicts.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/targets.smk"


report: "workflow/captions/workflow.rst"


rule all:
    default_target: True
    input:
        [path for name, dataset in plan.datasets.items() for path in everything(name, dataset)],


onstart:
    console.start()


onsuccess:
    console.finish()


onerror:
    console.fail()
