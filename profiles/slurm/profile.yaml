# snakemake --profile profiles/slurm, or earnkeep run ... --profile slurm. See docs/cluster.md.
executor: slurm
jobs: 100
local-cores: 2    # for the rules that only gather tables or draw figures
cores: 4          # the most that one grouped job asks for
retries: 2        # each retry doubles the memory and the run time
latency-wait: 60
# Short jobs go to the queue in groups of this many.
group-components: [sweep=8, studies=8, judgement=8]
# These work without an accounting database too.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 8
