import csv
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from os import killpg

import numpy as np
import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.body.trials_file import read_trials, trials_to_csv
from selfmodel_ros.cli.main import main
from selfmodel_ros.modeling.paper.variants import one_or_two_down
from selfmodel_ros.physics.statics import Statics
from selfmodel_ros.robots.watch import Safety
from selfmodel_ros.studies.paper.plan import Plan
from selfmodel_ros.studies.paper.results import Results
from selfmodel_ros.studies.paper.target import TargetRobot
from selfmodel_ros.studies.paper.trial import run_trial

STARFISH = load_body("starfish")
SMALL = ["--methods", "base,iv", "--trials", "2", "--actions", "2", "--seed", "5"]


def study(*words):
    return main(["study", *map(str, words)])


def contents(folder, pattern="**/*.*"):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob(pattern)}


def rows_of(folder):
    return list(csv.DictReader((folder / "study.csv").read_text().splitlines()))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    assert study(*SMALL, "--workers", 1, "--out", folder) == 0
    return folder


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr("selfmodel_ros.studies.paper.study.figures", lambda results: [])


@pytest.fixture
def made_up_recording(tmp_path):
    actions = one_or_two_down(STARFISH)[[0, 1, 11]]
    tilts = Statics().tilts([STARFISH], actions)[0]
    path = tmp_path / "recording.csv"
    path.write_text(trials_to_csv([Trial(tuple(a), tuple(t)) for a, t in zip(actions, tilts, strict=True)]))
    return path


def test_a_study_writes_its_numbers_figures_and_claims(finished):
    rows = rows_of(finished)
    assert [(row["method"], row["seed"], row["cycle"]) for row in rows] == [
        (method, seed, cycle) for method in ("base", "iv") for seed in "56" for cycle in "12"
    ]
    assert all(bool(row["disagreement_deg2"]) == (row["cycle"] == "2") for row in rows)
    assert all(bool(row["lowered"]) == (row["method"] == "iv") for row in rows)
    assert all(abs(float(row["command_8"])) == 30 and row["roll"] for row in rows[4:])
    for name in ("3d", "4", "5", "6", "7"):
        assert (finished / f"figure{name}.png").read_bytes().startswith(b"\x89PNG")
        assert f"Figure {name}:" in (finished / f"figure{name}.svg").read_text()
    mean = np.mean([float(row["objective_error_cm"]) for row in rows[5::2]])
    assert f"| iv | {mean:.2f} [" in (finished / "claims.md").read_text()


def test_a_killed_study_on_two_workers_resumes_to_the_same_numbers(finished, tmp_path, no_figures):
    command = [sys.executable, "-m", "selfmodel_ros", "study", *SMALL, "--workers", "2", "--out", tmp_path]
    with subprocess.Popen(command, start_new_session=True) as process:
        try:
            while process.poll() is None and not list(tmp_path.glob("trials/*.json")):
                time.sleep(0.02)
        finally:
            with suppress(ProcessLookupError):
                killpg(process.pid, signal.SIGKILL)
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("trials/*.json")}
    assert kept and process.returncode == -signal.SIGKILL
    (tmp_path / "trials" / "iv-002.json").unlink(missing_ok=True)  # in case the kill came late
    kept.pop(tmp_path / "trials" / "iv-002.json", None)
    assert study("--resume", tmp_path, "--workers", 1) == 0
    assert contents(tmp_path, "trials/*.json") == contents(finished, "trials/*.json")
    assert rows_of(tmp_path) == rows_of(finished)
    assert kept == {path: path.stat().st_mtime_ns for path in kept}


def test_a_dask_cluster_gives_the_same_numbers(finished, tmp_path, no_figures):
    distributed = pytest.importorskip("distributed")
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 2}
    with distributed.LocalCluster(n_workers=1, **settings) as cluster:
        assert study(*SMALL, "--scheduler", cluster.scheduler_address, "--out", tmp_path) == 0
        assert cluster.scheduler.n_tasks == 4
    assert contents(tmp_path, "trials/*.json") == contents(finished, "trials/*.json")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--out"], "not a new or empty folder"),
        (["--trials", "3", "--resume"], "trials 2, not 3"),
        (["--seed", "0", "--resume"], "seed 5, not 0"),
        (["--methods", "ii", "--resume"], "leave out --methods"),
        (["--ideal", "--resume"], "leave out --ideal"),
        (["--robot", "snake", "--resume"], "not made with snake"),
    ],
)
def test_a_folder_made_with_other_settings_is_left_alone(finished, tmp_path, capsys, words, message):
    folder = shutil.copytree(finished, tmp_path / "study")
    assert study(*words, folder) == 2
    assert message in capsys.readouterr().err
    assert contents(folder) == contents(finished)


def test_the_same_flags_may_be_repeated_on_resuming(finished, tmp_path, no_figures):
    folder = shutil.copytree(finished, tmp_path / "study")
    assert study(*SMALL, "--robot", "starfish", "--parts", "starfish", "--resume", folder) == 0
    assert contents(folder) == contents(finished)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--method", "v"], "unknown method 'v'; choose among base, i, ii, iii, iv, default, random"),
        (["--actions", "37"], "--actions 36 or fewer"),
        (["--truth", "starfish"], "go together"),
        (["--parts", "hexapod"], "leave out --parts"),
        (["--scheduler", "nonsense://127.0.0.1:1"], "Dask"),
    ],
)
def test_bad_input_leaves_no_folder(tmp_path, capsys, words, message):
    assert study(*words, "--out", tmp_path / "study") == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "study").exists()


def test_a_recording_offers_only_its_rows_and_must_not_change(
    made_up_recording, tmp_path, capsys, no_figures
):
    words = ["--replay", made_up_recording, "--truth", "starfish", "--methods", "base", "--trials", 1]
    assert study(*words, "--out", tmp_path / "study") == 2
    assert "only 3 actions" in capsys.readouterr().err
    assert study(*words, "--actions", 3, "--out", tmp_path / "study") == 0
    assert {row["lowered"] for row in rows_of(tmp_path / "study")} == {"1", "2", "1+5"}
    text = made_up_recording.read_text()
    made_up_recording.write_text(text + text.splitlines()[-1])
    assert study("--resume", tmp_path / "study") == 2
    assert "has changed" in capsys.readouterr().err


def test_the_default_and_the_control_give_the_same_columns_as_the_paper():
    body = replace(STARFISH, parts=STARFISH.parts[:2], joints=STARFISH.joints[:2])
    plan = Plan(body, body.part_set(), ("iii", "default", "random"), trials=1, actions=2)
    results = Results(plan, {method: [run_trial((plan, method, 1))] for method in plan.methods})
    rows = list(csv.DictReader(results.to_csv().splitlines()))
    assert len(rows) == 6
    assert all(float(row["worst_error_deg"]) >= float(row["subjective_error_deg"]) >= 0 for row in rows)


def test_the_target_robot_completes_an_action_that_the_driver_would_abandon():
    action = np.radians([-60, 30, 60, 30, -30, 0, 60, 0])
    ideal, built = (TargetRobot(STARFISH, 0, ideal).perform(action) for ideal in (True, False))
    assert ideal.tilt == pytest.approx(Statics().tilts([STARFISH], action[None])[0, 0], abs=0.01)
    assert ideal.tilt[0] > Safety().tilt
    assert built.tilt != ideal.tilt and built.tilt == pytest.approx(ideal.tilt, abs=0.05)


def test_variant_iii_finds_most_of_the_physical_starfish(recording):
    plan = Plan(STARFISH, STARFISH.part_set(), ("iii",), recording=tuple(read_trials(recording, 8)))
    cycles = run_trial((plan, "iii", 1))["cycles"]
    assert len({row["lowered"] for row in cycles}) == 16
    assert cycles[-1]["objective_error_cm"] < cycles[0]["objective_error_cm"] / 2
