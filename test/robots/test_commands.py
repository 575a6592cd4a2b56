"""`selfmodel doctor`, `record` and `emulate`."""

import errno
import io
import math
import re
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from selfmodel_ros.cli.main import main
from selfmodel_ros.robots.commissioning import checkup
from selfmodel_ros.robots.config import config_to_yaml
from selfmodel_ros.runs.folder import RunFolder

COMMAND = [sys.executable, "-m", "selfmodel_ros"]


@pytest.fixture
def config(tmp_path, monkeypatch):
    """Write an emulator's configuration where the commands look by default."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "selfmodel").mkdir()

    def write(emulator, parts="starfish", **changes):
        text = config_to_yaml(replace(emulator.config(parts), **changes))
        (tmp_path / "selfmodel" / "robot.yaml").write_text(text, encoding="utf-8")
        return emulator

    return write


def write_actions(path, *rows):
    header = [f"command_{number}" for number in range(1, len(rows[0]) + 1)]
    path.write_text("\n".join(",".join(map(str, row)) for row in (header, *rows)))
    return str(path)


def test_doctor_names_each_fix_and_writes_nothing(emulate, config, model, capsys, tmp_path, monkeypatch):
    emulator = config(emulate(model))
    emulator.hold(np.radians([0, 0, 0, 0, 0, 0, 115, 0]))
    servos = emulator.servos
    servos[0]["voltage"], servos[1]["temperature"], servos[3]["id"] = 74, 75, 17
    servos[2].shut_down(0x20)
    servos[5].connected = False
    emulator.chip.scale *= 1.2
    timer = tmp_path / Path(emulator.port).resolve().name / "latency_timer"
    timer.parent.mkdir()
    timer.write_text("16\n")
    monkeypatch.setattr(checkup, "USB_SERIAL", tmp_path)
    assert main(["doctor"]) == 1
    said = capsys.readouterr().out
    for line in (
        "note +port +the USB latency is 16 ms; run `echo 1",
        "PROBLEM joint_1 +has 7.4 V.*charge the battery",
        "PROBLEM joint_2 +is at 75 °C",
        "PROBLEM joint_3 +reports overload",
        "PROBLEM joint_4 +no answer from id 4",
        "PROBLEM bus +a servo answers with id 17",
        "ok +joint_5",
        "PROBLEM joint_6 +no answer from id 6; check its cable",
        "PROBLEM joint_7 +reads 115°",
        "PROBLEM imu +it makes gravity 11.8",
    ):
        assert re.search(line, said), said
    assert not any(servo.writes or servo.goals_written for servo in servos)


def test_doctor_explains_a_port_that_does_not_open(emulate, drive, config, capsys, monkeypatch):
    emulator = config(emulate())
    assert main(["doctor", "--port", "absent"]) == 1
    assert "absent: no such port" in capsys.readouterr().out

    robot = drive(emulator)
    assert main(["doctor"]) == 1
    assert "another program has this port" in capsys.readouterr().out
    robot.kill()

    def deny(*_, **__):
        raise OSError(errno.EACCES, "Permission denied")  # file modes would not stop root

    monkeypatch.setattr("serial.Serial", deny)
    assert main(["doctor"]) == 1
    assert "usermod -aG dialout" in capsys.readouterr().out


def test_the_emulator_offers_a_sound_robot_until_it_is_harmed():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "emulate", "--robot", "snake", "--servo", "ax-18a"], **pipes) as process:
        try:
            doctor = next(line for line in process.stdout if "doctor" in line).split()[1:]
            assert main(doctor) == 0
            print("4:lost", file=process.stdin, flush=True)
            assert "Done.\n" in process.stdout
            assert main(doctor) == 1
        finally:
            process.terminate()
    assert process.returncode == 0


def test_record_plays_the_papers_36_actions_by_default_and_resumes(tmp_path):
    run = RunFolder(tmp_path / "run")
    assert main(["record", "--robot", "starfish", "--out", str(run.path)]) == 0
    trials = run.trials()
    assert len({trial.command for trial in trials if trial.tilt}) == 36
    assert {sum(np.sign(trial.command)) for trial in trials} == {4, 6}
    lines = (run.path / "trials.csv").read_text().splitlines(keepends=True)
    (run.path / "trials.csv").write_text("".join(lines[:-2]))
    resumed = subprocess.run([*COMMAND, "record", "--resume", run.path], check=False)
    assert resumed.returncode == 0
    assert [trial.command for trial in run.trials()] == [trial.command for trial in trials]


def test_a_physical_robot_records_what_is_safe_and_skips_the_rest(emulate, config, tmp_path):
    emulator = config(emulate(speed=4))
    gentle, tipping = [-30, 0, 0, 0, 0, 0, 0, 0], [-70, 70, 70, 70, 0, 70, 70, 70]
    actions = write_actions(tmp_path / "list.csv", gentle, tipping)
    assert main(["record", actions, "--model", "starfish", "--yes", "--out", "run"]) == 0
    played, skipped = RunFolder("run").trials()
    assert np.degrees(played.measured) == pytest.approx(gentle, abs=1)
    assert math.radians(10) < math.hypot(*played.tilt) < math.radians(25)
    assert (skipped.status, skipped.tilt) == ("unsafe", None)
    assert not any(servo["torque"] for servo in emulator.servos)


@pytest.mark.parametrize(
    ("row", "cause"),
    [([0] * 7 + [80], "action 1 asks joint_8 for 80.0°"), ([-30] * 8, "no answer to 'The robot is about")],
)
def test_record_moves_nothing_on_a_bad_list_or_without_a_go_ahead(
    emulate, config, tmp_path, capsys, monkeypatch, row, cause
):
    emulator = config(emulate(speed=2))
    monkeypatch.setattr("sys.stdin", io.StringIO())
    assert main(["record", write_actions(tmp_path / "list.csv", row), "--out", "run"]) == 2
    assert cause in capsys.readouterr().err
    assert not any(servo.goals_written for servo in emulator.servos)
    assert not (tmp_path / "run").exists()


def test_signals_leave_a_recording_robot_lowered_and_limp(emulate, config, tmp_path):
    emulator = config(emulate(speed=1))
    servo, flat = emulator.servos[0], emulator.config("").servos[0].ticks(0)
    actions = write_actions(tmp_path / "list.csv", *[[-40] * 8] * 20)
    with subprocess.Popen([*COMMAND, "record", actions, "--model", "starfish", "--yes"]) as process:
        while not (servo["torque"] and abs(servo["goal"] - flat) > 300) and process.poll() is None:
            time.sleep(0.01)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            process.send_signal(number)
            time.sleep(0.1)
    assert process.returncode == 130
    assert servo["goal"] == flat
    assert not any(servo["torque"] for servo in emulator.servos)
