"""Walking, noticing and recovery on the emulated bus."""

import numpy as np
import pytest

from selfmodel_ros.body.body_json import body_hash
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.gait.cycle import Gait
from selfmodel_ros.robots.fault import Halted
from selfmodel_ros.runs.folder import RunFolder
from selfmodel_ros.runs.life import Life
from selfmodel_ros.runs.model_file import certain_of
from selfmodel_ros.runs.operator import Operator
from selfmodel_ros.runs.recovery import Recovery
from selfmodel_ros.runs.story import tell_story


class Attendant(Operator):
    """Takes longer to answer than the story's walks last, and confirms a loss only when the driver asks."""

    def __init__(self, robot):
        self.robot, self.refusals = robot, []

    def pause(self):
        self.robot.stop()

    def permit(self, step):
        if step == "walk" and self.robot.driver.state == "off":
            self.robot.sleep(11)
        try:
            self.robot.enable()
        except Halted as halted:
            self.refusals.append(str(halted))
            self.robot.carry_on()
            self.robot.enable()


def recovery_of(robot, path):
    starfish = load_body("starfish")
    settings = {"method": "default", "physics": "statics", "seed": 0, "actions": None, "guarded": True}
    life = Life(RunFolder.create(path, "test", starfish.part_set(), **settings), Attendant(robot))
    return Recovery(life, robot, life.adopt(certain_of(starfish)), effort=0.1)


def test_the_robot_names_a_loss_and_walks_on_without_the_torn_off_servo(drive, tmp_path):
    robot = drive(timeout=0.2)
    recovery = recovery_of(robot, tmp_path)
    life, folder, attendant = recovery.life, recovery.life.folder, recovery.life.operator
    tell_story(recovery, lambda: robot.emulator.damage("5:lost"), robot.emulator.bus.world.pose)

    (refusal,) = attendant.refusals
    assert "joint_5" in refusal
    findings = folder.read_json("diagnosis.json")["findings"]
    assert [(found["part"], found["kind"]) for found in findings] == [(5, "lost")]
    assert all(np.isnan(trial.measured[4]) for trial in life.trials if trial.ok)
    walks = {walk["stage"]: walk for walk in folder.read_json("story.json")["walks"]}
    assert walks["intact"]["seconds"] == pytest.approx(10, abs=4)
    assert min(walks["intact"]["metres"], walks["recovered"]["metres"]) > 0.2

    folder.remove("model_diagnosed.json")  # as a kill in the middle of the next diagnosis would
    assert Recovery(Life(folder, attendant), robot, life.stored_model()).belief.best.lost == {5}


def test_legs_that_sagged_without_torque_raise_no_alarm_while_no_command_comes(drive, tmp_path):
    robot = drive()
    robot.emulator.hold(np.radians([0, 0, 0, 0, -13, 0, 0, 0]))
    recovery = recovery_of(robot, tmp_path)
    robot.start().emulator.put_down()
    gait = Gait(np.radians([[-20, 0] * 4, [0, -20] * 4]), 1.0, "forward", body_hash(recovery.belief.best))
    assert not recovery.walk([gait], lambda: (0, 0, 0), lambda: robot.now() > 32)
    assert np.abs(robot.goals()).max() < 0.3
