# Figures and the report, which read result tables and compute nothing.


rule figure:
    """Draw one figure in one theme."""
    input:
        unpack(catalogue.figure_files),
        settings=plan.figure_settings(),
    output:
        png=report(
            "figures/{dataset}/{figure}{theme}.png",
            caption="../captions/figure.rst",
            category="{dataset}",
            labels={"figure": "{figure}{theme}"},
        ),
        svg="figures/{dataset}/{figure}{theme}.svg",
    log:
        "results/{dataset}/logs/figure/{figure}{theme}.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    params:
        caption=lambda wildcards: catalogue.FIGURES[wildcards.figure].caption,
    script:
        "../scripts/figure.py"


rule metrics:
    """Gather the headline numbers."""
    input:
        unpack(plan.inputs(catalogue.fact_files)),
        settings=plan.settings(
            "metrics", "target", "transform", "synthetic", extra=plan.listing(catalogue.fact_files)
        ),
    output:
        metrics="results/{dataset}/metrics.json",
    log:
        "results/{dataset}/logs/metrics.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/metrics.py"


rule provenance:
    """Record what the results were made from."""
    input:
        metrics="results/{dataset}/metrics.json",
        settings=plan.settings("provenance", extra=plan.origins),
    output:
        provenance="results/{dataset}/provenance.json",
    log:
        "results/{dataset}/logs/provenance.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/provenance.py"


rule report:
    """Write the page, and the same answer in brief for the terminal."""
    input:
        unpack(plan.inputs(catalogue.report_files)),
        settings=plan.settings("report", extra=catalogue.captions, code=catalogue.TEMPLATES),
    output:
        page=report(
            "results/{dataset}/report.html",
            caption="../captions/report.rst",
            category="{dataset}",
            labels={"figure": "report"},
        ),
        summary="results/{dataset}/work/test_summary.txt",
    log:
        "results/{dataset}/logs/report.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/report.py"
