# Found beside the Snakefile, and applied on top of any --profile: keep cluster settings out.
scheduler: greedy
rerun-incomplete: true
show-failed-logs: true
# Under --sdm conda, jobs find a checkout's library on PYTHONPATH.
conda-not-block-search-path-envvars: true
