# A rule for each step of each dataset. src/earnkeep/pipeline/steps.py lists them:
#
#   table ─┬─ answer, decide_NAME ─┬─ score ───┬─ *_figures ─ report
#          ├─ studies ─────────────┘           │
#          ├─ ladder ──────────────────────────┤
#          ├─ offers_part ─ offers ────────────┤
#          └─ noise ─ sweep_part ─ sweeps ─────┘

for each in plan.rules:

    rule:
        name:
            each.name
        input:
            each.reads,
            order=each.order,
        output:
            list(each.outputs),
            receipt=each.receipt,
        log:
            each.log,
        wildcard_constraints:
            rows=r"\d+|all",
            repeats=r"\d+-\d+",
        priority: each.step.priority
        group:
            each.group
        localrule: each.step.is_local
        conda:
            str(ROOT / "envs/earnkeep.yaml")
        threads: each.step.threads
        resources:
            **each.resources,
        params:
            command=each.command,
        shell:
            "{params.command:q}"
