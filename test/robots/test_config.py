"""The configuration file, and its correction by `selfmodel setup --apply`."""

import math
from dataclasses import replace

import numpy as np
import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import damaged
from selfmodel_ros.cli.main import main
from selfmodel_ros.errors import BadInput
from selfmodel_ros.robots.calibration import translate
from selfmodel_ros.robots.config import config_to_yaml, load_config
from selfmodel_ros.runs.folder import RunFolder
from selfmodel_ros.runs.known_model import known_model
from selfmodel_ros.runs.model_file import belief_to_json, certain_of
from selfmodel_ros.share import share_folder

EXAMPLE = (share_folder() / "config" / "robot.example.yaml").read_text(encoding="utf-8")
STARFISH = load_body("starfish")
MISWIRED = damaged(STARFISH, "2:reversed", "2:offset:6", "7:offset:-9")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "robot.yaml").write_text(EXAMPLE, encoding="utf-8")
    return tmp_path / "robot.yaml"


def make_run(path, belief, findings=None, **settings):
    config = load_config(path)
    run = RunFolder.create(
        path.with_name("run"), "exploration", config.parts, **{"calibration": config.calibration} | settings
    )
    if findings is not None:
        run.write_json("diagnosis.json", {"findings": findings})
        run.write_json("model_diagnosed.json", belief_to_json(certain_of(MISWIRED)))
    run.write_json("model.json", belief_to_json(belief))
    return run.path


def apply(run, path):
    return main(["setup", "--apply", str(run), "--config", str(path)])


def shafts(config, commands):
    return [servo.zero + servo.direction * each for servo, each in zip(config.servos, commands, strict=True)]


def test_the_example_is_read_in_si_units_and_survives_being_written(path):
    config = load_config(path)
    assert (config.servos[4].direction, config.servos[4].zero) == (-1, math.radians(179.1))
    assert config.servos[0].ticks(math.radians(90)) == 3072
    assert config.parts.parts[0].limits == (math.radians(-70), math.radians(60))
    assert (config.imu.address, config.safety.tilt) == (0x68, math.radians(45))
    path.write_text(config_to_yaml(config), encoding="utf-8")
    assert load_config(path) == config


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("baud:", "buad:", "unknown key 'buad'.*baud"),
        ("direction: -1", "directon: -1", "joint 5: unknown key 'directon'.*direction"),
        ("zero: 181.5", "zero: 181,5", "joint 2.*decimals with a point"),
        ("zero: 181.5", "zero: 2048", "joint 2, zero: 2048 is out of range"),
        ("zero: 181.5", "zero: 3.14", "joint 2: zero and limits leave the servo's"),
        ("zero: 181.5, ", "", "joint 2: 'zero' is missing"),
        ("[-70, 60]", "[-1.2, 1.0]", "joint 1, limits.*in degrees"),
        ("[-70, 60]", "[60, -70]", "joint 1, limits"),
        ("id: 8", "id: 7", "id 7 is given twice"),
        ("8, model: XM430-W350", "8, model: AX-12A", "cannot share a bus"),
        ("speed: 110", "speed: 0", "joint 1, speed"),
        ("parts: starfish", "parts: snake", "has 4 parts"),
        ("[0, 1, 0]", "[0, -1, 0]", "right-handed"),
        ("0x68", "68", "cannot be at 68; write 0x68 or 0x69"),
        ("tilt: 45", "tilt: 0.8", "tilt: 0.8 is out of range"),
        ("format: 1", "format: 2", "upgrade"),
    ],
)
def test_a_slip_is_refused_with_its_place(path, right, wrong, cause):
    path.write_text(EXAMPLE.replace(right, wrong, 1), encoding="utf-8")
    with pytest.raises(BadInput, match=cause):
        load_config(path)


def test_apply_corrects_once_keeps_a_backup_and_old_runs_keep_their_meaning(path, capsys):
    before, run = load_config(path), make_run(path, certain_of(MISWIRED))
    assert apply(run, path) == 0
    assert "joint_2: direction 1 → -1" in capsys.readouterr().out
    assert path.with_name("robot.backup-1.yaml").read_text(encoding="utf-8") == EXAMPLE
    after = load_config(path)
    assert [servo.span for servo in after.servos] == [servo.span for servo in before.servos]

    old = np.random.default_rng(0).uniform(-1, 1, 8)
    new = translate(old, before.calibration, after.calibration)
    assert shafts(after, new) == pytest.approx(shafts(before, old))
    for body in (STARFISH, known_model(run, after.parts, after.calibration).best):
        assert body.frames(new)[0] == pytest.approx(MISWIRED.frames(old)[0], abs=1e-6)

    files = {file: file.read_bytes() for file in path.parent.glob("*.yaml")}
    assert apply(run, path) == 0
    assert "nothing was changed" in capsys.readouterr().out
    assert {file: file.read_bytes() for file in path.parent.glob("*.yaml")} == files


def test_after_a_diagnosis_the_robot_is_made_to_move_as_its_urdf_says(path):
    design, before = damaged(STARFISH, "4:reversed"), load_config(path)
    findings = [{"kind": "reversed", "probability": 0.99}]
    assert apply(make_run(path, certain_of(design), findings, model="/my.urdf"), path) == 0
    old = np.linspace(-0.5, 0.5, 8)
    new = translate(old, before.calibration, load_config(path).calibration)
    assert design.frames(new)[0] == pytest.approx(MISWIRED.frames(old)[0], abs=1e-6)


def test_a_zero_within_its_own_uncertainty_is_left_alone(path):
    belief = certain_of(MISWIRED)
    parts = tuple(replace(part, zero_spread=math.radians(4)) for part in belief.parts)
    assert apply(make_run(path, replace(belief, parts=parts)), path) == 0
    zeros = np.degrees([servo.zero for servo in load_config(path).servos])
    assert zeros[[1, 6]] == pytest.approx([181.5, 171])


@pytest.mark.parametrize(
    ("doubt", "settings", "edit", "cause"),
    [
        ({"sure": False, "confidence": 0.5}, {}, ("", ""), "only a guess"),
        ({}, {"calibration": None}, ("", ""), "not made on a physical robot"),
        ({}, {}, ("setup: example", "setup: later"), "set up again"),
        ({}, {}, ("id: 8", "id: 9"), "other ids"),
        ({}, {"findings": [{"kind": "swapped", "probability": 1}]}, ("", ""), "ids are swapped"),
        ({}, {"findings": [{"kind": "offset", "probability": 0.6}]}, ("", ""), "not sure enough"),
    ],
)
def test_apply_refuses_a_run_that_it_cannot_rely_on(path, capsys, doubt, settings, edit, cause):
    run = make_run(path, replace(certain_of(MISWIRED), **doubt), **settings)
    path.write_text(EXAMPLE.replace(*edit), encoding="utf-8")
    assert apply(run, path) == 2
    assert cause in capsys.readouterr().err
    assert path.read_text(encoding="utf-8") == EXAMPLE.replace(*edit)
