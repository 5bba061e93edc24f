# Found beside the Snakefile, and applied on top of any --profile: keep cluster settings out.
scheduler: greedy
# Settings and code reach each job as an input file (src/earnkeep/pipeline/plan.py).
rerun-triggers: [mtime]
rerun-incomplete: true
show-failed-logs: true
# Under --sdm conda, jobs find a checkout's library on PYTHONPATH.
conda-not-block-search-path-envvars: true
