"""The noticer, on a starfish that cycles through fixed poses in PyBullet."""

import numpy as np

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.modeling.diagnosis.noticing import Noticer
from selfmodel_ros.physics.engine import pybullet
from selfmodel_ros.robots.simulated import simulated_robot
from selfmodel_ros.runs.model_file import certain_of

STARFISH = load_body("starfish")
POSES = np.radians([[-30, 0, 0, 0, -30, 0, 0, 0], [0, -30, 0, 0, 0, -30, 0, 0]])


def readings(prepare=lambda robot: None, nudge_at=None):
    """Nine seconds of them."""
    with simulated_robot(STARFISH) as robot:
        prepare(robot)
        robot.send(0.6 * np.arange(1, 21), np.tile(POSES, (10, 1)))
        for step in range(225):
            if step == nudge_at:
                pybullet.resetBaseVelocity(robot.world.robot, (0.3, 0, 0.5), (3, 0, 0), robot.world.client)
            robot.sleep(0.04)
            reading = robot.read()
            assert reading.fault is None
            yield reading.time, reading.joints, reading.tilt


def told(rows, noticer=None):
    noticer = noticer or Noticer(certain_of(STARFISH), [POSES])
    for row in rows:
        noticer.tell(*row)
    return noticer


def test_a_slope_and_a_nudge_raise_no_alarm():
    noticer = told(readings(lambda robot: robot.world.set_slope(np.radians([2.4, -1.8])), nudge_at=120))
    assert not noticer.alarm
    assert noticer.surprise > 0


def test_turning_on_a_slope_raises_no_alarm():
    def circling():
        for time, joints, tilt in readings():
            yield time, joints, tilt + np.radians(3) * np.array([np.cos(1.6 * time), np.sin(1.6 * time)])

    assert not told(circling()).alarm


def test_a_shorter_leg_raises_an_alarm_until_it_is_excused():
    rows = list(readings(lambda robot: robot.damage("6:shortened:70")))
    noticer = told(rows)
    assert "keeps tilting" in noticer.alarm
    noticer.excuse()
    assert not told(rows, noticer).alarm


def test_a_joint_that_leaves_its_gait_is_named():
    assert "joint_6 keeps straying" in told(readings(lambda robot: robot.damage("6:stuck:0"))).alarm
