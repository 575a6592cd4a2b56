"""`selfmodel identify` and `fit`, as they are typed."""

import json
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.body.trials_file import read_log, trials_to_csv
from selfmodel_ros.cli.main import COMMANDS, main
from selfmodel_ros.physics.statics import Statics
from selfmodel_ros.runs.folder import RunFolder

SNAKE = load_body("snake")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rows():
    """A recording of the snake, which is also in snake.csv."""
    rng = np.random.default_rng(0)
    actions = rng.uniform(-0.9, 0.9, (16, len(SNAKE)))  # small poses leave rival bodies open
    tilts = Statics().tilts([SNAKE], actions)[0] + rng.normal(0, 0.003, (16, 2))
    trials = [Trial(tuple(action), tuple(tilt)) for action, tilt in zip(actions, tilts, strict=True)]
    Path("snake.csv").write_text(trials_to_csv(trials))
    return read_log("snake.csv")


def selfmodel(line):
    return main(line.split())


def stored(name):
    return json.loads(Path("run", name).read_text())


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_simulated_robot_writes_its_own_urdf(capsys):
    assert selfmodel("identify --robot snake --out run") == 0
    model, (results, progress) = stored("model.json"), capsys.readouterr()
    assert (model["format"], model["parents"]) == (1, SNAKE.parents)
    assert model["confidence"] >= 0.95
    assert np.allclose(model["flat_centers"], SNAKE.flat_centers(), atol=0.03)
    assert model["actions"] == len(read_log("run/trials.csv")) == progress.count("parts placed")
    assert load_body("run/model.urdf").structure == SNAKE.structure
    assert f"parents: {SNAKE.parents}" in results
    assert "PyBullet" in results
    assert Path("run/report.html").is_file()


def test_the_physical_starfish_is_found(recording, capsys):
    main(["identify", "--replay", str(recording), "--actions", "16", "--out", "run"])
    assert "parents: [0, 0, 0, 0, 1, 2, 3, 4]" in capsys.readouterr().out
    assert stored("model.json")["actions"] == 16


def test_a_killed_run_resumes_with_every_trial(rows):
    line = "-m selfmodel_ros identify --replay snake.csv --parts snake --actions 7 --out run"
    with subprocess.Popen([sys.executable, *line.split()]) as child:
        while len(RunFolder("run").trials()) < 2 and child.poll() is None:
            time.sleep(0.02)
        child.kill()
    before = Path("run/trials.csv").read_bytes()
    assert not Path("run/model.json").exists()

    assert selfmodel("identify --resume run") == 0
    assert Path("run/trials.csv").read_bytes().startswith(before)
    log = read_log("run/trials.csv")
    assert len(log) == len(set(log)) == 7
    assert set(log) <= set(rows)
    assert stored("model.json")["parents"] == SNAKE.parents

    finished = contents("run")
    assert selfmodel("identify --resume run") == 0
    assert selfmodel("identify --resume run --seed 1") == 2
    assert selfmodel("identify --robot snake --out run") == 2
    assert contents("run") == finished


def test_too_few_actions_cannot_tell_and_more_can_follow(rows, capsys):
    assert selfmodel("identify --replay snake.csv --parts snake --actions 1 --out run") == 3
    assert "Could not tell after 1 action:" in capsys.readouterr().out
    guess = Path("run/model.urdf").read_bytes()
    selfmodel("identify --resume run --actions 2")
    assert stored("model.json")["actions"] == 2
    assert Path("run/earlier/1/model.urdf").read_bytes() == guess

    Path("snake.csv").write_text(trials_to_csv([replace(row, tilt=row.tilt[::-1]) for row in rows]))
    assert selfmodel("identify --resume run --actions 3") == 2
    assert "snake.csv: has changed" in capsys.readouterr().err


def test_fit_uses_every_row_and_survives_a_wild_one(rows):
    rows[5] = replace(rows[5], tilt=(0.6, -0.5))
    Path("snake.csv").write_text(trials_to_csv(rows))
    assert selfmodel("fit snake.csv --parts snake --out run") == 0
    assert (stored("model.json")["parents"], stored("model.json")["actions"]) == (SNAKE.parents, 16)


@pytest.mark.parametrize("recording", ["first", "first/trials.csv"])
def test_a_runs_trials_bring_its_parts_and_calibration(rows, recording):
    calibration = {"setup": "bench", "ids": [1, 2, 3, 4], "directions": [-1] * 4, "zeros": [3.0] * 4}
    RunFolder.create("first", "record", SNAKE.part_set(), calibration=calibration).add_trials(rows[:1])
    assert selfmodel(f"fit {recording} --out run") == 3
    assert (RunFolder("run").parts, stored("run.json")["calibration"]) == (SNAKE.part_set(), calibration)


def test_a_dead_sensor_cannot_tell_but_leaves_its_guess(rows, capsys):
    Path("dead.csv").write_text(trials_to_csv([replace(row, tilt=(0.0, 0.0)) for row in rows[:8]]))
    assert selfmodel("fit dead.csv --parts snake --out run") == 3
    assert "Could not tell" in capsys.readouterr().out
    assert stored("model.json")["confidence"] < 0.5
    assert Path("run/model.urdf").is_file()


def test_the_papers_method_takes_the_papers_actions():
    selfmodel("identify --robot starfish --method iii --actions 2 --out run")
    assert stored("run.json")["method"] == "iii"
    assert {round(abs(np.degrees(angle))) for row in read_log("run/trials.csv") for angle in row.command} == {
        30
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("identify", "give either --robot"),
        ("identify --robot snake --replay snake.csv", "give either --robot"),
        ("identify --robot starfsh", "starfish"),
        ("identify --robot snake --parts starfish", "has 8 parts"),
        ("identify --replay absent.csv", "absent.csv"),
        ("identify --replay snake.csv", "--parts"),
        ("identify --replay snake.csv --parts snake --actions 17", "only 16 rows"),
        ("identify --resume absent", "nothing to resume"),
        ("fit", "give the recording"),
        ("fit snake.csv --parts starfish", "snake.csv"),
        ("recover --damage 9:lost", "no part '9'"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_folder(line, cause, rows, capsys):
    assert selfmodel(line) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert [path.name for path in Path().iterdir()] == ["snake.csv"]


def test_an_edited_run_file_is_named(capsys):
    Path("run").mkdir()
    Path("run/run.json").write_text('{"format": 1, "command": "identify"}')
    assert selfmodel("identify --resume run") == 2
    assert "run.json: has no field" in capsys.readouterr().err


def test_help_loads_neither_numba_nor_pybullet():
    script = f"""
import contextlib, sys
from selfmodel_ros.cli.main import main
for words in [[], ["up", "sim"], *([name] for name in {list(COMMANDS)})]:
    with contextlib.suppress(SystemExit):
        main([*words, "--help"])
    assert not {{"numba", "pybullet"}} & sys.modules.keys(), words
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("usage: selfmodel") == len(COMMANDS) + 2
