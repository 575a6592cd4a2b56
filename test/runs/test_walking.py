import math
from dataclasses import replace

import numpy as np
import pytest

from selfmodel_ros.body.body_json import body_hash
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.errors import BadInput
from selfmodel_ros.gait.cycle import Gait
from selfmodel_ros.robots.simulated import simulated_robot
from selfmodel_ros.runs.model_file import certain_of
from selfmodel_ros.runs.rehearsal import rehearse
from selfmodel_ros.runs.walking import COMMAND_LIFETIME, STILL, CommandedVelocity, Steering, walk

BELIEF = certain_of(load_body("quadruped"))


@pytest.fixture(scope="module")
def gaits():
    return rehearse(BELIEF, ["forward", "turn_right"], effort=0.1)


@pytest.fixture
def robot():
    with simulated_robot(BELIEF.best, seed=1000) as robot:
        yield robot


def follow(robot, gaits, velocity, seconds, say=None):
    end = robot.now() + seconds
    return walk(robot, gaits, BELIEF, velocity, lambda: robot.now() >= end, say)


def is_flat(robot):
    return not robot.read().moving and np.abs(robot.read().joints).max() < math.radians(5)


def heading(robot):
    rotation = robot.world.pose()[1]
    return math.atan2(rotation[1, 0], rotation[0, 0])


@pytest.mark.parametrize("share", [1.0, 0.4])
def test_the_robot_walks_at_the_commanded_speed_and_ends_flat(robot, gaits, share):
    speed = share * gaits[0].speed
    assert follow(robot, gaits, lambda: (speed, 0, 0), 6) is None
    assert robot.world.pose()[0][0] == pytest.approx(6 * speed, rel=0.35)
    assert is_flat(robot)


def test_the_robot_changes_gait_with_the_command(robot, gaits):
    start = robot.now()
    assert follow(robot, gaits, lambda: (1, 0, 0) if robot.now() < start + 2 else (0, 0, -0.5), 6) is None
    assert robot.world.pose()[0][0] > 0.15
    assert -2.8 < heading(robot) < -0.8


@pytest.mark.parametrize("speed", [1.0, 0.03])
def test_the_robot_lies_down_when_commands_stop(robot, gaits, speed):
    commanded, start, moving = CommandedVelocity(robot.now), robot.now(), []

    def keyboard():
        if robot.now() < start + 2:
            commanded.tell(speed, 0, 0)
        if not is_flat(robot):
            moving.append(robot.now() - start)
        return commanded()

    follow(robot, gaits, keyboard, 7)
    assert 2 < moving[-1] < 2 + COMMAND_LIFETIME + 2


def test_a_command_that_no_gait_serves_is_answered_once_and_moves_nothing(robot, gaits):
    said = []
    follow(robot, gaits, lambda: (0, 0.5, 0), 1, said.append)
    assert said == ["No gait goes that way; there are: forward, turn_right."]
    assert np.abs(robot.world.pose()[0][:2]).max() < 0.002


def test_a_fault_ends_the_walk(robot, gaits):
    start = robot.now()

    def velocity():
        if robot.now() > start + 1:
            robot.bus.silent.add(2)
        return 1, 0, 0

    assert follow(robot, gaits, velocity, 30).kind == "silent"
    assert robot.now() < start + 3


def test_a_gait_for_another_body_moves_nothing(robot, gaits):
    with pytest.raises(BadInput, match="another body"):
        follow(robot, [replace(gaits[0], body_hash="0")], lambda: (1, 0, 0), 1)


def test_a_physical_robot_refuses_a_gait_that_would_tip_it():
    body = load_body("starfish")
    tipping = Gait(np.radians([[0] * 8, [0, -70, 0, 70, 0, -20, 0, 70]]), 1.0, body_hash=body_hash(body))
    with simulated_robot(body) as robot, pytest.raises(BadInput, match="could tip"):
        robot.physical = True
        walk(robot, [tipping], certain_of(body), lambda: (1, 0, 0), lambda: True)


def test_a_command_that_is_not_finite_means_stop():
    commanded = CommandedVelocity(lambda: 0.0)
    assert commanded() == STILL
    commanded.tell(0.1, 0, 0)
    assert commanded() == (0.1, 0, 0)
    commanded.tell(0.1, math.nan, 0)
    assert commanded() == STILL


def test_a_mixed_command_shares_the_time_in_proportion():
    poses = np.zeros((2, 1))
    steering = Steering(
        [Gait(poses, 1, "forward", "", (0.2, 0, 0)), Gait(poses, 1, "turn_left", "", (0, 0, 1))]
    )
    present, chosen = None, []
    for _ in range(2000):
        present, tempo = steering.choose((0.06, 0, 0.1), present, 0.1)
        chosen.append(present)
    assert tempo == pytest.approx(0.4)
    assert np.mean(chosen) == pytest.approx(0.25, abs=0.03)
    assert np.count_nonzero(np.diff(chosen)) < 50
