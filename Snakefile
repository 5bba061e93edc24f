# earnkeep: which columns of a table earn their keep in a linear model. Settings: config.yaml.


include: "workflow/rules/common.smk"
include: "workflow/rules/steps.smk"
include: "workflow/rules/targets.smk"


report: "workflow/captions/workflow.rst"


rule all:
    default_target: True
    input:
        plan.everything(),


onstart:
    this_run.start()


onsuccess:
    this_run.finish()


onerror:
    this_run.fail()
