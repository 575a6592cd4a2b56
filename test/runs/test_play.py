import math
from dataclasses import replace

import numpy as np
import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import damaged
from selfmodel_ros.body.samples import random_tree
from selfmodel_ros.errors import BadInput
from selfmodel_ros.homeokinesis.player import Runaway
from selfmodel_ros.physics.engine import pybullet
from selfmodel_ros.physics.forecast import SAFE_LEAN, forecast, safe
from selfmodel_ros.physics.onward import onward_lean
from selfmodel_ros.physics.table import pack_all
from selfmodel_ros.robots.fault import Halted
from selfmodel_ros.robots.simulated import simulated_robot
from selfmodel_ros.runs.folder import RunFolder
from selfmodel_ros.runs.model_file import certain_of
from selfmodel_ros.runs.operator import Operator
from selfmodel_ros.runs.play import new_play, play_in_run

STARFISH = load_body("starfish")


@pytest.fixture
def robot():
    """The driver over PyBullet, treated as a physical robot."""
    with simulated_robot(STARFISH) as robot:
        robot.physical = True
        yield robot


def after(play, steps, happening):
    """An `until` that never ends the play, but does something at a step."""

    def until():
        if len(play.rows) == steps:
            happening()
        return False

    return until


def test_play_keeps_to_narrow_ranges_and_slow_servos():
    parts = tuple(replace(part, limits=(-0.5, 0.2), speed=0.8) for part in STARFISH.parts)
    body = replace(STARFISH, parts=parts)
    with simulated_robot(body) as robot:
        play = new_play(robot, certain_of(body))
        play.run(25)
    assert -0.5 <= play.commands.min() < -0.35 and 0.05 < play.commands.max() <= 0.2
    assert (np.abs(np.diff(play.commands, axis=0)) / np.diff(play.times)[:, None]).max() <= 0.8


def test_no_pose_that_could_collide_or_tip_is_sent():
    body = random_tree(np.random.default_rng(3))
    with simulated_robot(body) as robot:
        play = new_play(robot, certain_of(body))
        play.run(20)
    summary = play.summary()
    assert summary["held_back"] > 0.05 and summary["moving"] > 0.5 and not play.faults
    assert safe([body], play.commands).all()


def test_a_physical_robot_keeps_clear_of_poses_that_only_just_balance():
    body = load_body("quadruped")  # with this seed its cycle sweeps all four legs back, and it can nose over
    with simulated_robot(body, 1000) as robot:
        robot.physical = True
        play = new_play(robot, certain_of(body), seed=1000)
        play.run(30)
    assert not play.faults and play.summary()["moving"] == 1


def test_the_onward_lean_sees_a_fall_that_the_forecast_from_flat_cannot():
    pose, tables = np.radians([-30, -25, 30, -26, 12, -15, 6, -33]), pack_all([STARFISH])
    downs = np.array([[0, 0, -1], [0, -math.sin(0.8), -math.cos(0.8)]])
    level, rolled = onward_lean(tables, pose, np.array([pose, pose]), downs)[0]
    assert level == pytest.approx(forecast(tables, pose[None]).lean[0, 0], abs=0.02)
    assert level < SAFE_LEAN < rolled


def test_a_physical_robot_stops_at_its_time_limit_and_lies_flat(robot):
    play, start = new_play(robot, certain_of(STARFISH)), robot.now()
    with pytest.raises(BadInput, match="1 to 300 seconds"):
        play.run(301)
    assert robot.now() == start
    play.run(6)
    assert play.times[-1] < 6 < robot.now() - start < 8
    assert np.abs(play.commands).max() > 0.3 and np.abs(robot.read().joints).max() < 0.05


def test_a_joint_without_a_reading_stops_the_motors(robot):
    play = new_play(robot, certain_of(STARFISH))
    with pytest.raises(Runaway, match="motors were stopped: joint_3 gives no finite reading"):
        play.run(10, after(play, 20, lambda: robot.bus.silent.add(2)))
    assert len(play.rows) == 21 and robot.bus.holding() == []


def test_one_dropped_packet_does_not(robot):
    play = new_play(robot, certain_of(STARFISH))

    def drop():
        robot.driver.sample.angles[2] = math.nan

    play.run(6, after(play, 10, drop))
    assert len(play.rows) > 15 and np.isfinite(play.measured).all()


def test_a_tilt_that_is_not_finite_stops_the_motors(robot):
    play = new_play(robot, certain_of(STARFISH))
    with pytest.raises(Halted, match="no tilt arrives"):
        play.run(10, after(play, 20, lambda: setattr(robot.bus, "tilt", lambda: np.full(2, np.nan))))
    assert len(play.rows) < 26 and robot.bus.holding() == []


def test_weights_that_diverge_stop_the_motors(robot):
    play = new_play(robot, certain_of(STARFISH), "sox")
    with pytest.raises(Runaway, match="motors were stopped: the weights of the sox rule diverged"):
        play.run(10, after(play, 10, lambda: play.policy.units.K.fill(1e9)))
    assert len(play.rows) == 10 and robot.bus.holding() == []


@pytest.mark.parametrize("physical", [False, True])
def test_only_a_simulated_robot_plays_on_after_a_fall(robot, physical):
    robot.physical = physical
    play = new_play(robot, certain_of(STARFISH))
    knocks = [lambda: pybullet.resetBaseVelocity(robot.world.robot, (0, 0, 2), (8, 0, 0), robot.world.client)]
    until = after(play, 5, lambda: knocks and knocks.pop()())
    if physical:
        with pytest.raises(Halted, match="leant"):
            play.run(8, until)
        assert len(play.rows) < 10 and robot.bus.holding() == []
    else:
        play.run(8, until)
        assert play.times[-1] > 7.5
    assert play.faults == ["tilt"]


def test_joints_that_the_model_knows_to_be_gone_or_stuck_are_left_alone(robot):
    robot.damage("6:stuck:20")
    robot.damage("5:lost", silent=True)
    robot.sleep(1)
    robot.carry_on()
    robot.enable()
    play = new_play(robot, certain_of(damaged(STARFISH, "5:lost", "6:stuck:20")))
    play.run(8)
    assert np.allclose(play.commands[:, 4:6], (0, math.radians(20)))
    assert play.summary()["moving"] == 1


def test_a_run_asks_the_operator_and_keeps_its_log_even_after_a_fault(robot, tmp_path):
    class Asked(Operator):
        def permit(self, step):
            asked.append((step, robot.now()))

    def unplug_later():
        if robot.now() > start + 2:
            robot.bus.silent.add(0)
        return False

    folder, belief = RunFolder.create(tmp_path, "up", seed=0), certain_of(STARFISH)
    asked, start = [], robot.now()
    with pytest.raises(Runaway):
        play_in_run(folder, Asked(), robot, belief, rule="", seconds=9, until=unplug_later)
    assert asked == [("play for 9 s", start)]
    log = np.genfromtxt(tmp_path / "play.csv", delimiter=",", names=True)
    assert 1 < log["time"][-1] < 2.2 and log["command_8"].any() and log["measured_8"].any()

    robot.bus.silent.clear()
    robot.enable()
    play_in_run(folder, Asked(), robot, belief, rule="DEP", seconds=9, until=lambda: True)
    assert folder.read_json("play.json").items() >= {"rule": "dep", "seconds": 0}.items()
    assert (tmp_path / "earlier/1/play.csv").exists()
