"""`selfmodel diagnose`, as it is typed."""

import json
from pathlib import Path

import numpy as np
import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import damaged
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.body.trials_file import trials_to_csv
from selfmodel_ros.body.urdf_out import to_urdf
from selfmodel_ros.cli.main import main
from selfmodel_ros.physics.statics import Statics
from selfmodel_ros.robots.config import config_to_yaml
from selfmodel_ros.robots.emulation.emulator import Emulator
from selfmodel_ros.runs.folder import RunFolder
from selfmodel_ros.runs.model_file import belief_to_json, certain_of

STARFISH, SNAKE = load_body("starfish"), load_body("snake")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))


def diagnose(line):
    return main(["diagnose", *line.split()])


def stored():
    return json.loads(Path("run/diagnosis.json").read_text())


def named():
    return {(finding["part"], finding["kind"]) for finding in stored()["findings"]}


def recording_of(body, count):
    actions = np.random.default_rng(0).uniform(-0.7, 0.7, (count, len(body)))
    rows = zip(actions, Statics().tilts([body], actions)[0], strict=True)
    return [Trial(tuple(action), tuple(tilt)) for action, tilt in rows]


def test_a_robot_that_is_not_wired_as_its_urdf_says(capsys):
    Path("my.urdf").write_text(to_urdf(STARFISH))
    assert diagnose("--model my.urdf --robot starfish --damage 2:swapped:7 --out run") == 0
    assert named() == {(2, "swapped"), (7, "swapped")}
    assert all(finding["probability"] > 0.9 for finding in stored()["findings"])
    assert "are swapped" in capsys.readouterr().out
    assert load_body("run/model.urdf").parents == STARFISH.parents
    assert load_body("run/model_diagnosed.urdf").parents == damaged(STARFISH, "2:swapped:7").parents
    assert "are swapped" in Path("run/report.html").read_text()


def test_too_few_actions_cannot_tell_and_the_run_can_be_resumed():
    Path("rows.csv").write_text(trials_to_csv(recording_of(damaged(SNAKE, "4:shortened:50"), 12)))
    assert diagnose("--model snake --replay rows.csv --actions 1 --out run") == 3
    first = RunFolder("run").trials()
    assert diagnose("--resume run --actions 8") == 0
    assert (stored()["actions"], named()) == (8, {(4, "shortened")})
    assert RunFolder("run").trials()[:1] == first


def test_a_model_keeps_its_meaning_after_a_direction_is_corrected():
    then = {"setup": "a", "ids": [1, 2, 3, 4], "directions": [1, 1, 1, 1], "zeros": [0.0] * 4}
    old = RunFolder.create("old", "identify", SNAKE, calibration=then)
    old.write_json("model.json", belief_to_json(certain_of(damaged(SNAKE, "2:reversed"))))
    today = RunFolder.create("today", "record", SNAKE, calibration=then | {"directions": [1, -1, 1, 1]})
    today.add_trials(recording_of(SNAKE, 12))
    assert diagnose("--model old/model.json --replay today/trials.csv --out run") == 0
    assert not named()


def test_a_physical_robot_is_diagnosed_and_left_limp():
    with Emulator(damaged(STARFISH, "3:reversed"), "XM430-W350", speed=4) as emulator:
        Path("robot.yaml").write_text(config_to_yaml(emulator.config("starfish")))
        assert diagnose("--model starfish --config robot.yaml --yes --out run") == 0
        assert not any(servo["torque"] for servo in emulator.servos)
    assert named() == {(3, "reversed")}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--robot starfish", "--model M"),
        ("--model starfish", "give one of --robot"),
        ("--model starfish --robot starfish --replay snake.csv", "give one of --robot"),
        ("--model starfish --config absent.yaml", "no such configuration"),
        ("--model snake --replay snake.csv --damage 1:lost", "--damage harms a simulated robot"),
        ("--model starfish --robot starfish --damage 9:lost", "no part '9'"),
        ("--model starfish --robot snake", "has 4 parts, but the model has 8"),
        ("--model starfish --replay snake.csv", "snake.csv"),
        ("--model snake --replay snake.csv --actions 4", "only 3 rows"),
        ("--model vague.json --robot snake", "too uncertain"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_no_folder(line, cause, capsys):
    Path("snake.csv").write_text(trials_to_csv(recording_of(SNAKE, 3)))
    vague = belief_to_json(certain_of(SNAKE))
    vague["parts"] = [part | {"parent": 0.3} for part in vague["parts"]]
    Path("vague.json").write_text(json.dumps({"format": 1, **vague}))
    assert diagnose(f"{line} --out run") == 2
    assert cause in capsys.readouterr().err
    assert not Path("run").exists()
