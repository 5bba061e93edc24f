"""However a run ends, the next one arrives at the same bytes as a clean run."""

import contextlib
import os
import random
import resource
import signal
import time

import pytest
from runs import Folder, differing

pytestmark = pytest.mark.xdist_group("built")
KILLED_RUNS = int(os.getenv("EARNKEEP_KILLED_RUNS", "1"))


def kill_after(folder, seconds):
    process = folder.start("-j4", start_new_session=True)
    time.sleep(seconds)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)  # the group that this test has just started
    process.communicate()


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))


@pytest.mark.parametrize("seed", range(KILLED_RUNS))
def test_a_full_disk_and_a_kill_leave_nothing_behind(built, tmp_path, seed):
    clean, folder = built.products(), Folder.new(tmp_path)
    assert "no room to write" in folder.run("-j2", succeeds=False, preexec_fn=limit_file_size)

    kill_after(folder, random.Random(seed).uniform(1, 8))
    whole = {name: content for name, content in folder.products().items() if "partial" not in name}
    assert whole.items() <= clean.items()
    if any((tmp_path / ".snakemake/locks").glob("*")):
        assert "--unlock" in folder.run("-j1", succeeds=False)
        folder.run("--unlock")
    folder.run("-j1" if seed == 0 else "-j4")
    assert differing(clean, folder.products()) == []


def test_an_interruption_gets_one_plain_line(tmp_path):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    folder = Folder.new(tmp_path)
    slow = "import time; print('working', flush=True); time.sleep(60)"
    (tmp_path / "workflow/scripts/split.py").write_text(slow)
    process = folder.start("-j2", start_new_session=True, preexec_fn=as_in_a_terminal)
    next(line for line in process.stdout if line == "working\n")
    os.killpg(process.pid, signal.SIGINT)  # the group that this test has just started
    output = process.communicate()[0]
    assert process.returncode
    assert output.endswith("earnkeep: interrupted. The same command goes on from here.\n")
    assert "Traceback" not in output


def test_a_second_run_in_the_folder_is_turned_away(built, folder):
    first = folder.start("-j2", "--forcerun", "verdicts")
    for line in first.stdout:
        if "Job stats" in line:
            break
    first.send_signal(signal.SIGSTOP)
    try:
        assert "another run is building homes" in folder.run(
            "-j2", "--config", "noise_q=0.5", succeeds=False
        )
    finally:
        first.send_signal(signal.SIGCONT)
    first.communicate()
    assert first.returncode == 0
    assert differing(built.products(), folder.products()) == []
