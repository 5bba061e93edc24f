# snakemake --profile profiles/slurm, or earnkeep run ... --profile slurm. See docs/cluster.md.
__use_yte__: true
__definitions__:
  - from subprocess import getoutput
  - |
    def slurm(key):
        lines = (line.partition("=") for line in getoutput("scontrol show config").splitlines())
        return next((value.split()[0] for name, _, value in lines if name.strip() == key), "0")

jobs: 100
local-cores: 2    # for the rules that only gather tables or draw figures
cores: 2          # the most that one job asks for, and so the least that a node must have
retries: 2        # each retry doubles the memory and the run time
latency-wait: 60
group-components: [sweep=8]  # the parts of a sweep go to the queue in groups of this many

# How to learn that a job has ended. The plugin asks at least every 180 s, and waits for ever for
# a job that Slurm has forgotten in between.
?if slurm("AccountingStorageType") == "accounting_storage/slurmdbd":
  executor: slurm
  slurm-status-command: sacct
  slurm-init-seconds-before-status-checks: 8
?elif int(slurm("MinJobAge")) not in range(1, 240):  # 0 is for ever
  executor: slurm
  slurm-status-command: squeue
  slurm-init-seconds-before-status-checks: 8
?else:
  executor: cluster-sync
  cluster-sync-submit-cmd: srun -n 1 -c {threads} --mem {resources.mem_mb} -t {resources.runtime}
