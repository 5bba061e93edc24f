import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from runs import ROOT, homes

from earnkeep import analyze
from earnkeep.cli import main
from earnkeep.pipeline.resolve import resolve


@pytest.fixture
def earnkeep(tmp_path):
    def run(*arguments, succeeds=True):
        command = [sys.executable, "-m", "earnkeep", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode == 0) == succeeds, done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    return run


def test_two_tables_with_one_name_keep_their_own_results(earnkeep, tmp_path):
    for folder, rows in [("a", 50), ("b", 70)]:
        (tmp_path / folder).mkdir()
        table = homes(rows).rename(columns={"price": "007: [net]"})
        table.to_csv(tmp_path / folder / "t.csv", index=False)
        earnkeep("run", f"{folder}/t.csv", "--target", "007: [net]", "only_columns")
    assert [len(pd.read_csv(path)) for path in sorted(tmp_path.glob("results/*/splits.csv"))] == [
        50,
        70,
    ]
    (tmp_path / "b.yaml").write_text(earnkeep("init", "b/t.csv", "--target", "007: [net]"))
    earnkeep("run", "only_columns", "--configfile", "b.yaml")
    assert len(pd.read_csv(tmp_path / "results/t/splits.csv")) == 50


def test_no_result_is_overwritten_by_another_question(earnkeep, tmp_path):
    def folders_after(table, target):
        earnkeep("run", table, "--target", target, "only_columns")
        return sorted(path.parent.name for path in tmp_path.glob("results/*/columns.csv"))

    homes(50).to_csv(tmp_path / "t.csv", index=False)
    earnkeep("run", "t.csv", "--target", "prise", succeeds=False)
    assert folders_after("t.csv", "price") == ["t"]
    assert folders_after("t.csv", "area") == ["t", "t-area"]
    homes(60).to_csv(tmp_path / "t.csv", index=False)
    assert folders_after("t.csv", "PRICE") == ["t", "t-area"]
    assert len(pd.read_csv(tmp_path / "results/t/splits.csv")) == 60
    (tmp_path / "t.csv").unlink()
    homes(70).to_csv(tmp_path / "t.txt", index=False)
    assert len(folders_after("t.txt", "price")) == 3
    assert len(pd.read_csv(tmp_path / "results/t/splits.csv")) == 60


def test_a_directory_a_weight_and_any_script_in_a_name(earnkeep, tmp_path):
    homes(50).to_csv(tmp_path / "मकान.csv", index=False)
    (tmp_path / "old.html").write_text("an earlier report")
    where = ["--directory", "out", "--weight", "feet"]
    earnkeep("run", "मकान.csv", "--target", "price", "only_columns", *where)
    assert '"weight": "feet"' in (tmp_path / "out/results/मकान/work/schema.json").read_text()
    earnkeep("run", "--report", "old.html", "--target", "price", *where, "मकान.csv", "only_columns")
    assert "Snakemake" in (tmp_path / "old.html").read_text()
    assert {path.name for path in tmp_path.iterdir()} == {"मकान.csv", "old.html", "out"}


def test_a_users_own_files_are_left_alone(earnkeep, tmp_path):
    homes(50).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "config.yaml").write_text("mine: true")
    (tmp_path / "figures/t").mkdir(parents=True)
    (tmp_path / "figures/t/leak.png").write_text("mine")
    assert "did not write" in earnkeep("run", "t.csv", "--target", "price", succeeds=False)
    earnkeep("run", "--target", "price", "t.csv", "--name", "u", "-n")
    assert (tmp_path / "figures/t/leak.png").read_text() == "mine"
    assert (tmp_path / "config.yaml").read_text() == "mine: true"


def test_a_bad_table_gives_one_message(earnkeep, tmp_path):
    (tmp_path / "t.csv").write_text("y,a,y\n" + "1,2,3\n" * 20)
    output = earnkeep("run", "t.csv", "--target", "y", succeeds=False)
    assert output.strip().splitlines()[-1].startswith("earnkeep: t: t.csv:")
    assert output.count("'y'") == 1


def test_a_read_setting_reaches_the_run(earnkeep, tmp_path):
    (tmp_path / "t.csv").write_text("y;a\n" + "".join(f"{n};{n % 7 + 1},500\n" for n in range(30)))
    command = ["run", "t.csv", "--target", "y", "results/t/work/habits.json"]
    assert "could be 1.5 or 1500" in earnkeep(*command, succeeds=False)
    earnkeep(*command, "--read", "decimal=,")
    assert '"decimal": ","' in (tmp_path / command[-1]).read_text()


def test_a_table_of_far_more_columns_than_rows_runs_whole(earnkeep, tmp_path):
    X = np.random.default_rng(0).normal(size=(200, 5001))
    X[:, -1] += 2 * X[:, 7] - 2 * X[:, 4321]
    pd.DataFrame(X.round(4)).add_prefix("x").to_csv(tmp_path / "t.csv", index=False)
    assert "Keep 2 of 5,000 columns" in earnkeep("run", "t.csv", "--target", "x5000")


def test_a_setting_given_twice_is_refused(earnkeep, tmp_path):
    lines = ["path: t.csv", "target: y", "derived: {a2: a**2}", "derived: {b2: b**2}"]
    (tmp_path / "t.yaml").write_text("\n    ".join(["datasets:\n  t:", *lines]))
    output = earnkeep("run", "--configfile", "t.yaml", succeeds=False)
    assert "t.yaml: 'derived' is set twice, in lines 5 and 6" in output


def test_init_prints_a_config_that_changes_nothing(tmp_path, capsys):
    table = homes().assign(id=range(600), **{"two\nlines # no": 1})
    table.to_csv(tmp_path / "t.csv", index=False)
    main(["init", str(tmp_path / "t.csv"), "--target", "PRICE"])
    printed = capsys.readouterr().out
    assert "# - id  # identifier" in printed
    dataset = resolve(ROOT, yaml.safe_load(printed)).datasets["t"]
    configured = analyze(table, dataset.target, columns=dataset.columns)
    assert configured.training.columns == analyze(table, "price").training.columns
