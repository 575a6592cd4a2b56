"""`selfmodel setup`, answered by a script that handles the emulated robot as it is told to."""

import math
import os
import re
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.tilt import tilt_from_up
from selfmodel_ros.cli.main import main
from selfmodel_ros.robots.commissioning import search
from selfmodel_ros.robots.config import load_config

UPWARD = {
    "trunk level": (0, 0, 1),
    "nose until": (1, 0.1, 0.1),
    "left side until": (-0.1, 1, 0),
    "straight down": (-1, 0.1, 0),
    "right side": (0, -1, -0.1),
    "upside down": (0.1, 0, -1),
    "corner": (0.6, 0.8, 0.1),
}


class Owner:
    """Stands in for `input`. `slips` are wrong answers, each given once to the first prompt with its key."""

    def __init__(self, emulator, slips=()):
        self.emulator, self.slips, self.prompts = emulator, dict(slips), []
        emulator.hold(0.0)

    def __call__(self, prompt):
        self.prompts.append(prompt)
        assert len(self.prompts) < 150, self.prompts[-5:]
        if key := next((key for key in self.slips if key in prompt), None):
            return self.slips.pop(key)
        servos, design = self.emulator.servos, self.emulator.design
        lit = np.array([servo["led"] for servo in servos])
        box = design.parts[lit.argmax()] if lit.any() else design.trunk
        if only := re.search(r"only the servo of part (\d+)", prompt):
            for number, servo in enumerate(servos, 1):
                servo.connected = number == int(only[1])
        elif "connect all" in prompt:
            for servo in servos:
                servo.connected = True
        elif "Hold it" in prompt:
            self.emulator.hold(lit * math.radians(0 if "flat" in prompt else 65 if " up " in prompt else -75))
        elif pose := next((up for words, up in UPWARD.items() if words in prompt), None):
            self.emulator.hold(0.0, tilt_from_up(np.array(pose, dtype=float)))
        elif "How many" in prompt:
            return str(len(servos))
        elif "millimetres" in prompt:
            return " x ".join(f"{1000 * side:g}" for side in box.size)
        elif "grams" in prompt:
            return f"{1000 * box.mass:.1f} g".replace(".", ",")
        return "y" * ("(y/n)" in prompt)


@pytest.fixture
def set_up(monkeypatch, tmp_path):
    """The exit code. The emulator's port and bus are the only ones that there are to find."""

    def run(emulator, *flags, slips=()):
        monkeypatch.setattr(search, "serial_ports", lambda: {emulator.port: "emulated"})
        monkeypatch.setattr(search, "i2c_buses", lambda: [emulator.i2c])
        monkeypatch.setattr("builtins.input", Owner(emulator, slips))
        code = main(["setup", "--config", str(tmp_path / "robot.yaml"), *flags])
        emulator.put_down()
        return code

    return run


@pytest.mark.parametrize(("model", "chip"), [("XM430-W350", "mpu6050"), ("AX-12A", "lsm6")])
def test_fresh_servos_are_set_up_and_then_the_graph_identifies_the_starfish(
    emulate, set_up, tmp_path, model, chip
):
    emulator, path = emulate(model, chip=chip, fresh=True, seed=1000), tmp_path / "robot.yaml"
    assert set_up(emulator) == 0
    config, truth = load_config(path), emulator.config("")
    assert [(servo["id"], servo.baud) for servo in emulator.servos] == [(at, 10**6) for at in range(1, 9)]
    assert not any(servo.goals_written or ("torque", 1) in servo.writes for servo in emulator.servos)
    assert [(box.size, box.mass) for box in config.parts.boxes] == [
        (box.size, box.mass) for box in truth.parts.boxes
    ]
    for found, real in zip(config.servos, truth.servos, strict=True):
        assert (found.id, found.model, found.direction) == (real.id, real.model, real.direction)
        assert found.zero == pytest.approx(real.zero, abs=0.003)
        assert np.degrees(found.limits) == pytest.approx([-70, 62], abs=0.3)
    for name, error in {"axes": 0.01, "offset": 0.03, "scale": 0.003, "gyro_bias": 0.002}.items():
        found, real = (np.array(getattr(each.imu.calibration, name)) for each in (config, truth))
        assert found == pytest.approx(real, abs=error)

    if find_spec("rclpy") is None:
        pytest.skip("ROS 2's rclpy is not installed")
    emulator.speed = 4
    path.write_text(f"{path.read_text()}emulated_speed: 4\ntimeout: 0.2\n")
    arguments = f"config:=robot.yaml out:=run namespace:=setup_{os.getpid()} mode:=identify autostart:=true"
    command = f"-m selfmodel_ros up physical {arguments} exit_when_done:=true timeout:=500"
    environment = os.environ | {"ROS_DOMAIN_ID": "20", "ROS_LOG_DIR": str(tmp_path)}
    subprocess.run([sys.executable, *command.split()], cwd=tmp_path, env=environment, check=True)
    assert load_body(tmp_path / "run").structure == emulator.design.structure
    assert not any(servo["torque"] for servo in emulator.servos)


def test_a_used_robot_keeps_its_ids_slips_are_asked_again_and_the_old_file_is_kept(
    emulate, set_up, tmp_path, capsys
):
    emulator = emulate("XL430-W250", body="snake", chip="icm20948")
    for servo, number in zip(emulator.servos, (11, 12, 200, 14), strict=True):
        servo["id"], servo["baud"], servo["operating_mode"] = number, 1, 1  # 57600 baud, as a wheel
    (tmp_path / "robot.yaml").write_text("the earlier one")
    slips = {"servos' ids": "1 2 3 4", "in the order": "11, 12, 200, 14", "as far down": "", "corner": ""}
    assert set_up(emulator, "--parts", "snake", slips=slips) == 0
    said = capsys.readouterr().out
    assert "give each of 11, 12, 14, 200 once" in said
    assert "the lit servo hardly turned" in said
    assert "the poses" in said or "these poses" in said
    assert [servo.id for servo in load_config(tmp_path / "robot.yaml").servos] == [11, 12, 200, 14]
    assert {(servo.baud, servo["operating_mode"]) for servo in emulator.servos} == {(10**6, 3)}
    assert (tmp_path / "robot.backup-1.yaml").read_text() == "the earlier one"


def test_stored_settings_stay_unless_the_owner_agrees(emulate, set_up, tmp_path):
    emulator = emulate(body="snake")
    emulator.servos[0]["drive_mode"] = 1
    assert set_up(emulator, "--parts", "snake", slips={"Change them?": "n"}) == 2
    assert not any(servo.writes for servo in emulator.servos)
    assert not any(tmp_path.iterdir())


def test_a_dead_imu_shows_before_any_work_is_done(emulate, set_up, capsys):
    emulator = emulate(body="snake")
    emulator.chip.failing = math.inf
    assert set_up(emulator) == 1
    assert "no supported IMU answers" in capsys.readouterr().err
    assert emulator.chain.requests == 0
