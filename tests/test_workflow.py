"""What a run makes, and what the next one makes again."""

import io
import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from runs import CONFIG, TABLE, Folder, differing, homes

from earnkeep import analyze, catalogue
from earnkeep.model.saved import to_json
from earnkeep.pipeline import files, spreadsheet

pytestmark = pytest.mark.xdist_group("built")


def computing(planned):
    return {rule for rule in planned if rule != "report" and not re.search("^only_|_figures", rule)}


def test_a_run_ends_with_the_answer_and_a_second_does_nothing(built, folder):
    again = folder.run("-j8")
    assert "Nothing to be done" in again
    for output in (built.output, again):
        assert re.search(r"homes: Keep \d of 8 columns to predict price", output)
        assert re.search(r"R² 0\.\d+ .* on 120 test rows", output)
        assert "results/homes/report.html" in output
    assert len(built.output[: built.output.index("homes: Keep")].splitlines()) < 10


def test_analyze_gives_the_numbers_of_a_run(built):
    entry = CONFIG["datasets"]["homes"]
    settings = {k: v for k, v in (CONFIG | entry).items() if k not in ("datasets", "path")}
    found, results = analyze(built.path / TABLE, **settings), built.path / "results/homes"
    found.name = "homes"
    for study in catalogue.studies(found.settings):
        for name, table in found.study(study).tables.items():
            written = io.BytesIO()
            spreadsheet.write_csv(table, written)
            assert written.getvalue() == (results / f"{name}.csv").read_bytes(), name
    assert found.metrics == files.read(results / "metrics.json")
    assert found.score == files.read(results / "decisions/main/test.json")
    assert (
        files.to_json(to_json(found.model)) == (results / "decisions/main/model.json").read_text()
    )
    drawn = (built.path / "figures/homes/effects.png").read_bytes()
    assert found.figure("effects", "light")["png"] == drawn


def test_predictions_from_the_saved_model_are_those_behind_the_test_score(built):
    results = built.path / "results/homes"
    command = [sys.executable, "-m", "earnkeep", "predict", results / "decisions/main/model.json"]
    done = subprocess.run([*command, built.path / TABLE], capture_output=True, check=True)
    assert b"Predicted 'price' for 600 rows" in done.stderr
    test_rows = pd.read_csv(results / "splits.csv").query("part == 'test'")["row"]
    priced = pd.read_csv(io.BytesIO(done.stdout)).loc[test_rows]
    r2 = 1 - np.mean((priced["prediction"] - priced["price"]) ** 2) / priced["price"].var(ddof=0)
    assert r2 == pytest.approx(files.read(results / "decisions/main/test.json")["r2"], abs=1e-9)


def test_only_the_score_rule_takes_the_test_rows(folder):
    jobs = folder.run("-n", "--forceall").split("rule ")
    takers = {job.split(":")[0] for job in jobs if re.search(r"input:.*work/test\.f64", job)}
    assert takers == {"score"}


def test_scrambling_the_test_rows_changes_only_the_test_scores(built, tmp_path):
    table, random = homes(), np.random.default_rng(1)
    rows = pd.read_csv(built.path / "results/homes/splits.csv").query("part == 'test'")["row"]
    for column in table:
        table.loc[rows, column] = random.permutation(table.loc[rows, column])
    table.loc[rows[:20], ["town", "area", "price"]] = ["a new town", np.nan, -1e6]
    table["feet"] = table["feet"].astype(int).astype(str).mask(table.index == rows.iloc[0], "136A")
    scrambled = Folder.new(tmp_path, table)
    scrambled.run("-j2")
    changed = differing(built.products(), scrambled.products())
    assert "results/homes/decisions/main/test.json" in changed
    untold = {path.rpartition("/")[2] for path in changed} - {"metrics.json", "report.html"}
    assert {name for name in untold if "test" not in name} == {"provenance.json"}  # the checksum


def test_a_new_row_count_runs_only_its_jobs_and_going_back_recomputes_none(folder):
    folder.configure(lambda config: config.update(rows=[100, 50]))
    planned = folder.planned()
    assert computing(planned) == {"sweep_part", "sweeps", "offers_part", "offers"}
    assert planned["sweep_part"] == 1

    table = "results/homes/k_curve.csv"
    before = (folder.path / table).read_bytes()
    folder.run("-j2", table, "--config", "rows=[50,70]", "repeats=3")
    assert set(pd.read_csv(folder.path / table)["rows"]) == {50, 70}
    folder.configure(lambda config: config.update(rows=[100]))
    assert folder.planned(table) == {"sweeps": 1}
    folder.run("-j2", table, "--config", "repeats_per_job=1")
    assert (folder.path / table).read_bytes() == before


def test_a_new_noise_seed_leaves_the_splits_alone(folder):
    folder.configure(lambda config: config["noise"].update(seed=1))
    # Of the decisions, only the one that is offered noise.
    assert computing(folder.planned()) == {
        *("noise", "sweep_part", "sweeps", "offers_part", "offers", "decide_textbook", "score")
    }


@pytest.mark.parametrize(
    ("module", "rerun", "spared"),
    [
        ("report/figures/leak.py", {"sweep_figures": 1, "report": 1}, None),
        ("report/templates/report.css", {"report": 1}, None),
        ("linear/basis.py", {"sweep_part": 1, "answer": 1}, {"table", "noise"}),
        ("report/figures/sheet.py", {"answer_figures": 1}, {"answer", "score", "sweeps"}),
        ("lessons/twins.py", {"studies": 1}, {"answer", "sweep_part"}),
    ],
)
def test_editing_code_reruns_what_depends_on_it(folder, module, rerun, spared):
    with (folder.path / "src/earnkeep" / module).open("a") as source:
        source.write("\n")
    planned = folder.planned()
    if spared is None:
        assert planned == rerun
    else:
        assert rerun.items() <= planned.items()
        assert not spared & set(planned)


def test_editing_one_method_of_the_analysis_reruns_only_its_step(folder):
    source = folder.path / "src/earnkeep/analysis.py"
    source.write_text(source.read_text().replace("return leak(", "return (leak)("))
    (folder.path / "src/earnkeep/pipeline/__main__.py").touch()  # as a reinstall does
    assert folder.planned() == {"sweeps": 1, "sweep_figures": 1, "report": 1}


def test_an_added_rule_reruns_when_its_params_or_its_command_change(folder):
    snakefile = folder.path / "Snakefile"
    rule = """
rule mine:
    input: "results/homes/verdicts.csv"
    output: "mine.txt"
    params: repeats=config["repeats"], seed=config["split"]["seed"], own=config["custom"].get("own")
    shell: "echo {params} > {output}"
"""
    snakefile.write_text(snakefile.read_text() + rule)
    folder.run("-j1", "mine")
    assert folder.planned("mine") == {}
    folder.run("-j1", "mine", "--config", "repeats=7", "custom={own: x}")
    assert (folder.path / "mine.txt").read_text() == "7 42 x\n"
    snakefile.write_text(snakefile.read_text().replace("echo", "echo also"))
    assert folder.planned("mine", "--config", "repeats=7", "custom={own: x}") == {"mine": 1}


def test_a_dry_run_changes_no_file_outside_snakemakes_folder(folder):
    def state():
        paths = [p for p in folder.path.rglob("*") if not {".snakemake", "src"} & set(p.parts)]
        return {path: path.stat().st_mtime_ns for path in paths}

    before = state()
    assert "answer" in folder.planned("--config", "noise_q=0.5")
    assert "table" in folder.planned("--config", f"data={TABLE}", "target=area")
    assert state() == before
    assert folder.planned() == {}


def test_touch_declares_the_results_up_to_date(folder):
    before = folder.products()
    folder.configure(lambda config: config.update(noise_q=0.5, leak={"k": 3}))
    folder.run("-j1", "--touch")
    shutil.rmtree(folder.path / ".snakemake")
    assert folder.planned() == {}
    assert differing(before, folder.products()) == []


def test_a_partial_run_leaves_nothing_about_the_old_target(folder):
    folder.configure(lambda config: config["datasets"]["homes"].update(target="feet"))
    output = folder.run("-j2", "results/homes/verdicts.csv")
    assert "results/homes is about 'price'" in output
    published = [p for p in folder.products() if "/work/" not in p and not p.endswith(".earnkeep")]
    untouched = [p for p in published if (folder.path / p).stat().st_mtime < started(folder)]
    assert "results/homes/decisions/main/model.json" in published
    assert untouched == []


def started(folder):
    return (folder.path / "mine.yaml").stat().st_mtime


def test_an_older_file_rebuilds_its_dataset_and_no_other(folder):
    homes(seed=1).to_csv(folder.path / "other.csv", index=False)
    other = {"path": "other.csv", "target": "price"}
    folder.configure(lambda config: config["datasets"].update(other=other))
    folder.run("-j2", "results/other/splits.csv")
    homes(seed=2).to_csv(folder.path / "other.csv", index=False)
    os.utime(folder.path / "other.csv", (1e9, 1e9))
    assert folder.planned("results/other/splits.csv", "results/homes/report.html") == {
        "table_other": 1
    }


def test_changed_settings_are_noticed_without_snakemakes_records(folder):
    shutil.rmtree(folder.path / ".snakemake")
    assert folder.planned() == {}
    folder.configure(lambda config: config.update(halves={"seed": 9}))
    assert computing(folder.planned()) == {"studies", "score"}


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ({"base": ["feet"]}, "sweep_part"),
        ({"twins": {"size": ["area", "feet"]}}, "studies"),
        ({"offers": {"map": ["town"]}}, "offers_part"),
        ({"examples": [{"area": 9}]}, "answer"),
    ],
)
def test_naming_other_columns_reruns_that_study(folder, change, rule):
    folder.configure(lambda config: config["datasets"]["homes"].update(change))
    planned = folder.planned()
    assert {rule, "report"} <= set(planned)
    assert not {"table", "noise"} & set(planned)


def test_a_dropped_decision_leaves_the_report_and_the_folder(folder):
    folder.configure(lambda config: config["datasets"]["homes"].pop("decisions"))
    folder.run("-j2")
    assert not (folder.path / "results/homes/decisions/textbook").exists()
    for name in ("report.html", "metrics.json", "decisions_test.csv"):
        assert not re.search(
            "(?<!the )textbook", (folder.path / "results/homes" / name).read_text()
        )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"twins": {"t": ["aera"]}},
            "homes: twins.t: there is no column 'aera'. The nearest is 'area'",
        ),
        ({"base": ["feet"], "drop": ["feet"]}, "homes: base: 'feet' is set aside"),
        ({"target": "prise"}, "homes: target: there is no column 'prise'. The nearest is 'price'"),
        ({"repeat": 1}, "config: unknown key 'datasets.homes.repeat'"),
    ],
)
def test_a_mistake_gives_one_plain_message_and_damages_nothing(folder, change, message):
    before = folder.products()
    folder.configure(lambda config: config["datasets"]["homes"].update(change))
    output = folder.run("-j8", succeeds=False)
    assert output.count(message) == 1
    assert not re.search("Traceback|Exception|Error", output)
    assert [path for path in differing(before, folder.products()) if "/work/" not in path] == []
    assert message in folder.run("-j8", succeeds=False)


def test_provenance_holds_the_config_the_checksum_and_the_versions(built):
    provenance = json.loads((built.path / "results/homes/provenance.json").read_text())
    checksum = subprocess.check_output(["sha256sum"], input=(built.path / TABLE).read_bytes())
    assert provenance["inputs"] == {TABLE: {"sha256": checksum.split()[0].decode()}}
    assert provenance["config"]["split"]["seed"] == 42
    assert provenance["versions"]["numpy"] == np.__version__


def test_snakemakes_own_report_has_the_captions(folder):
    folder.run("--report", "whole.html")
    assert "What noise columns cost" in (folder.path / "whole.html").read_text()
